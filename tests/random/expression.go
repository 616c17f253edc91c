package random

import (
	"fmt"
	"strings"
)

// An expression has no side effect, and exactly the type that was asked for.

func (s scope) expression(t typ, depth int) string {
	if depth <= 0 || s.oneIn(10) {
		return s.leaf(t)
	}
	if s.oneIn(8) {
		return s.selection(t, depth)
	}
	switch {
	case s.oneIn(8):
		return s.conversion(t, depth)
	case t.lanes > 1 && s.oneIn(6):
		return s.composition(t, depth)
	case t.kind == floating:
		return s.floatOperation(t, depth)
	}
	return fmt.Sprintf("(%v)(%s)", t, s.integerOperation(t, depth))
}

func (s scope) leaf(t typ) string {
	switch n := s.below(10); {
	case n < 2:
		return s.constant(t)
	case n == 2:
		return s.input(t)
	case n == 3:
		return s.cast(t, intType, s.index(1).text)
	case n == 4 && s.oneIn(2):
		return s.cast(t, ulongType, s.query())
	}
	p := s.readable(t)
	return s.cast(t, p.typ, p.text)
}

func (s scope) constant(t typ) string {
	if t.kind == floating {
		return fmt.Sprintf("(%v)(%s)", t, pick(s.dice, "0.0f", "-0.0f", "1.0f", "-1.0f", "0.5f", "2.0f", "3.0f", "0.1f", "1e20f", "255.0f", "1e-39f"))
	}
	return fmt.Sprintf("(%v)((%v)%#xul)", t, t.by(1), s.bits()&(1<<t.bits-1))
}

func (s scope) query() string {
	names := []string{"get_global_size", "get_global_offset"}
	if s.seesGroups {
		names = append(names, "get_group_id", "get_num_groups", "get_local_size")
	}
	if !s.uniformValues {
		names = append(names, "get_global_id", "get_global_id")
	}
	dimension := s.below(3)
	if s.seesGroups && s.oneIn(4) {
		return fmt.Sprintf("(get_group_id(%d) * get_local_size(%[1]d))", dimension)
	}
	return fmt.Sprintf("%s(%d)", pick(s.dice, names...), dimension)
}

// cast makes a value of one type from one of any other.
func (s scope) cast(to, from typ, text string) string {
	if from.lanes != to.lanes && from.lanes > 1 {
		text, from = fmt.Sprintf("(%s).s%s", text, s.swizzle(from.lanes, to.lanes)), from.by(to.lanes)
	}
	if from.kind == floating && to.kind != floating {
		text, from = s.floatToInteger(from, text)
	}
	switch {
	case from == to:
		return text
	case from.lanes == 1:
		return fmt.Sprintf("(%v)((%v)(%s))", to, to.by(1), text)
	}
	return fmt.Sprintf("CONVERT(%v, %s)", to, text)
}

func (s scope) swizzle(from, count int) string {
	var lanes strings.Builder
	for range count {
		fmt.Fprintf(&lanes, "%x", s.below(from))
	}
	return lanes.String()
}

func (s scope) floatToInteger(from typ, text string) (string, typ) {
	if s.oneIn(2) {
		return fmt.Sprintf("AS(%v, number(%s))", from.as(unsigned), text), from.as(unsigned)
	}
	to := typ{pick(s.dice, signed, unsigned), pick(s.dice, 32, 64), from.lanes}
	high, low := map[int]string{32: "0x1.fp30f", 64: "0x1.fp62f"}[to.bits], "0.0f"
	if to.kind == signed {
		low = "-" + high
	} else {
		high += " * 2"
		s.doubleToULong = s.doubleToULong || from.bits == 64 && to.bits == 64
	}
	text = fmt.Sprintf("fmin(fmax(number(%s), (%v)(%s)), (%[2]v)(%[4]s))", text, from, low, high)
	if to.lanes == 1 {
		return fmt.Sprintf("(%v)%s", to, text), to
	}
	return fmt.Sprintf("CONVERT(%v, %s)", to, text), to
}

func (s scope) conversion(t typ, depth int) string {
	from := s.numberType(t.lanes)
	if lanes := t.bits * t.lanes / from.bits; s.oneIn(3) && from.kind != floating && t.lanes != 3 && lanes >= 1 && lanes <= 16 {
		return fmt.Sprintf("AS(%v, %s)", t, s.expression(from.by(lanes), depth-1))
	}
	return s.cast(t, from, s.expression(from, depth-1))
}

func (s scope) composition(t typ, depth int) string {
	part := func(lanes int) string {
		if lanes == 1 {
			return s.expression(t.by(1), depth-1)
		}
		// clang 15 corrupts its heap on some swizzles that stand directly in a literal.
		return fmt.Sprintf("%s * (%v)(1)", s.expression(t.by(lanes), depth-1), t.by(lanes))
	}
	return fmt.Sprintf("(%v)(%s, %s)", t, part(t.lanes/2), part(t.lanes-t.lanes/2))
}

