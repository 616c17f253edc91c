package random

import "fmt"

// A function's pointers all point at words that its work-item alone uses. They are
// kept in variables, arrays and structures, as pointers and as integers.

const bufferBytes = 48

// pointers says which kinds of pointer a function has.
type pointers struct {
	// word is the type that they point at.
	word string
	// skewed says that they need not be aligned; generic, that they may also point at global and local memory.
	skewed, generic bool
}

// declarePointers makes the variables that pointerStatement and pointee use.
func (s scope) declarePointers() {
	p := &pointers{word: "uint", skewed: s.oneIn(2), generic: s.modern && !s.oneIn(3)}
	if p.skewed {
		p.word = pick(s.dice, "SKEWED(uint)", "SKEWED(uint)", "unaligned_uint")
	}
	if s.modern && !p.generic && s.oneIn(2) {
		p.word = "private " + p.word
	}
	s.pointers = p
	if s.ownsScratch() {
		s.declarations = append(s.declarations, fixed(line("scratch[lid] = x;")))
	}
	s.declarations = append(s.declarations,
		fixed(line("uchar bytes[%d] __attribute__((aligned(16))); for (int k = 0; k < %[1]d; k++) bytes[k] = item + 3 * k;", bufferBytes)),
		fixed(line("%s *q = %s, *slots[3] = {%s, %s, %s};", p.word, s.target(), s.target(), s.target(), s.target())),
		fixed(line("struct { char pad; %s *to; } link = {0, %s};", p.word, s.target())),
		fixed(line("uintptr_t addresses[2] = {(uintptr_t)%s, (uintptr_t)%s};", s.target(), s.target())))
	s.hasPointers = true
}

func (s scope) ownsScratch() bool {
	return s.pointers.generic && s.isKernel && s.seesGroups && !s.launch.barriers
}

// offset returns a place in bytes for a value of some size.
func (s scope) offset(size int) string {
	if s.pointers.skewed {
		return s.indexBelow(bufferBytes - size + 1)
	}
	return fmt.Sprintf("%d * (%s)", size, s.indexBelow(bufferBytes/size))
}

// target returns the address of a word.
func (s scope) target() string {
	targets := []string{
		"&v0", "&s0.a", "&s1.a", "(bytes + " + s.offset(4) + ")", "(bytes + " + s.offset(4) + ")",
		"((uintptr_t)bytes + " + s.offset(4) + ")",
		fmt.Sprintf("((uintptr_t)(bytes + %s) + 15 & ~15ul)", s.indexBelow(bufferBytes-15)),
	}
	if s.pointers.generic && s.isKernel {
		targets = append(targets, "&out[item]", "((global uint *)&out[item] + 1)")
	}
	if s.ownsScratch() {
		targets = append(targets, "&scratch[lid]", "&scratch[lid]")
	}
	if !s.isKernel && (s.pointers.generic || !s.modern) {
		targets = append(targets, "&outer->a")
	}
	return fmt.Sprintf("(%s *)%s", s.pointers.word, pick(s.dice, targets...))
}

func (s scope) pointerVariable() string {
	return pick(s.dice, "q", "link.to", "slots["+s.indexBelow(3)+"]")
}

func (s scope) pointer() string {
	switch s.below(8) {
	case 0, 1:
		return s.target()
	case 2:
		return fmt.Sprintf("(%s *)addresses[%s]", s.pointers.word, s.indexBelow(2))
	case 3: // u1 is not known to the compiler
		return fmt.Sprintf("(%s *)(((uintptr_t)%s ^ u1) - n + n ^ u1)", s.pointers.word, s.pointerVariable())
	}
	return s.pointerVariable()
}

func (s scope) pointee() place {
	if !s.oneIn(3) {
		return place{text: fmt.Sprintf("(*%s)", s.pointer()), typ: uintType}
	}
	t := typ{unsigned, pick(s.dice, 16, 32, 64), 1}
	name := t.String()
	if s.pointers.skewed {
		name = "SKEWED(" + name + ")"
	}
	return place{text: fmt.Sprintf("(*(%s *)(bytes + %s))", name, s.offset(t.size())), typ: t}
}

func (s scope) pointerStatement() *node {
	word := s.pointers.word
	choices := []*node{
		line("%s = %s;", s.pointerVariable(), s.pointer()),
		line("%s = %s ? %s : %s;", s.pointerVariable(), s.condition(0), s.pointer(), s.pointer()),
		line("addresses[%s] = (uintptr_t)%s;", s.indexBelow(2), s.pointer()),
		line("v0 = 2 * v0 + (%s == %s);", s.pointer(), s.pointer()),
		line("v0 += (uintptr_t)%s & 3;", s.pointer()),
		line("{ uchar *p = bytes + %s; v0 += %s; }", s.offset(1), pick(s.dice, "p - bytes", "(uintptr_t)p - (uintptr_t)bytes", "(uintptr_t)p & 15", "p < bytes + n")),
		line("v0 ^= *(global const uint *)((uintptr_t)in + 4 * (%s));", s.indexBelow(5000)),
	}
	if s.isKernel {
		choices = append(choices, line("{ volatile global ulong *slot = out + item; ulong kept = *slot; *slot = (uintptr_t)(%s *)(bytes + %s); *(%[1]s *)*slot += v0; *slot = kept; }",
			word, s.offset(4)))
	}
	if s.pointers.generic && s.isKernel {
		choices = append(choices, line("v0 = 4 * v0 + SPACE_OF(%s);", s.pointer()), line("v0 += SPACE_OF(%s);", s.pointerVariable()),
			line("{ uint old = swap_through(%s, v0); v0 ^= old; }", s.pointer()))
	}
	return pick(s.dice, choices...)
}
