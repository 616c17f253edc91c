// Package ir is the compiler's SSA form.
//
// Values are scalars, pointers or vectors. Structures and arrays exist only in
// memory: a function takes one as a private pointer to a copy that the caller
// made, and returns one through a private pointer that is its first parameter.
// Integers have no sign; operations do. Pointers are 64 bits in every space.
//
// Values keep no list of their uses. A pass calls Value.ReplaceWith or
// Value.Remove as it goes, and Function.Sweep once at its end.
package ir

import (
	"math/bits"
	"strconv"
)

// Kind is the type of a scalar, or of each lane of a vector.
type Kind uint8

// The kinds. A sampler is an I32 that holds a target.Sampler; an event is an I64.
const (
	KindVoid Kind = iota
	KindBool      // never in memory
	KindI8
	KindI16
	KindI32
	KindI64
	KindF16
	KindF32
	KindF64
	KindPointer
	KindImage // opaque; see OpImageDescriptor
)

// Space is an address space.
type Space uint8

// The address spaces.
const (
	Private Space = iota
	Global
	Constant
	Local
	Generic
)

var spaceNames = [...]string{"private", "global", "constant", "local", "generic"}

func (s Space) String() string { return spaceNames[s] }

// Type is the type of a Value. Types compare with ==.
type Type struct {
	Kind  Kind
	Space Space  // of a pointer
	Lanes uint16 // 1 for a scalar
}

// The scalar types.
var (
	Void  = Type{Kind: KindVoid, Lanes: 1}
	Bool  = Type{Kind: KindBool, Lanes: 1}
	I8    = Type{Kind: KindI8, Lanes: 1}
	I16   = Type{Kind: KindI16, Lanes: 1}
	I32   = Type{Kind: KindI32, Lanes: 1}
	I64   = Type{Kind: KindI64, Lanes: 1}
	F16   = Type{Kind: KindF16, Lanes: 1}
	F32   = Type{Kind: KindF32, Lanes: 1}
	F64   = Type{Kind: KindF64, Lanes: 1}
	Image = Type{Kind: KindImage, Lanes: 1}
)

var kinds = [...]struct {
	name string
	bits int
}{
	{"void", 0}, {"bool", 1}, {"i8", 8}, {"i16", 16}, {"i32", 32}, {"i64", 64},
	{"f16", 16}, {"f32", 32}, {"f64", 64}, {"ptr", 64}, {"image", 64},
}

// Pointer returns the type of pointers into a space.
func Pointer(s Space) Type { return Type{Kind: KindPointer, Space: s, Lanes: 1} }

// Int returns the integer type of 8, 16, 32 or 64 bits.
func Int(bits int) Type {
	switch bits {
	case 8:
		return I8
	case 16:
		return I16
	case 32:
		return I32
	case 64:
		return I64
	}
	panic("ir: no integer type has " + strconv.Itoa(bits) + " bits")
}

// Elem returns the type of one lane.
func (t Type) Elem() Type { return t.Vector(1) }

// Vector returns the type with the same lanes' type and n lanes.
func (t Type) Vector(n int) Type {
	t.Lanes = uint16(n)
	return t
}

// Like returns t with as many lanes as other has.
func (t Type) Like(other Type) Type { return t.Vector(int(other.Lanes)) }

// IsVector reports whether t has several lanes.
func (t Type) IsVector() bool { return t.Lanes > 1 }

// IsInt reports whether the lanes are integers; Bool is none.
func (t Type) IsInt() bool { return t.Kind >= KindI8 && t.Kind <= KindI64 }

// IsFloat reports whether the lanes are floating-point numbers.
func (t Type) IsFloat() bool { return t.Kind >= KindF16 && t.Kind <= KindF64 }

// IsPointer reports whether the lanes are pointers.
func (t Type) IsPointer() bool { return t.Kind == KindPointer }

// Bits is the width of one lane.
func (t Type) Bits() int { return kinds[t.Kind].bits }

// Mask has a one for each bit of a lane.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - t.Bits()) }

// Size is the number of bytes that a load or store touches: three lanes have no padding.
func (t Type) Size() int { return t.Bits() / 8 * int(t.Lanes) }

func (t Type) String() string {
	name := kinds[t.Kind].name
	if t.IsPointer() {
		name += "." + t.Space.String()
	}
	if t.IsVector() {
		name += "x" + strconv.Itoa(int(t.Lanes))
	}
	return name
}

// Layout is the declared type of memory: a value type, an array or a structure.
// Layouts are immutable and may be shared. Accesses need not follow them.
type Layout struct {
	Size, Align int64
	Type        Type    // Void for an array or a structure
	Elem        *Layout // of an array, which has Size/Elem.Size elements
	Fields      []Field // of a structure; a union has only its largest member
}

// Field is a member of a structure.
type Field struct {
	Offset int64
	Layout *Layout
}

// LayoutOf returns OpenCL's layout for a type, whose lanes take the room of a power of two.
func LayoutOf(t Type) *Layout {
	size := int64(t.Padded().Size())
	return &Layout{Size: size, Align: size, Type: t}
}

// Padded returns the type with its lanes rounded up to a power of two.
func (t Type) Padded() Type { return t.Vector(1 << bits.Len16(t.Lanes-1)) }

// ArrayOf returns the layout of count elements.
func ArrayOf(elem *Layout, count int64) *Layout {
	return &Layout{Size: elem.Size * count, Align: elem.Align, Type: Void, Elem: elem}
}