func (s scope) comparison(t typ, depth int) string {
	return fmt.Sprintf("(%s %s %s)", s.expression(t, depth), pick(s.dice, "<", "<", "<=", ">", ">=", "==", "!="), s.expression(t, depth-1))
}

func (s scope) condition(depth int) string {
	switch n := s.below(10); {
	case n < 2 && depth > 0:
		return fmt.Sprintf("(%s %s %s)", s.condition(depth-1), pick(s.dice, "&&", "||"), s.condition(depth-1))
	case n == 2:
		return fmt.Sprintf("%s(%s & %d)", pick(s.dice, "", "!"), s.expression(s.integerType(1), depth), s.between(1, 7))
	case n < 6:
		return fmt.Sprintf("(%s %s %s)", s.index(1).text, pick(s.dice, "<", ">=", "==", "!="), s.index(0).text)
	case n == 6 && s.oneIn(2):
		return pick(s.dice, "any", "all") + s.comparison(s.numberType(pick(s.dice, 2, 3, 4)), depth)
	}
	return s.comparison(s.numberType(1), depth)
}

func (s scope) selection(t typ, depth int) string {
	x, y, condition := s.expression(t, depth-1), s.expression(t, depth-2), s.condition(depth-2)
	switch {
	case t.lanes > 1 && s.oneIn(2):
		condition = s.comparison(t, depth-1)
	case s.oneIn(3):
		x, y = s.leaf(t), s.leaf(t)
		condition = fmt.Sprintf("%s %s %s", x, pick(s.dice, "<", ">", "<=", ">="), y)
	}
	return fmt.Sprintf("(%v)(%s ? %s : %s)", t, condition, x, y)
}

func (s scope) floatOperation(t typ, depth int) string {
	x, y := s.expression(t, depth-1), s.expression(t, depth-2)
	switch s.below(10) {
	case 0:
		return fmt.Sprintf("%s(%s)", pick(s.dice, "-", "fabs", "floor", "ceil", "trunc", "rint", "sqrt"), x)
	case 1:
		return fmt.Sprintf("fma(%s, %s, %s)", x, y, s.leaf(t))
	case 2: // adding zero settles which zero it is
		return fmt.Sprintf("(%s(number(%s), number(%s)) + 0.0f)", pick(s.dice, "fmin", "fmax"), x, y)
	}
	return fmt.Sprintf("(%s %s %s)", x, pick(s.dice, "+", "+", "-", "*", "*", "/"), y)
}

// integerOperation may give a scalar of another type.
func (s scope) integerOperation(t typ, depth int) string {
	x, y := s.expression(t, depth-1), s.expression(t, depth-1-s.below(2))
	switch s.below(14) {
	case 0:
		return fmt.Sprintf("%s %s %s", x, pick(s.dice, "/", "%"), s.divisor(t, y))
	case 1:
		return fmt.Sprintf("%s >> %s", x, pick(s.dice, y, fmt.Sprint(s.below(t.bits))))
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick(s.dice, "min", "max", "min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd"), x, y)
	case 3:
		if s.oneIn(4) {
			return fmt.Sprintf("AS(%v, abs(%s))", t, x)
		}
		return fmt.Sprintf("%s(%s)", pick(s.dice, "~", "clz", "popcount"), x)
	case 4:
		if t.lanes == 1 {
			return s.condition(depth - 1)
		}
		return fmt.Sprintf("AS(%v, %s)", t, s.comparison(t, depth-1))
	case 5, 6, 7:
		return fmt.Sprintf("%s %s %s", x, pick(s.dice, "&", "|", "^", "^"), y)
	}
	op := pick(s.dice, "+", "+", "-", "*", "<<")
	if op == "<<" && s.oneIn(2) {
		y = fmt.Sprintf("(%v)(%d)", t, s.below(t.bits))
	}
	if t.lanes == 1 {
		return fmt.Sprintf("(%v)%s %s (%[1]v)%[4]s", typ{unsigned, max(t.bits, 32), 1}, x, op, y)
	}
	return fmt.Sprintf("AS(%v, AS(%v, %s) %s AS(%[2]v, %[5]s))", t, t.as(unsigned), x, op, y)
}

// divisor is never 0 or -1.
func (s scope) divisor(t typ, y string) string {
	if n := s.bits() & (1<<t.bits - 1); s.oneIn(2) && n != 0 && n != 1<<t.bits-1 {
		return fmt.Sprintf("(%v)((%v)%#xul)", t, t.by(1), n)
	}
	return fmt.Sprintf("(%v)((%s & (%[1]v)((%[3]v)%[4]s)) | (%[1]v)(%[5]d))", t, y, t.by(1), pick(s.dice, "~2", "~2", "13", "125"), pick(s.dice, 1, 4))
}
