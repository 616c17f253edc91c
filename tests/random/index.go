package random

import "fmt"

// index is an int expression with known bounds. Its arithmetic is signed and
// plain, as in real kernels, so the compiler may rely on its not wrapping.
type index struct {
	text      string
	low, high int
}

func literal(n int) index { return index{fmt.Sprintf("(%d)", n), n, n} }

func (x index) plus(y index) index {
	return index{fmt.Sprintf("(%s + %s)", x.text, y.text), x.low + y.low, x.high + y.high}
}

func (x index) times(y index) index {
	a, b, c, d := x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high
	return index{fmt.Sprintf("(%s * %s)", x.text, y.text), min(a, b, c, d), max(a, b, c, d)}
}

func (x index) magnitude() int { return max(-x.low, x.high) }

func (s scope) index(depth int) index {
	if depth <= 0 {
		if s.oneIn(4) {
			return literal(s.between(-3, 20))
		}
		if s.uniformValues || s.oneIn(3) {
			return pick(s.dice, s.uniformIndices...)
		}
		return pick(s.dice, s.indices...)
	}
	x, y := s.index(depth-1), s.index(depth-1-s.below(2))
	switch n, c := s.below(12), s.between(2, 40); {
	case x.magnitude() > 1<<14 || y.magnitude() > 1<<14 || n == 0:
		return index{fmt.Sprintf("(%s %% %d)", x.text, c), 1 - c, c - 1}
	case n == 1:
		return index{fmt.Sprintf("(%s %s)", x.text, pick(s.dice, ">> 1", ">> 3", fmt.Sprint("/ ", c))), min(x.low, 0), max(x.high, 0)}
	case n == 2:
		return index{fmt.Sprintf("min(max(%s, 0), %d)", x.text, c), 0, c}
	case n == 3:
		return index{fmt.Sprintf("(%s - %s)", x.text, y.text), x.low - y.high, x.high - y.low}
	case n == 4:
		return x.times(literal(pick(s.dice, 2, 3, 4, -1, 8)))
	case n == 5:
		return x.times(pick(s.dice, s.uniformIndices...)).plus(y)
	case n < 8:
		return x.plus(literal(s.between(-4, 4)))
	}
	return x.plus(y)
}

// indexBelow returns an index from 0 up to a limit, which is a number or the name of one.
func (s scope) indexBelow(limit any) string {
	x := s.index(s.below(2))
	if n, isNumber := limit.(int); isNumber && s.oneIn(3) {
		return fmt.Sprint(s.below(n))
	} else if isNumber && x.low >= 0 && x.high < n {
		return x.text
	} else if s.oneIn(4) {
		x.text = s.leaf(uintType)
	}
	return fmt.Sprintf("(uint)%s %% %v", x.text, limit)
}

// inputBytes is the size of the buffer that all kernels read.
const inputBytes = 1 << 16

// input reads the input, at an index of one of the kinds that compilers treat specially.
func (s scope) input(t typ) string {
	x, count := s.index(s.between(0, 2)), inputBytes/t.size()
	array := fmt.Sprintf("((global const %v *)in)", t)
	var at string
	switch n := s.below(12); {
	case n == 0:
		at = fmt.Sprintf("(uchar)(%s + 240)", x.text)
	case n == 1:
		at = fmt.Sprintf("((uint)%s + big) %% %d", x.text, pick(s.dice, count, 251))
	case n == 2: // the lanes that do not load have indices that wrap
		at = fmt.Sprintf("(uint)%s - %du", x.text, s.between(1, 9))
		return fmt.Sprintf("(%v)(%s < %d ? %s[%[2]s] : %[5]s)", t, at, s.between(1, count), array, s.constant(t))
	case x.magnitude() >= count/2-4:
		at = fmt.Sprintf("%s & %d", x.text, count-1)
	case n == 3 && x.low >= 0: // args.u[0] is -big
		at = fmt.Sprintf("(uint)%s + big + args.u[0]", x.text)
	case n == 4 && t.lanes > 1:
		return fmt.Sprintf("vload%d(%s + %d, (global const %v *)in + %d)", t.lanes, x.text, count/2, t.by(1), s.below(3))
	case n == 5:
		at = fmt.Sprintf("(size_t)%d + %s", count/2, x.text)
	case x.low >= 0:
		at = pick(s.dice, "", "", "(uint)") + x.text
	default:
		array, at = fmt.Sprintf("(%s + %d)", array, count/2), x.text
	}
	return fmt.Sprintf("%s[%s]", array, at)
}
