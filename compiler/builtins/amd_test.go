package builtins_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
)

func distance(a, b uint64) uint64 { return max(a, b) - min(a, b) }

// sumOfDistances takes the low word of a and b as fields of some bits, and leaves out those of b that are zero if masked.
func sumOfDistances(a, b uint64, bits int, masked bool) (sum uint64) {
	for at := 0; at < 32; at += bits {
		if x, y := a>>at&(1<<bits-1), b>>at&(1<<bits-1); y != 0 || !masked {
			sum += distance(x, y)
		}
	}
	return sum
}

func TestAMDMediaOperations(t *testing.T) {
	of := func(text string, k builtins.Kind, want func(a, b, c uint64) uint64) expression {
		return expression{text: text, kind: k, result: k, want: func(a, b, c scalar) scalar { return fromBits(k, want(a.bits, b.bits, c.bits)) }}
	}
	word := func(text string, want func(a, b, c uint64) uint64) expression { return of(text, builtins.UInt, want) }
	quads := func(text string, masked bool) expression {
		return of(text, builtins.ULong, func(a, b, c uint64) (sums uint64) {
			for i := range 4 {
				sums |= (c>>(16*i) + sumOfDistances(a>>(8*i), b, 8, masked)) & 0xffff << (16 * i)
			}
			return sums
		})
	}
	expressions := []expression{
		word("amd_bitalign(a, b, c)", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c % 32) }),
		word("amd_bitalign((T2)a, (T2)a, 7).y", func(a, _, _ uint64) uint64 { return (a<<32 | a) >> 7 }),
		word("amd_bytealign(a, b, c)", func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c % 4 * 8) }),
		word("amd_lerp(a, b, c)", func(a, b, c uint64) (means uint64) {
			for at := 0; at < 32; at += 8 {
				means |= (a>>at&0xff + b>>at&0xff + c>>at&1) / 2 << at
			}
			return means
		}),
		word("amd_sad(a, b, c)", func(a, b, c uint64) uint64 { return c + sumOfDistances(a, b, 8, false) }),
		word("amd_msad(a, b, c)", func(a, b, c uint64) uint64 { return c + sumOfDistances(a, b, 8, true) }),
		word("amd_sadhi(a, b, c)", func(a, b, c uint64) uint64 { return c + sumOfDistances(a, b, 8, false)<<16 }),
		word("amd_sadw(a, b, c)", func(a, b, c uint64) uint64 { return c + sumOfDistances(a, b, 16, false) }),
		word("amd_sadd(a, b, c)", func(a, b, c uint64) uint64 { return c + distance(a, b) }),
		word("amd_sad4((T4)(a, a, c, a), (T4)b, c)", func(a, b, c uint64) uint64 {
			return c + 3*sumOfDistances(a, b, 8, false) + sumOfDistances(c, b, 8, false)
		}),
		quads("amd_qsad(a, (uint)b, c)", false), quads("amd_mqsad(a, (uint)b, c)", true),
		word("amd_bfm(a, b)", func(a, b, _ uint64) uint64 { return (1<<(a%32) - 1) << (b % 32) }),
		word("amd_bfe(a, b, c)", func(a, b, c uint64) uint64 { return a >> (b % 32) % (1 << (c % 32)) }),
		of("amd_bfe(a, (uint)b, (uint)c)", builtins.Int, func(a, b, c uint64) uint64 {
			if c%32 == 0 {
				return 0
			}
			return uint64(int64(int32(a)) >> (b % 32) << (64 - c%32) >> (64 - c%32))
		}),
		word("amd_pack((float4)(amd_unpack3(a), amd_unpack2(a), amd_unpack1(b), amd_unpack0(c)))", func(a, b, c uint64) uint64 {
			return a>>24 | a>>16&0xff<<8 | b>>8&0xff<<16 | c<<24
		}),
		{text: "amd_pack((T4)(0, a, 0, 0))", kind: builtins.Float, result: builtins.UInt, want: func(a, _, _ scalar) scalar {
			return fromBits(builtins.UInt, toInteger(a, builtins.UChar, true, math.RoundToEven).bits<<8)
		}},
	}
	for rank, name := range []string{"amd_min3", "amd_median3", "amd_max3"} {
		for _, k := range []builtins.Kind{builtins.Int, builtins.UInt, builtins.Float} {
			expressions = append(expressions, expression{text: name + "(a, b, c)", kind: k, result: k, want: func(a, b, c scalar) scalar {
				sorted := slices.SortedFunc(slices.Values([]scalar{a, b, c}), func(x, y scalar) int { return cmp.Compare(x.value(), y.value()) })
				if sorted[0].isNaN() || sorted[rank].value() == 0 { // which has either sign
					return scalar{}
				}
				return sorted[rank]
			}})
		}
	}
	checkExpressions(t, expressions)
}

func TestAProgramsOwnFunctionHidesAVendors(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out := []int32{-1}
		d.Build(`uint amd_bfe(uint x, uint offset, uint width) { return x >> offset & ((1u << width) - 1); }
			kernel void k(global int *out) { *out = amd_bfe(*out, 4u, 4u); }`, "").Run("k", kerneltest.Items(1, 1), out)
		if out[0] != 15 {
			d.Errorf("got %d, want 15", out[0])
		}
	})
}
