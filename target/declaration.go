package target

import "slices"

// Declaration describes a variable of the source to a debugger. Program binaries that
// were built with -g hold these in package wire's form, so their fields may not change.
type Declaration struct {
	Name string
	// Parameter counts from 1, and is zero for another variable.
	Parameter int
	// The variable is in scope on the lines from First to Last. Both are zero if it always is.
	First, Last uint32
	// Types starts with the variable's own. They refer to one another by index.
	Types []SourceType
}

// IsSound reports whether every type that the declaration refers to exists.
func (d *Declaration) IsSound() bool {
	exists := func(i int) bool { return i >= 0 && i < len(d.Types) }
	return exists(0) && !slices.ContainsFunc(d.Types, func(t SourceType) bool {
		return !exists(t.Elem) || t.Kind == VectorType && t.Length > 16 || slices.ContainsFunc(t.Members, func(m Member) bool { return !exists(m.Type) })
	})
}

// TypeKind is what a SourceType is.
type TypeKind uint8

// The kinds of type.
const (
	VoidType TypeKind = iota
	BoolType
	SignedType
	UnsignedType
	FloatType
	PointerType
	ArrayType
	VectorType
	StructType
	UnionType
)

// SourceType is a type of the source.
type SourceType struct {
	Kind TypeKind
	Name string
	Size int64
	// Elem is what a pointer points to, and what an array or a vector has Length of.
	Elem    int
	Length  int64
	Members []Member
}

// Member is a part of a structure or a union.
type Member struct {
	Name   string
	Type   int
	Offset int64
}
