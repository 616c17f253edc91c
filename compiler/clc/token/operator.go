package token

import "cmp"

// Apply computes an operator from Plus to Shr on 64-bit integers. The caller
// rules out division by zero.
func Apply(op Kind, x, y uint64, signed bool) uint64 {
	if signed {
		return uint64(apply(op, int64(x), int64(y)))
	}
	return apply(op, x, y)
}

func apply[T int64 | uint64](op Kind, x, y T) T {
	switch op {
	case Plus:
		return x + y
	case Minus:
		return x - y
	case Star:
		return x * y
	case Slash:
		return x / y
	case Percent:
		return x % y
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << uint64(y)
	}
	return x >> uint64(y)
}

// Compare computes an operator from Eq to Ge.
func Compare[T cmp.Ordered](op Kind, x, y T) bool {
	switch op {
	case Eq:
		return x == y
	case Ne:
		return x != y
	case Lt:
		return x < y
	case Le:
		return x <= y
	case Gt:
		return x > y
	}
	return x >= y
}
