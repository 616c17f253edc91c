// Package types describes the types of OpenCL C and their layout in memory.
package types

import (
	"slices"
	"sync"

	"gocl/compiler/builtins"
	"gocl/compiler/ir"
	"gocl/target"
)

// Kind is a class of types. That of a vector is the kind of its lanes, and that
// of an enumeration is the integer that holds it.
type Kind uint8

// The kinds. From Bool to Double they rise in the rank of C's arithmetic conversions.
const (
	Void    = Kind(builtins.Void)
	Bool    = Kind(builtins.Bool)
	Char    = Kind(builtins.Char)
	UChar   = Kind(builtins.UChar)
	Short   = Kind(builtins.Short)
	UShort  = Kind(builtins.UShort)
	Int     = Kind(builtins.Int)
	UInt    = Kind(builtins.UInt)
	Long    = Kind(builtins.Long)
	ULong   = Kind(builtins.ULong)
	Half    = Kind(builtins.Half)
	Float   = Kind(builtins.Float)
	Double  = Kind(builtins.Double)
	Sampler = Kind(builtins.Sampler)
	Event   = Kind(builtins.Event)
	Image   = Kind(builtins.Image)
)

// The kinds that no built-in function's signature needs.
const (
	Atomic Kind = Image + 1 + iota
	Pointer
	Array
	Record // a structure or a union
	Function
	Pipe
	Block
	ReserveID
	Queue
	DeviceEvent
)

// IsInt reports whether the kind is an integer or Bool.
func (k Kind) IsInt() bool { return k >= Bool && k <= ULong }

// IsFloat reports whether the kind is a floating-point number.
func (k Kind) IsFloat() bool { return k >= Half && k <= Double }

// IsNumber reports whether the kind takes arithmetic.
func (k Kind) IsNumber() bool { return k >= Bool && k <= Double }

// IsSigned reports whether the kind is a signed integer.
func (k Kind) IsSigned() bool { return k == Char || k == Short || k == Int || k == Long }

// IsAggregate reports whether values of the kind exist only in memory.
func (k Kind) IsAggregate() bool { return k == Array || k == Record }

// Core is a type without its qualifiers.
type Core struct {
	Kind Kind
	// Lanes is 1 for everything but a vector.
	Lanes  int
	Shape  target.ImageShape
	Access target.Access
	// Elem is what a Pointer points to, an Array, an Atomic or a Pipe holds, a Function returns, or a Block is called as.
	// An array's qualifiers are on the array, not on Elem.
	Elem Type
	// Length is an Array's, or Unsized.
	Length int64
	Params []Type
	Record *Members

	// align is zero while the type is incomplete.
	size, align int64
	value       ir.Type
}

// Unsized is the length of an array that is declared without one.
const Unsized = -1

// Type is a qualified type.
type Type struct {
	*Core
	Const, Volatile, Restrict bool
	// HasSpace tells Private from no address space at all.
	HasSpace bool
	Space    ir.Space
	// IsSize marks size_t and its like, which no kernel may take.
	IsSize bool
	// alignment is 1 + the logarithm of a typedef's aligned attribute, or zero.
	alignment uint8
}

// MaxSize bounds the size of a type.
const MaxSize = 1 << 40

// MaxLanes bounds the length of a vector.
const MaxLanes = 16

var basics = sync.OnceValue(func() *[Event + 1][MaxLanes + 1]*Core {
	var table [Event + 1][MaxLanes + 1]*Core
	for k := range table {
		for lanes := 1; lanes <= MaxLanes; lanes++ {
			core := &Core{Kind: Kind(k), Lanes: lanes, value: builtins.Vector(builtins.Kind(k), lanes).IR()}
			if core.Kind != Void {
				core.size = max(1, ir.LayoutOf(core.value).Size)
				core.align = core.size
			}
			table[k][lanes] = core
		}
	}
	return &table
})

// Scalar returns the type of a kind up to Event.
func Scalar(k Kind) Type { return Vector(k, 1) }

// Vector returns the type with from 1 to MaxLanes lanes of a kind.
func Vector(k Kind, lanes int) Type { return Type{Core: basics()[k][lanes]} }

// IsLaneCount reports whether OpenCL has vectors of a length. Attributes make the others.
func IsLaneCount(n int64) bool { return n >= 2 && n <= 4 || n == 8 || n == 16 }

// ImageOf returns an image type.
func ImageOf(shape target.ImageShape, access target.Access) Type {
	return Type{Core: &Core{Kind: Image, Lanes: 1, Shape: shape, Access: access, size: 8, align: 8, value: ir.Image}}
}

// AtomicOf returns the atomic type that holds a scalar.
func AtomicOf(elem Type) Type {
	return Type{Core: &Core{Kind: Atomic, Lanes: 1, Elem: elem, size: elem.size, align: elem.align, value: elem.value}}
}

// PointerTo returns the type of pointers to elem, in its address space.
func PointerTo(elem Type) Type {
	return Type{Core: &Core{Kind: Pointer, Lanes: 1, Elem: elem.In(elem.Space), size: 8, align: 8, value: ir.Pointer(elem.Space)}}
}

