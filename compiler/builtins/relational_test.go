package builtins_test

import (
	"fmt"
	"math"
	"testing"

	"gocl/compiler/builtins"
)

func oneIf(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}

func TestRelations(t *testing.T) {
	var expressions []expression
	for _, k := range floatKinds {
		smallest := map[builtins.Kind]float64{builtins.Half: 0x1p-14, builtins.Float: 0x1p-126, builtins.Double: 0x1p-1022}[k]
		for _, c := range []struct {
			call  string
			holds func(a, b float64) bool
		}{
			{"isequal(%[1]sa, %[1]sb)", func(a, b float64) bool { return a == b }},
			{"isnotequal(%[1]sa, %[1]sb)", func(a, b float64) bool { return a != b }},
			{"isgreater(%[1]sa, %[1]sb)", func(a, b float64) bool { return a > b }},
			{"isgreaterequal(%[1]sa, %[1]sb)", func(a, b float64) bool { return a >= b }},
			{"isless(%[1]sa, %[1]sb)", func(a, b float64) bool { return a < b }},
			{"islessequal(%[1]sa, %[1]sb)", func(a, b float64) bool { return a <= b }},
			{"islessgreater(%[1]sa, %[1]sb)", func(a, b float64) bool { return a < b || a > b }},
			{"isordered(%[1]sa, %[1]sb)", func(a, b float64) bool { return !math.IsNaN(a) && !math.IsNaN(b) }},
			{"isunordered(%[1]sa, %[1]sb)", func(a, b float64) bool { return math.IsNaN(a) || math.IsNaN(b) }},
			{"isnan(%sa)", func(a, _ float64) bool { return math.IsNaN(a) }},
			{"isinf(%sa)", func(a, _ float64) bool { return math.IsInf(a, 0) }},
			{"isfinite(%sa)", func(a, _ float64) bool { return a-a == 0 }},
			{"isnormal(%sa)", func(a, _ float64) bool { return a-a == 0 && math.Abs(a) >= smallest }},
			{"signbit(%sa)", func(a, _ float64) bool { return math.Signbit(a) }},
		} {
			expressions = append(expressions,
				expression{text: fmt.Sprintf(c.call, ""), kind: k, result: builtins.Int, want: func(a, b, _ scalar) scalar {
					return scalar{builtins.Int, oneIf(c.holds(a.float(), b.float()))}
				}},
				expression{text: fmt.Sprintf(c.call, "(T2)") + ".y", kind: k, result: k.Signed(), want: func(a, b, _ scalar) scalar {
					return fromBits(k.Signed(), -oneIf(c.holds(a.float(), b.float())))
				}})
		}
	}
	checkExpressions(t, expressions)
}

func TestChoosingLanes(t *testing.T) {
	var expressions []expression
	for _, k := range numberKinds {
		add := func(text string, want func(a, b, c scalar) scalar) {
			expressions = append(expressions, expression{text: fmt.Sprintf(text, k.Unsigned()), kind: k, result: k, want: want})
		}
		top := k.Bits() - 1
		add("select(a, b, as_%v(c))", func(a, b, c scalar) scalar { return []scalar{a, b}[oneIf(c.bits != 0)] })
		add("select((T2)a, (T2)b, as_%v2((T2)c)).y", func(a, b, c scalar) scalar { return []scalar{a, b}[c.bits>>top] })
		add("shuffle((T4)(a, b, c, b), as_%v2((T2)c)).y", func(a, b, c scalar) scalar { return []scalar{a, b, c, b}[c.bits%4] })
		add("shuffle2((T2)(a, b), (T2)(c, a), as_%v4((T4)c)).z", func(a, b, c scalar) scalar { return []scalar{a, b, c, a}[c.bits%4] })
		add("shuffle2((T2)(a, a), (T2)(b, c), (%v2)(0, 7)).y", func(_, _, c scalar) scalar { return c })
		if k.IsSigned() {
			expressions = append(expressions, expression{
				text: "any((T3)(a, b, c)) + 2 * all((T3)(a, b, c))", kind: k, result: builtins.Int,
				want: func(a, b, c scalar) scalar {
					return scalar{builtins.Int, (a.bits|b.bits|c.bits)>>top + 2*(a.bits&b.bits&c.bits>>top)}
				},
			})
		}
	}
	checkExpressions(t, expressions)
}
