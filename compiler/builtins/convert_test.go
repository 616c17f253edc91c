package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"testing"

	"gocl/compiler/builtins"
)

var roundings = []struct {
	suffix string
	whole  func(float64) float64
}{{"_rte", math.RoundToEven}, {"_rtz", math.Trunc}, {"_rtp", math.Ceil}, {"_rtn", math.Floor}}

// toInteger converts a scalar; without saturation, a float out of range may give anything.
func toInteger(x scalar, to builtins.Kind, saturate bool, whole func(float64) float64) scalar {
	n := new(big.Int)
	switch {
	case !x.kind.IsFloat():
		n = x.int()
	case !x.isNaN():
		big.NewFloat(max(-0x1p70, min(whole(x.float()), 0x1p70))).Int(n)
	}
	switch {
	case saturate:
		return saturated(to, n)
	case x.kind.IsFloat() && (x.isNaN() || saturated(to, n).int().Cmp(n) != 0):
		return scalar{}
	}
	return fromInt(to, n)
}

// toFloat rounds a scalar by exact comparison with its two neighbours.
func toFloat(x scalar, to builtins.Kind, suffix string) scalar {
	exact := new(big.Float).SetPrec(128)
	switch {
	case !x.kind.IsFloat():
		exact.SetInt(x.int())
	case x.isNaN() || math.IsInf(x.float(), 0):
		return fromFloat(to, x.float())
	default:
		exact.SetFloat64(x.float())
	}
	negative := exact.Signbit()
	near, _ := exact.Abs(exact).Float64()
	below := fromFloat(to, near)
	if big.NewFloat(below.float()).Cmp(exact) > 0 {
		below.bits--
	}
	excess := exact.Sub(exact, big.NewFloat(below.float()))
	up := excess.Sign() > 0 && suffix == map[bool]string{false: "_rtp", true: "_rtn"}[negative]
	if suffix == "_rte" {
		gap := scalar{to, below.bits + 1}.float() - below.float()
		if math.IsInf(gap, 0) {
			gap = below.float() - scalar{to, below.bits - 1}.float()
		}
		side := excess.Add(excess, excess).Cmp(big.NewFloat(gap))
		up = side > 0 || side == 0 && below.bits&1 == 1
	}
	if up {
		below.bits++
	}
	if negative {
		below.bits |= 1 << (to.Bits() - 1)
	}
	return below
}

func TestConversions(t *testing.T) {
	var expressions []expression
	for _, from := range numberKinds {
		add := func(to builtins.Kind, suffix string, want func(scalar) scalar) {
			text := fmt.Sprintf("convert_%v%s(a)", to, suffix)
			if len(expressions)%7 == 0 {
				text = fmt.Sprintf("convert_%v3%s((T3)(b, c, a)).z", to, suffix)
			}
			expressions = append(expressions, expression{text: text, kind: from, result: to, want: func(a, _, _ scalar) scalar { return want(a) }})
		}
		for _, to := range integerKinds {
			add(to, "", func(a scalar) scalar { return toInteger(a, to, false, math.Trunc) })
			add(to, "_sat", func(a scalar) scalar { return toInteger(a, to, true, math.Trunc) })
			for _, r := range roundings {
				if from.IsFloat() {
					add(to, "_sat"+r.suffix, func(a scalar) scalar { return toInteger(a, to, true, r.whole) })
				}
			}
		}
		for _, to := range floatKinds {
			add(to, "", func(a scalar) scalar { return toFloat(a, to, "_rte") })
			for _, r := range roundings[1:] {
				add(to, r.suffix, func(a scalar) scalar { return toFloat(a, to, r.suffix) })
			}
		}
	}
	checkExpressions(t, expressions)
}

func TestReinterpretation(t *testing.T) {
	checkExpressions(t, []expression{
		{text: "as_long((T3)(a, b, c)) << 16", kind: builtins.Short, result: builtins.Long, want: func(a, b, c scalar) scalar {
			return scalar{builtins.Long, a.bits<<16 | b.bits<<32 | c.bits<<48}
		}},
		{text: "as_uchar3(a).z", kind: builtins.Float, result: builtins.UChar, want: func(a, _, _ scalar) scalar {
			return fromBits(builtins.UChar, a.bits>>16)
		}},
		{text: "as_int8((T4)(a, b, c, a)).s5", kind: builtins.Double, result: builtins.Int, want: func(_, _, c scalar) scalar {
			return fromBits(builtins.Int, c.bits>>32)
		}},
	})
}
