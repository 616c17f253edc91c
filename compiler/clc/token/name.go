package token

import (
	"sync"

	"gocl/compiler/clc/slab"
)

// Name is an interned spelling: equal spellings have the same Name.
type Name struct {
	Text string
	// Keyword is the kind of the reserved word with this spelling, or Ident.
	Keyword Kind
	id      int32
}

// Names interns the spellings of one compilation. The zero Names is ready to use.
type Names struct {
	byText map[string]*Name
	slab   slab.Slab[Name]
}

// Intern returns the Name with a spelling.
func (n *Names) Intern(text string) *Name {
	if name := n.byText[text]; name != nil {
		return name
	}
	if n.byText == nil {
		n.byText = make(map[string]*Name, 32)
	}
	name := n.slab.New()
	*name = Name{Text: text, Keyword: max(Ident, keywords()[text]), id: int32(len(n.byText))}
	n.byText[text] = name
	return name
}

var keywords = sync.OnceValue(func() map[string]Kind {
	words := map[string]Kind{"_Bool": Bool, "_Float16": Half, "__fp16": Half, "__asm": Asm, "__attribute": Attribute, "__alignof": Alignof, "__alignof__": Alignof}
	for k := Break; k < kindCount; k++ {
		words[k.String()] = k
	}
	for _, k := range []Kind{Const, Volatile, Restrict, Inline, Signed, Typeof} {
		words["__"+k.String()], words["__"+k.String()+"__"] = k, k
	}
	for k := PrivateSpace; k <= ReadWrite; k++ {
		words["__"+k.String()] = k
	}
	words["__kernel"] = Kernel
	return words
})

// Table holds a value for each Name, without hashing. The zero Table is ready to use.
type Table[T any] struct{ values []T }

// At returns the place of a name's value, which is valid until the next call.
func (t *Table[T]) At(name *Name) *T {
	if int(name.id) >= len(t.values) {
		t.grow(name)
	}
	return &t.values[name.id]
}

func (t *Table[T]) grow(name *Name) {
	values := make([]T, 2*name.id+32)
	copy(values, t.values)
	t.values = values
}

// Scopes binds names to values in nested scopes. The zero Scopes is at file scope.
type Scopes[T any] struct {
	visible Table[binding[T]]
	hidden  []hiddenBinding[T]
	// starts holds, for each open scope, the length of hidden when it opened.
	starts []int
}

type binding[T any] struct {
	value T
	depth int32
	bound bool
}

type hiddenBinding[T any] struct {
	name *Name
	binding[T]
}

// Depth is the number of scopes open within the file's.
func (s *Scopes[T]) Depth() int { return len(s.starts) }

// Open starts a scope.
func (s *Scopes[T]) Open() { s.starts = append(s.starts, len(s.hidden)) }

// Close ends the innermost scope.
func (s *Scopes[T]) Close() {
	start := s.starts[len(s.starts)-1]
	for i := len(s.hidden) - 1; i >= start; i-- {
		*s.visible.At(s.hidden[i].name) = s.hidden[i].binding
	}
	s.hidden, s.starts = s.hidden[:start], s.starts[:len(s.starts)-1]
}

// Bind binds a name in the innermost scope.
func (s *Scopes[T]) Bind(name *Name, value T) {
	visible := s.visible.At(name)
	if s.Depth() > 0 {
		s.hidden = append(s.hidden, hiddenBinding[T]{name, *visible})
	}
	*visible = binding[T]{value, int32(s.Depth()), true}
}

// Lookup returns what a name means here.
func (s *Scopes[T]) Lookup(name *Name) (value T, bound bool) {
	visible := s.visible.At(name)
	return visible.value, visible.bound
}

// Innermost is Lookup in the innermost scope alone.
func (s *Scopes[T]) Innermost(name *Name) (value T, bound bool) {
	if visible := s.visible.At(name); int(visible.depth) == s.Depth() {
		return visible.value, visible.bound
	}
	return value, false
}
