package random

import "fmt"

// With relaxed maths no oracle knows the result. It must still be the same in every launch and tuning.

const fastRelaxed = "-cl-fast-relaxed-math"

// chooseMaths leaves most kernels exact.
func (g *generator) chooseMaths() {
	if g.oneIn(6) {
		g.relaxed = pick(g.dice, "-cl-mad-enable", "-cl-unsafe-math-optimizations", fastRelaxed, fastRelaxed)
	}
}

// numberType gives no floats where they must be finite: those come from tame alone.
func (g *generator) numberType(lanes int) typ {
	if g.relaxed != fastRelaxed && g.oneIn(5) {
		return typ{floating, pick(g.dice, 32, 32, 64), lanes}
	}
	return g.integerType(lanes)
}

// tame returns a float that is positive, and far from zero and from infinity.
func (s scope) tame(depth int) string {
	if depth == 0 {
		return pick(s.dice, "f", "f", "(float)n", "(float)w", "0.7f", "3.0f", "(float)(item % 7 + 1)",
			fmt.Sprintf("(1 + (%s & 1023) * 0.001f)", s.leaf(uintType)))
	}
	x, y := s.tame(depth-1), s.tame(s.below(depth))
	switch s.below(8) {
	case 0:
		return fmt.Sprintf("%s(%s)", pick(s.dice, "sqrt", "rsqrt", "native_recip"), x)
	case 1:
		return fmt.Sprintf("(2.5f + %s(%s / (1 + %[2]s)))", pick(s.dice, "sin", "exp", "native_cos", "log1p"), x)
	case 2:
		return fmt.Sprintf("mad(%s, %s, %s)", x, y, s.tame(0))
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(s.dice, "+", "+", "*", "*", "/"), y)
}

// relaxedSum is what optimisers like to reassociate, hoist from and unroll.
func (s scope) relaxedSum() *node {
	return line("{ float f = 1 + (v0 & 0xfff) * 0x1p-12f, sum = %s; for (int k = 0; k < %s; k++) sum += %s%s; v0 ^= as_uint(sum); }",
		s.tame(1), pick(s.dice, "n", "n", "4", "(x & 3)"), s.tame(2), pick(s.dice, "", " * k", " / n"))
}
