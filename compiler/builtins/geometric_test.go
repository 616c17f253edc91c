package builtins_test

import (
	"math"
	"testing"

	"gocl/compiler/builtins"
)

// floatExpressions gathers expressions of one floating-point kind.
type floatExpressions struct {
	kind builtins.Kind
	list []expression
}

// add takes a reference that gives NaN where any result will do.
func (e *floatExpressions) add(text string, ulps uint64, f func(a, b, c float64) float64) {
	k := e.kind
	e.list = append(e.list, expression{text: text, kind: k, result: k, ulps: ulps, want: func(a, b, c scalar) scalar {
		if want := f(a.float(), b.float(), c.float()); !math.IsNaN(want) {
			return fromFloat(k, want)
		}
		return scalar{}
	}})
}

// whole reduces an argument to a small integer, so that sums of products are exact.
func whole(x float64) float64 { return math.Floor(max(-9, min(x, 9))) }

const wholes = "a = floor(clamp(a, (T)-9, (T)9)), b = floor(clamp(b, (T)-9, (T)9)), c = floor(clamp(c, (T)-9, (T)9)), "

func TestCommonFunctions(t *testing.T) {
	var e floatExpressions
	for _, e.kind = range floatKinds {
		e.add("degrees(a)", 2, func(a, _, _ float64) float64 { return a * (180 / math.Pi) })
		e.add("radians((T3)a).z", 2, func(a, _, _ float64) float64 { return a * (math.Pi / 180) })
		e.add("step(a, (T2)b).y", 0, func(a, b, _ float64) float64 { return float64(oneIf(!(b < a))) })
		e.add("sign(a)", 0, func(a, _, _ float64) float64 {
			if math.IsNaN(a) {
				return 0
			}
			return math.Copysign(float64(oneIf(a != 0)), a)
		})
		e.add("("+wholes+"(T)(mix((T2)a, (T2)b, c).y + 1))", 0, func(a, b, c float64) float64 {
			return whole(a) + (whole(b)-whole(a))*whole(c) + 1
		})
		e.add("smoothstep((T)0, (T)3, (T2)a).y", 16, func(a, _, _ float64) float64 {
			if a <= 0 && a != 0 {
				return 0
			} else if a == 0 {
				return math.NaN()
			}
			s := min(a/3, 1)
			return s * s * (3 - 2*s)
		})
	}
	checkExpressions(t, e.list)
}

func TestGeometricFunctions(t *testing.T) {
	length := func(a, b, c float64) float64 { return math.Hypot(math.Hypot(a, b), c) + 0*(oneUnlessNaN(a, b, c)) }
	var e floatExpressions
	for _, e.kind = range floatKinds {
		e.add("("+wholes+"(T)(dot((T4)(a, b, c, 2), (T4)(b, c, 3, a)) + 1))", 0, func(a, b, c float64) float64 {
			a, b, c = whole(a), whole(b), whole(c)
			return a*b + b*c + 3*c + 2*a + 1
		})
		e.add("("+wholes+"(T)(cross((T4)(a, b, c, a), (T4)(2, 3, 5, b)).y + 1))", 0, func(a, b, c float64) float64 {
			return 2*whole(c) - 5*whole(a) + 1 + 0*whole(b)
		})
		e.add("cross((T4)a, (T4)b).w", 0, func(_, _, _ float64) float64 { return 0 })
		e.add("length((T3)(a, b, c))", 4, length)
		e.add("distance((T2)(a, 0), (T2)(0, b))", 4, func(a, b, _ float64) float64 { return length(a, b, 0) })
		e.add("normalize((T3)(a, b, c)).x", 6, func(a, b, c float64) float64 {
			largest := max(math.Abs(a), math.Abs(b), math.Abs(c))
			scale := func(x float64) float64 {
				if math.IsInf(x, 0) {
					return math.Copysign(1, x)
				}
				return x / largest
			}
			if largest == 0 {
				return a
			}
			return scale(a) / length(scale(a), scale(b), scale(c))
		})
	}
	e.kind = builtins.Float
	e.add("("+wholes+"fast_distance((T3)(a, b, c), (T3)0))", 8192, func(a, b, c float64) float64 {
		return length(whole(a), whole(b), whole(c))
	})
	e.add("("+wholes+"fast_normalize((T2)(a, b)).y)", 8192, func(a, b, _ float64) float64 {
		return whole(b) / max(length(whole(a), whole(b), 0), 1)
	})
	checkExpressions(t, e.list)
}

// oneUnlessNaN lets a reference pass on a NaN that math.Hypot would drop.
func oneUnlessNaN(a, b, c float64) float64 { return min(1, max(1, a, b, c)) }
