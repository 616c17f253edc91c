package random

import (
	"fmt"
	"slices"
)

// function is the state of a kernel or of a helper while it is written. They all
// have the same kinds of variable, set at the top.
type function struct {
	*generator
	name     string
	isKernel bool
	// result is a helper's type; nil stands for the structure S.
	result *typ
	// barriers says that some may follow, so that no work-item may leave early.
	barriers     bool
	budget       int
	declarations []*node
	variables    []place
	arrays       []array
	// cells are the work-item's own parts of a global buffer.
	cells, readOnlyCells []place
	tile                 *localArray
	pointers             *pointers
	// hasPointers says that their variables are declared.
	hasPointers bool
}

// place is an lvalue. If store is set, it is the format of the only statement that may write it.
type place struct {
	text  string
	typ   typ
	store string
}

type array struct {
	name   string
	elem   typ
	length int
}

func (f *function) declare(t any, prefix, value string) string {
	name := f.newName(prefix)
	f.declarations = append(f.declarations, fixed(line("%v %s = %s;", t, name, value)))
	return name
}

// start declares the variables and returns the outermost scope.
func (f *function) start() scope {
	g := f.launch.global
	s := scope{function: f, converged: f.isKernel, uniformIndices: []index{{"n", 1, maxN}, {"w", g[0], g[0]}}}
	s.indices = []index{{"x", 0, g[0] - 1}, {"x", 0, g[0] - 1}, {"y", 0, g[1] - 1}, {"item", 0, f.launch.items() - 1}}
	f.declarations = []*node{fixed(line("IDS(%s);", f.idStyle()))}
	if f.seesGroups {
		f.declarations = append(f.declarations, fixed(line("LOCAL_IDS;")))
		s.indices = append(s.indices, index{"lid", 0, f.launch.groupItems() - 1})
	}
	f.declarations = append(f.declarations, fixed(line("uint v0 = in[item] + %s, u0 = n, u1 = big; S s0 = {v0, 1, {2}}, s1 = {3, x, {v0, y}};", f.first())))
	f.variables = []place{{text: "v0", typ: uintType}}
	for i := range f.between(2, 6) {
		t := f.numberType(1)
		if i > 2 {
			t.lanes = f.vectorLanes()
		}
		f.variables = append(f.variables, place{text: f.declare(t, "v", s.input(t)), typ: t})
	}
	for range f.below(3) {
		a := array{f.newName("a"), f.numberType(pick(f.dice, 1, 1, 1, 1, 2, 4)), pick(f.dice, 2, 3, 4, 7, 16, 40)}
		f.declarations = append(f.declarations, fixed(line("%v %s[%d] = {%s, %s};", a.elem, a.name, a.length, s.constant(a.elem), s.leaf(a.elem))))
		f.arrays = append(f.arrays, a)
	}
	if f.oneIn(3) {
		s.declarePointers()
	}
	return s
}

func (f *function) first() string {
	if f.isKernel {
		return "1"
	}
	return "first + copy.a + copy.b[1]"
}

// idStyle picks one of the ways in which kernels compute their first index.
func (f *function) idStyle() string {
	switch {
	case f.seesGroups && f.launch.isEven() && f.oneIn(3):
		return "get_group_id(0) * get_local_size(0) + get_local_id(0)"
	case !f.shifted:
		return "get_global_id(0)"
	}
	return "get_global_id(0) - get_global_offset(0)"
}

func (s scope) readable(like typ) place {
	switch n := s.below(12); {
	case s.uniformValues || n == 0:
		return pick(s.dice, place{text: "u0", typ: uintType}, place{text: "u1", typ: uintType}, place{text: "args.s", typ: typ{signed, 16, 1}},
			place{text: "args.l", typ: typ{signed, 64, 1}}, place{text: "args.u[" + s.indexBelow(3) + "]", typ: uintType})
	case n < 4 && s.shared != nil && s.update == "":
		return s.sharedElement()
	case n > 9 && s.readOnlyCells != nil:
		return pick(s.dice, s.readOnlyCells...)
	case n == 4:
		return place{text: fmt.Sprintf("table[%s]", s.indexBelow(7)), typ: typ{signed, 16, 1}}
	}
	if i := slices.IndexFunc(s.variables, func(p place) bool { return p.typ == like }); i >= 0 && s.oneIn(2) {
		return s.variables[i]
	}
	return s.writable()
}

