package random

import (
	"fmt"
	"slices"
	"strings"
)

// node is a statement: some text, the statements inside it, and more text.
// Taking out one that is not fixed leaves the kernel well defined.
type node struct {
	head  string
	body  []*node
	tail  string
	fixed bool
}

func line(format string, args ...any) *node { return &node{head: fmt.Sprintf(format, args...)} }

func fixed(n *node) *node {
	n.fixed = true
	return n
}

func block(head string, body ...*node) *node { return &node{head: head + "{", body: body, tail: "}"} }

func (n *node) write(text *strings.Builder, indent string) {
	text.WriteString(indent + n.head + "\n")
	for _, inner := range n.body {
		inner.write(text, indent+"  ")
	}
	if n.tail != "" {
		text.WriteString(indent + n.tail + "\n")
	}
}

// scope is what a statement may use and do. Each construct changes a copy.
type scope struct {
	*function
	indices, uniformIndices []index
	// uniformValues restricts expressions to what is the same throughout a group.
	uniformValues bool
	// converged says that all of a group's work-items run each statement together.
	converged bool
	// jumps holds the statements that leave; maze is set where there are labels.
	jumps []string
	maze  *maze
	// shared is a local array that nothing writes, or else one that only statements of the format update change.
	shared *localArray
	update string
}

type maze struct {
	fuel             string
	labels, unplaced []string
}

// diverged returns the scope of code that work-items may run apart. No jump
// enters or leaves it from converged code.
func (s scope) diverged() scope {
	if s.converged {
		s.converged, s.jumps, s.maze = false, nil, nil
	}
	return s
}

func (s scope) uniform() scope {
	s.uniformValues = true
	return s
}

// control returns the scopes of a construct's tests and of its body.
func (s scope) control() (tests, body scope) {
	switch {
	case s.converged && !s.oneIn(3):
		return s.uniform(), s
	case s.oneIn(3):
		return s.uniform(), s.diverged()
	}
	return s, s.diverged()
}

func (s scope) statements(depth int) (nodes []*node) {
	for count := s.between(1, 4); count > 0 && (s.budget > 0 || nodes == nil); count-- {
		s.budget--
		if s.maze != nil && len(s.maze.unplaced) > 0 && s.oneIn(3) {
			nodes, s.maze.unplaced = append(nodes, fixed(line("%s:;", s.maze.unplaced[0]))), s.maze.unplaced[1:]
		}
		nodes = append(nodes, s.statement(depth))
	}
	return nodes
}

func (s scope) statement(depth int) *node {
	switch n := s.below(20); {
	case n < 3 && (s.jumps != nil || s.maze != nil), n == 3 && s.oneIn(2):
		return s.jump()
	case n > 15 && s.subGroups && s.converged && s.barriers:
		return s.subGroupExchange()
	case n > 17 && s.subGroups && s.isKernel:
		return s.subGroupUpdate()
	case depth == 0 || n < 10:
		return s.simple()
	case s.converged && s.barriers && s.oneIn(2):
		return s.phase(depth - 1)
	}
	return pick(s.dice, s.conditional, s.conditional, s.conditional, s.loop, s.loop, s.loop, s.choice, s.labelled)(depth - 1)
}

func (s scope) simple() *node {
	switch n := s.below(16); {
	case n == 0 && s.helpers != nil:
		return s.call()
	case n == 1 && s.isKernel:
		return s.atomic()
	case n == 2:
		return line("%s", pick(s.dice, "s0 = s1;", "s1 = s0;", "s0.w = s1.w;", "s1 = (S){"+s.leaf(uintType)+"};",
			"s0 = ((global const S *)in)["+s.indexBelow(2500)+"];"))
	case n == 3 && s.converged:
		return line("u%d += %s;", s.below(2), s.uniform().expression(uintType, 2))
	case n == 4 && s.oneIn(2):
		return s.throughPointer()
	case n < 9 && s.update != "":
		return line(s.update, s.shared.at(s.indexBelow("items")), s.expression(uintType, 1))
	case (n == 9 || n == 10 || n == 11) && s.hasPointers:
		return s.pointerStatement()
	case (n == 12 || n == 13) && s.relaxed != "":
		return s.relaxedSum()
	case n == 14 && s.modern && s.isKernel:
		return s.atomic()
	}
	p := s.writable()
	value, op := s.expression(p.typ, s.between(1, 3)-p.typ.lanes/8), "="
	switch {
	case p.store != "":
		return line(p.store, value)
	case p.typ.kind == floating || p.typ.kind == unsigned && p.typ.bits >= 32:
		op = pick(s.dice, "=", "+=", "+=", "-=")
	case s.oneIn(2):
		op = "^="
	}
	return line("%s %s %s;", p.text, op, value)
}

func (s scope) throughPointer() *node {
	if !s.modern || !s.isKernel || s.oneIn(2) {
		return line("for (global const uint *p = in + %s, *end = p + %s; p < end; p += %d) v0 = v0 * 3 + *p;",
			s.indexBelow(5000), s.indexBelow(9), s.between(1, 3))
	}
	other, before := "&s0.a", ""
	if s.seesGroups && !s.launch.barriers {
		other, before = "&scratch[lid]", "scratch[lid] = x; "
	}
	return line("{ %suint *p = %s ? (uint *)&out[item] : %s ? (uint *)%s : &v0; *p += %s; v0 ^= *(uint *)%[4]s + out[item]; }",
		before, s.condition(0), s.condition(0), other, s.expression(uintType, 1))
}

