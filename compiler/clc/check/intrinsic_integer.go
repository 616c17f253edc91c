package check

import (
	"math/bits"
	"slices"
	"strings"

	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

func unsignedOfSize(size int64) types.Kind { return types.SignedOfSize(size) + 1 }

// operandKind splits the suffix that names an unsigned type off a name, and returns Void if there is none such.
func operandKind(name string) (stem string, kind types.Kind) {
	for _, stem := range [...]string{"clz", "ctz", "popcount", "parity", "ffs", "clrsb", "addc", "subc"} {
		if suffix, ok := strings.CutPrefix(name, stem); ok {
			return stem, map[string]types.Kind{"b": types.UChar, "s": types.UShort, "": types.UInt, "l": types.ULong, "ll": types.ULong}[suffix]
		}
	}
	stem = strings.TrimRight(name, "0123456789")
	return stem, map[string]types.Kind{"8": types.UChar, "16": types.UShort, "32": types.UInt, "64": types.ULong}[name[len(stem):]]
}

func integerIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "abs", "labs", "llabs":
		return intrinsicCall.absolute, 1
	case "align_up", "align_down", "is_aligned":
		return intrinsicCall.align, 2
	}
	switch stem, kind := operandKind(name); {
	case kind == types.Void:
	case stem == "addc" || stem == "subc":
		return intrinsicCall.carry, 4
	case stem == "rotateleft" || stem == "rotateright":
		return intrinsicCall.rotate, 2
	case stem == "bswap" && kind != types.UChar:
		return intrinsicCall.swapBytes, 1
	case slices.Contains([]string{"clz", "ctz", "popcount", "parity", "ffs", "clrsb", "bitreverse"}, stem):
		return intrinsicCall.onBits, 1
	}
	return nil, 0
}

// bitFunction calls a built-in on an unsigned integer, and gives a constant for a constant.
func (c intrinsicCall) bitFunction(name string, x *tree.Expr) *tree.Expr {
	if x.Op != tree.Const {
		return c.callBuiltin(name, x)
	}
	width := 8 * int(x.Type.Size())
	switch name {
	case "clz":
		x.Bits = uint64(width - bits.Len64(x.Bits))
	case "ctz":
		x.Bits = uint64(min(bits.TrailingZeros64(x.Bits), width))
	case "popcount":
		x.Bits = uint64(bits.OnesCount64(x.Bits))
	default:
		x.Bits = bits.Reverse64(x.Bits) >> (64 - width)
	}
	return x
}

func (c intrinsicCall) onBits() *tree.Expr {
	stem, kind := operandKind(c.name)
	x := c.argument(0, kind)
	count := func(name string, x *tree.Expr) *tree.Expr { return c.as(types.Int, c.bitFunction(name, c.as(kind, x))) }
	switch stem {
	case "bitreverse":
		return c.bitFunction("bit_reverse", x)
	case "parity":
		return c.op(count("popcount", x), token.And, c.int(1))
	case "ffs":
		return c.with(x, func(x use) *tree.Expr {
			return c.op(c.op(count("ctz", x()), token.Plus, c.int(1)), token.Star, c.op(x(), token.Ne, c.int(0)))
		})
	case "clrsb":
		return c.with(c.as(kind-1, x), func(x use) *tree.Expr {
			return c.op(count("clz", c.op(x(), token.Xor, c.op(x(), token.Shr, c.int(-1)))), token.Minus, c.int(1))
		})
	}
	return count(stem, x)
}

func (c intrinsicCall) rotate() *tree.Expr {
	stem, kind := operandKind(c.name)
	x, count := c.argument(0, kind), c.argument(1, kind)
	if stem == "rotateright" {
		count = c.as(kind, c.op(c.int(0), token.Minus, count))
	}
	if x.Op != tree.Const || count.Op != tree.Const {
		return c.callBuiltin("rotate", x, count)
	}
	width := 8 * uint64(x.Type.Size())
	left := count.Bits % width
	return c.intConst(kind, int64(x.Bits<<left|x.Bits>>(width-left)), c.pos)
}

func (c intrinsicCall) swapBytes() *tree.Expr {
	_, kind := operandKind(c.name)
	t := types.Scalar(kind)
	lanes := make([]int, t.Size())
	for i := range lanes {
		lanes[i] = len(lanes) - 1 - i
	}
	bytes := c.reinterpret(c.argument(0, kind), types.Vector(types.UChar, len(lanes)))
	return c.folded(c.reinterpret(c.selectLanes(bytes, lanes, c.pos), t))
}

func (c intrinsicCall) absolute() *tree.Expr {
	kind := types.Long
	if c.name == "abs" {
		kind = types.Int
	}
	return c.as(kind, c.callBuiltin("abs", c.argument(0, kind)))
}

func (c intrinsicCall) integer(i int) *tree.Expr {
	return c.operand(i, func(t types.Type) bool { return t.IsInteger() }, "an integer")
}

// align rounds an integer or a pointer to a power of two, or tests it.
func (c intrinsicCall) align() *tree.Expr {
	x := c.operand(0, func(t types.Type) bool { return t.IsInteger() || t.Kind == types.Pointer }, "an integer or a pointer")
	low := c.op(c.as(types.ULong, c.integer(1)), token.Minus, c.int(1))
	return c.withBoth(x, low, func(x, low use) *tree.Expr {
		excess := c.as(types.ULong, x())
		if c.name == "align_up" {
			excess = c.op(c.int(0), token.Minus, excess)
		}
		switch excess = c.op(excess, token.And, low()); c.name {
		case "is_aligned":
			return c.as(types.Bool, c.op(excess, token.Eq, c.int(0)))
		case "align_down":
			excess = c.op(c.int(0), token.Minus, excess)
		}
		t := x().Type
		if t.Kind == types.Pointer { // which must not pass through an integer, or it could be any pointer
			return c.convert(c.op(c.bytePointer(x()), token.Plus, excess), t)
		}
		return c.convert(c.op(x(), token.Plus, excess), t)
	})
}