func (s scope) writable() place {
	p := pick(s.dice, s.variables...)
	switch n := s.below(16); {
	case n < 3 && s.arrays != nil:
		a := pick(s.dice, s.arrays...)
		return place{text: fmt.Sprintf("%s[%s]", a.name, s.indexBelow(a.length)), typ: a.elem}
	case n < 6 && s.cells != nil:
		return pick(s.dice, s.cells...)
	case n == 6 || n == 7:
		return s.member()
	case n == 8 && s.oneIn(2):
		return place{text: fmt.Sprintf("(*(%s < 5 ? &v0 : &s1.a))", s.index(0).text), typ: uintType}
	case n > 11 && s.hasPointers:
		return s.pointee()
	case n < 11 && p.typ.lanes > 2:
		part := pick(s.dice, "x", "z", "yx", "xz", "zxy")
		return place{text: p.text + "." + part, typ: p.typ.by(len(part))}
	}
	return p
}

func (s scope) member() place {
	p := pick(s.dice,
		place{text: "a", typ: uintType}, place{text: "c", typ: typ{signed, 8, 1}},
		place{text: "b[" + s.indexBelow(3) + "]", typ: typ{unsigned, 16, 1}},
		place{text: "w.whole", typ: ulongType}, place{text: "w.pair", typ: uintType.by(2)},
		place{text: fmt.Sprintf("w.bytes[%d]", s.below(8)), typ: typ{unsigned, 8, 1}},
		place{text: "w.shorts[" + s.indexBelow(4) + "]", typ: typ{signed, 16, 1}})
	owners := []string{"s0.", "s1."}
	if !s.isKernel {
		owners = append(owners, "outer->")
	}
	p.text = pick(s.dice, owners...) + p.text
	return p
}

// leave returns a statement that ends the function early.
func (s scope) leave() string {
	switch {
	case s.isKernel:
		return pick(s.dice, "goto done", "{ out[item] = v0; return; }")
	case s.result == nil:
		return "return " + pick(s.dice, "s0", "s1", "copy", "*outer")
	}
	return "return " + s.expression(*s.result, 2)
}

// digest returns statements that mix most variables into h, so that a few are dead.
func (s scope) digest() (nodes []*node) {
	mix := func(t typ, text string) (statements string) {
		if t.kind == floating {
			text = fmt.Sprintf("AS(%v, number(%s))", t.as(unsigned), text)
		}
		for lane := range t.lanes {
			part := text
			if t.lanes > 1 {
				part = fmt.Sprintf("%s.s%x", text, lane)
			}
			statements += fmt.Sprintf("MIX(%s); ", part)
		}
		return statements
	}
	for _, v := range s.variables {
		nodes = append(nodes, line("%s", mix(v.typ, v.text)))
	}
	for _, a := range s.arrays {
		nodes = append(nodes, line("for (int k = 0; k < %d; k++) { %s}", a.length, mix(a.elem, a.name+"[k]")))
	}
	if s.hasPointers {
		nodes = append(nodes, line("for (int k = 0; k < %d; k++) MIX(bytes[k]);", bufferBytes), line("MIX(*q); MIX(*link.to); MIX(*slots[n %% 3]);"))
	}
	nodes = append(nodes, line("MIX_S(s0);"), line("MIX_S(s1);"), line("MIX(u0); MIX(u1);"))
	return slices.DeleteFunc(nodes, func(*node) bool { return s.oneIn(8) })
}