func (s scope) jump() *node {
	tests := s
	if s.converged {
		tests = s.uniform()
	}
	switch {
	case s.maze != nil && (s.jumps == nil || !s.oneIn(3)):
		return line("if (%s && %s-- > 0) goto %s;", tests.condition(1), s.maze.fuel, pick(s.dice, s.maze.labels...))
	case s.jumps != nil && (s.barriers || !s.oneIn(4)):
		return line("if (%s) %s;", tests.condition(1), pick(s.dice, s.jumps...))
	case s.barriers && s.converged && s.oneIn(2):
		return line("if (%s && %s) goto done;", tests.condition(1), tests.condition(0))
	case s.barriers:
		return s.simple()
	}
	return line("if (%s && %s) %s;", s.condition(1), s.condition(0), s.leave())
}

func (s scope) conditional(depth int) *node {
	tests, inner := s.control()
	format := pick(s.dice, "if (%s) ", "if (%s) ", "if (%s) ", "if (%s) ", "if (__builtin_expect(!!(%s), 0)) ")
	then := block(fmt.Sprintf(format, tests.condition(2)), inner.statements(depth)...)
	if s.oneIn(2) {
		return then
	}
	return block("", fixed(then), block("else ", inner.statements(depth)...))
}

func (s scope) choice(depth int) *node {
	tests, inner := s.control()
	inner.jumps = slices.Concat(inner.jumps, []string{"break"})
	n := block(fmt.Sprintf("switch (%s %% 9) ", tests.leaf(pick(s.dice, intType, uintType, ulongType))))
	label, otherwise := s.between(-2, 1), s.below(8)
	for i := range s.between(1, 6) {
		head := fmt.Sprintf("case %d: ", label)
		if label += s.between(1, 2); i == otherwise {
			head = "default: "
		}
		arm := block(head, inner.statements(depth/2)...)
		arm.tail += pick(s.dice, "", " break;", " break;")
		n.body = append(n.body, arm)
	}
	return n
}

// loop declares its counter at the top of the function, so that a goto may enter it.
func (s scope) loop(depth int) *node {
	tests, inner := s.control()
	name := s.declare(pick(s.dice, "int", "int", "int", "uint", "size_t", "short"), "i", "0")
	counter := index{"(int)" + name, 0, 64}
	inner.indices, inner.jumps = append(slices.Clip(inner.indices), counter, counter), []string{"break", "continue"}
	if inner.converged {
		inner.uniformIndices = append(slices.Clip(inner.uniformIndices), counter)
	}
	count := pick(s.dice, fmt.Sprint(s.between(1, 6)), fmt.Sprint(s.between(1, 6)), "n", "(int)("+tests.indexBelow(7)+")", "(int)("+tests.leaf(uintType)+" & 7)")
	start := pick(s.dice, "0", "0", "0", "1", "(int)("+tests.indexBelow(4)+")")
	switch n := s.below(8); {
	case n == 0 && inner.maze == nil: // a goto could enter with the counter at zero
		return block(fmt.Sprintf("for (%s = %s; %[1]s > 0; %[1]s--) ", name, count), inner.statements(depth)...)
	case n == 1:
		return block(fmt.Sprintf("for (%s = %d; %[1]s > 0; %[1]s >>= 1) ", name, s.between(1, 20)), inner.statements(depth)...)
	case n == 2:
		loop := block(name+" = 0; do ", inner.statements(depth)...)
		loop.tail += fmt.Sprintf(" while (%s < %s && %s && ++%[1]s);", name, count, tests.condition(0))
		return loop
	}
	hint := pick(s.dice, "", "", "", "", "", `_Pragma("unroll") `, `_Pragma("unroll 2") `, `_Pragma("unroll 1") `)
	return block(fmt.Sprintf("%sfor (%s = %s; %[2]s %[4]s %[5]s; %[2]s += %[6]d) ", hint, name, start,
		pick(s.dice, "<", "<", "<="), count, pick(s.dice, 1, 1, 1, 2, 3)), inner.statements(depth)...)
}

// labelled makes statements with gotos among them, in any direction and into any depth.
func (s scope) labelled(depth int) *node {
	_, inner := s.control()
	inner.maze = &maze{fuel: s.declare("int", "fuel", "4")}
	for range s.between(1, 3) {
		inner.maze.labels = append(inner.maze.labels, s.newName("label"))
	}
	inner.maze.unplaced = inner.maze.labels
	body := slices.Concat([]*node{inner.jump()}, inner.statements(depth), []*node{inner.jump()}, inner.statements(depth), []*node{inner.jump()})
	for _, label := range inner.maze.unplaced {
		body = slices.Insert(body, s.below(len(body)+1), fixed(line("%s:;", label)))
	}
	return block("", body...)
}

func (s scope) call() *node {
	h, p := pick(s.dice, s.helpers...), pick(s.dice, s.variables...)
	call := fmt.Sprintf("%s(in, n, big, args, %s, s0, %s)", h.name, s.expression(uintType, 1), pick(s.dice, "&s0", "&s1"))
	if h.result == nil {
		return line("s1 = %s;", call)
	}
	return line("%s = %s;", p.text, s.cast(p.typ, *h.result, call))
}
