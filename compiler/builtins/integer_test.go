package builtins_test

import (
	"math/big"
	"math/bits"
	"testing"

	"gocl/compiler/builtins"
)

func sum(a, b *big.Int) *big.Int        { return new(big.Int).Add(a, b) }
func difference(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }
func product(a, b *big.Int) *big.Int    { return new(big.Int).Mul(a, b) }

func lesser(a, b *big.Int) *big.Int {
	if a.Cmp(b) < 0 {
		return a
	}
	return b
}

func greater(a, b *big.Int) *big.Int { return difference(sum(a, b), lesser(a, b)) }

func TestIntegerFunctions(t *testing.T) {
	var expressions []expression
	for _, k := range integerKinds {
		add := func(text string, fit func(builtins.Kind, *big.Int) scalar, f func(a, b, c *big.Int) *big.Int) {
			expressions = append(expressions, expression{text: text, kind: k, result: k, want: func(a, b, c scalar) scalar {
				return fit(k, f(a.int(), b.int(), c.int()))
			}})
		}
		high := func(n *big.Int) *big.Int { return n.Rsh(n, uint(k.Bits())) }
		halved := func(n *big.Int) *big.Int { return n.Rsh(n, 1) }
		add("abs(a)", fromInt, func(a, _, _ *big.Int) *big.Int { return a.Abs(a) })
		add("abs_diff(a, b)", fromInt, func(a, b, _ *big.Int) *big.Int { return a.Abs(difference(a, b)) })
		add("add_sat(a, b)", saturated, func(a, b, _ *big.Int) *big.Int { return sum(a, b) })
		add("sub_sat((T3)(c, c, a), (T3)b).z", saturated, func(a, b, _ *big.Int) *big.Int { return difference(a, b) })
		add("mad_sat(a, b, c)", saturated, func(a, b, c *big.Int) *big.Int { return sum(product(a, b), c) })
		add("hadd(a, b)", fromInt, func(a, b, _ *big.Int) *big.Int { return halved(sum(a, b)) })
		add("rhadd(a, b)", fromInt, func(a, b, _ *big.Int) *big.Int { return halved(sum(sum(a, b), big.NewInt(1))) })
		add("mul_hi(a, b)", fromInt, func(a, b, _ *big.Int) *big.Int { return high(product(a, b)) })
		add("mad_hi(a, b, c)", fromInt, func(a, b, c *big.Int) *big.Int { return sum(high(product(a, b)), c) })
		add("min((T2)(c, a), b).y", fromInt, func(a, b, _ *big.Int) *big.Int { return lesser(a, b) })
		add("max(a, b)", fromInt, func(a, b, _ *big.Int) *big.Int { return greater(a, b) })
		add("clamp((T4)a, b, c).w", fromInt, func(a, b, c *big.Int) *big.Int { return lesser(greater(a, b), c) })
	}
	checkExpressions(t, expressions)
}

func TestBitFunctions(t *testing.T) {
	var expressions []expression
	for _, k := range integerKinds {
		width := uint64(k.Bits())
		add := func(text string, f func(a, b, c uint64) uint64) {
			expressions = append(expressions, expression{text: text, kind: k, result: k, want: func(a, b, c scalar) scalar {
				return fromBits(k, f(a.bits, b.bits, c.bits))
			}})
		}
		add("clz(a)", func(a, _, _ uint64) uint64 { return width - uint64(bits.Len64(a)) })
		add("ctz(a)", func(a, _, _ uint64) uint64 { return min(width, uint64(bits.TrailingZeros64(a))) })
		add("popcount(a)", func(a, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) })
		add("bit_reverse(a)", func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - width) })
		add("rotate(a, b)", func(a, b, _ uint64) uint64 { return a<<(b%width) | a>>(width-b%width) })
		add("((T2)a << b).y", func(a, b, _ uint64) uint64 { return a << (b % width) })
		add("bitselect(a, b, c)", func(a, b, c uint64) uint64 { return a&^c | b&c })

		// The field starts at b modulo the width, and has c modulo 128 bits or as many as fit.
		const offset = "(uint)(b & (8 * sizeof(T) - 1))"
		const field = offset + ", min((uint)(c & 127), 8 * (uint)sizeof(T) - " + offset + "))"
		count := func(b, c uint64) uint64 { return min(c&127, width-b%width) }
		add("bitfield_insert(a, (T)~a, "+field, func(a, b, c uint64) uint64 {
			mask := uint64(1<<count(b, c)-1) << (b % width)
			return a&^mask | ^a<<(b%width)&mask
		})
		add("bitfield_extract_unsigned(a, "+field, func(a, b, c uint64) uint64 { return a >> (b % width) & (1<<count(b, c) - 1) })
		add("bitfield_extract_signed(a, "+field, func(a, b, c uint64) uint64 {
			return uint64(int64(a>>(b%width)<<(64-count(b, c))) >> (64 - count(b, c)))
		})
		if k < builtins.Long {
			expressions = append(expressions, expression{
				text: "upsample(a, as_" + k.Unsigned().String() + "(b))", kind: k, result: k + 2,
				want: func(a, b, _ scalar) scalar { return scalar{k + 2, a.bits<<width | b.bits} },
			})
		}
	}
	checkExpressions(t, expressions)
}

func TestIntegerDotProducts(t *testing.T) {
	var expressions []expression
	kinds := map[byte]builtins.Kind{'s': builtins.Char, 'u': builtins.UChar}
	for _, signs := range []string{"uu", "us", "su", "ss"} {
		result := builtins.Int
		if signs == "uu" {
			result = builtins.UInt
		}
		dot := func(a, b scalar) *big.Int {
			total := new(big.Int)
			for shift := 0; shift < 32; shift += 8 {
				total.Add(total, product(fromBits(kinds[signs[0]], a.bits>>shift).int(), fromBits(kinds[signs[1]], b.bits>>shift).int()))
			}
			return total
		}
		suffix := "_4x8packed_" + signs + "_" + result.String()
		expressions = append(expressions,
			expression{text: "dot" + suffix + "(a, b)", kind: result, result: result, want: func(a, b, _ scalar) scalar {
				return fromInt(result, dot(a, b))
			}},
			expression{text: "dot_acc_sat" + suffix + "(a, b, c)", kind: result, result: result, want: func(a, b, c scalar) scalar {
				return saturated(result, sum(dot(a, b), c.int()))
			}})
	}
	checkExpressions(t, expressions)
}