// ArrayOf returns the type of arrays of a complete type, whose qualifiers it takes over.
func ArrayOf(elem Type, length int64) Type {
	array := elem
	array.Core = &Core{Kind: Array, Lanes: 1, Elem: Type{Core: elem.Core, alignment: elem.alignment}, Length: length}
	if length != Unsized {
		array.size, array.align = length*elem.size, elem.Align()
	}
	return array
}

// FunctionOf returns the type of a function.
func FunctionOf(result Type, params []Type) Type {
	return Type{Core: &Core{Kind: Function, Lanes: 1, Elem: result, Params: params}}
}

// IsVector reports whether the type has several lanes.
func (c *Core) IsVector() bool { return c.Lanes > 1 }

// IsArithmetic reports whether the type is one number.
func (c *Core) IsArithmetic() bool { return c.Kind.IsNumber() && c.Lanes == 1 }

// IsInteger reports whether the type is one integer.
func (c *Core) IsInteger() bool { return c.Kind.IsInt() && c.Lanes == 1 }

// IsScalar reports whether the type is one number or a pointer.
func (c *Core) IsScalar() bool { return c.IsArithmetic() || c.Kind == Pointer }

// IsComplete reports whether the type has a size.
func (c *Core) IsComplete() bool { return c.align != 0 }

// Size is sizeof.
func (c *Core) Size() int64 { return c.size }

// Stride is the step of a pointer to the type; as in GNU C, that of void is 1.
func (c *Core) Stride() int64 {
	if c.Kind == Void {
		return 1
	}
	return c.size
}

// IR returns the type of the values, unless they are aggregates.
func (c *Core) IR() ir.Type { return c.value }

// Lane returns the type of one lane of a number.
func (c *Core) Lane() Type { return Scalar(c.Kind) }

// Mask returns the signed integers with the lanes and the size of a number.
func (c *Core) Mask() Type { return Vector(SignedOfSize(c.Lane().size), c.Lanes) }

// SignedOfSize returns the signed integer of 1, 2, 4 or 8 bytes. The unsigned one follows it.
func SignedOfSize(size int64) Kind { return [...]Kind{1: Char, 2: Short, 4: Int, 8: Long}[size] }

// Align is _Alignof.
func (t Type) Align() int64 {
	if t.alignment != 0 {
		return 1 << (t.alignment - 1)
	}
	return max(t.align, 1)
}

// Aligned returns the type with another alignment, a power of two.
func (t Type) Aligned(align int64) Type {
	for t.alignment = 0; align > 0; align >>= 1 {
		t.alignment++
	}
	return t
}

// Plain drops the qualifiers.
func (t Type) Plain() Type { return Type{Core: t.Core} }

// In returns the type in an address space.
func (t Type) In(space ir.Space) Type {
	t.HasSpace, t.Space = true, space
	return t
}

// Part gives a member, an element or a lane the qualifiers of the whole.
func (t Type) Part(part Type) Type {
	part.Const, part.Volatile = part.Const || t.Const, part.Volatile || t.Volatile
	part.HasSpace, part.Space = t.HasSpace, t.Space
	return part
}

// Innermost returns what an array of any rank holds, or the type itself.
func (t Type) Innermost() Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// Same reports whether two types are compatible, their outermost qualifiers apart.
func Same(a, b Type) bool {
	switch {
	case a.Core == b.Core:
		return true
	case a.Kind != b.Kind:
		return false
	}
	switch a.Kind {
	case Image:
		return a.Shape == b.Shape && a.Access == b.Access
	case Pointer:
		return SameQualified(a.Elem, b.Elem)
	case Array:
		return (a.Length == b.Length || a.Length == Unsized || b.Length == Unsized) && Same(a.Elem, b.Elem)
	case Atomic, Function, Pipe, Block:
		return a.Access == b.Access && Same(a.Elem, b.Elem) && slices.EqualFunc(a.Params, b.Params, Same)
	}
	return false
}

// SameQualified is Same, with the qualifiers.
func SameQualified(a, b Type) bool {
	return a.Const == b.Const && a.Volatile == b.Volatile && a.Space == b.Space && Same(a, b)
}

// Builtin describes the type as the built-in library does. What it has no words
// for becomes void.
func (t Type) Builtin() builtins.Type {
	switch t.Kind {
	case Pointer:
		if t.Elem.Kind == Pointer {
			return builtins.Scalar(builtins.Void).PointerIn(t.Elem.Space)
		}
		return t.Elem.Builtin().PointerIn(t.Elem.Space)
	case Atomic:
		elem := t.Elem.Builtin()
		elem.Atomic = true
		return elem
	}
	if t.Kind > Pointer {
		return builtins.Scalar(builtins.Void)
	}
	return builtins.Type{Kind: builtins.Kind(t.Kind), Lanes: uint8(t.Lanes), Shape: t.Shape, Access: t.Access}
}

// OfBuiltin is the inverse of Type.Builtin.
func OfBuiltin(b builtins.Type) Type {
	if b.Kind == builtins.Image {
		return ImageOf(b.Shape, b.Access)
	}
	t := Vector(Kind(b.Kind), int(b.Lanes))
	if !b.Pointer {
		return t
	}
	if b.Atomic {
		t = AtomicOf(t)
	}
	t.Const, t.Volatile = b.Const, b.Volatile || b.Atomic
	return PointerTo(t.In(b.Space))
}
