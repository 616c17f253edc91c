package builtins

import (
	"slices"
	"strconv"
	"strings"

	"gocl/compiler/ir"
	"gocl/target"
)

// Kind is a scalar or opaque type of OpenCL C. size_t is ULong, atomic_flag an
// atomic Int, memory_order and memory_scope are Int, cl_mem_fence_flags is UInt.
type Kind uint8

// The kinds. Each unsigned integer follows its signed one.
const (
	Void Kind = iota
	Bool
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Half
	Float
	Double
	Sampler
	Event
	Image
)

var kindNames = [...]string{
	"void", "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
	"half", "float", "double", "sampler_t", "event_t", "image",
}

var kindTypes = [...]ir.Kind{
	ir.KindVoid, ir.KindBool, ir.KindI8, ir.KindI8, ir.KindI16, ir.KindI16, ir.KindI32, ir.KindI32,
	ir.KindI64, ir.KindI64, ir.KindF16, ir.KindF32, ir.KindF64, ir.KindI32, ir.KindI64, ir.KindImage,
}

var shapeNames = [...]string{
	"", "image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t",
	"image2d_depth_t", "image2d_array_depth_t", "image3d_t",
}

var accessNames = [...]string{"", "read_only", "write_only", "read_write"}

var spaceNames = [...]string{
	ir.Private: "private", ir.Global: "global", ir.Constant: "constant", ir.Local: "local", ir.Generic: "generic",
}

// The values of OpenCL C's memory_order, as built-ins take them.
const (
	MemoryOrderRelaxed = 0
	MemoryOrderAcquire = 2
	MemoryOrderRelease = 3
	MemoryOrderAcqRel  = 4
	MemoryOrderSeqCst  = 5
)

// The values of memory_scope.
const (
	MemoryScopeWorkItem = iota
	MemoryScopeWorkGroup
	MemoryScopeDevice
	MemoryScopeAllDevices
	MemoryScopeSubGroup
)

// The bits of cl_mem_fence_flags.
const (
	LocalMemFence = 1 << iota
	GlobalMemFence
	ImageMemFence
)

func (k Kind) String() string { return kindNames[k] }

func (k Kind) isInt() bool    { return k >= Char && k <= ULong }
func (k Kind) isFloat() bool  { return k >= Half && k <= Double }
func (k Kind) isSigned() bool { return k.isInt() && (k-Char)%2 == 0 }
func (k Kind) ir() ir.Type    { return ir.Type{Kind: kindTypes[k], Lanes: 1} }
func (k Kind) bits() int      { return k.ir().Bits() }

// signed returns the signed integer of a number's size.
func (k Kind) signed() Kind {
	if k.isFloat() {
		return Short + 2*(k-Half)
	}
	return Char + (k-Char)&^1
}

func (k Kind) unsigned() Kind { return k.signed() + 1 }

// Type is the type of a built-in's parameter or result. Types compare with ==.
type Type struct {
	Kind Kind
	// Lanes is 1 for everything but a vector.
	Lanes uint8
	// Pointer makes the type a pointer into Space, to what the other fields describe.
	Pointer                 bool
	Space                   ir.Space
	Const, Volatile, Atomic bool
	// Shape and Access apply to an Image.
	Shape  target.ImageShape
	Access target.Access
}

// Scalar returns the type of one value of a kind.
func Scalar(k Kind) Type { return Type{Kind: k, Lanes: 1} }

// Vector returns the type with n lanes of a kind.
func Vector(k Kind, n int) Type { return Type{Kind: k, Lanes: uint8(n)} }

// PointerIn returns the type of pointers to t in a space.
func (t Type) PointerIn(space ir.Space) Type {
	t.Pointer, t.Space = true, space
	return t
}

// IR returns the type of the values that a call passes. A Bool is an ir.Bool.
func (t Type) IR() ir.Type {
	if t.Pointer {
		return ir.Pointer(t.Space)
	}
	return t.pointee()
}

// pointee returns the type's values, or those that it points to.
func (t Type) pointee() ir.Type { return t.Kind.ir().Vector(int(t.Lanes)) }

// unqualified drops what does not tell overloads apart.
func (t Type) unqualified() Type {
	t.Const, t.Volatile, t.Atomic = false, false, false
	return t
}

// baseName is the type's name without qualifiers and pointer.
func (t Type) baseName() string {
	switch {
	case t.Kind == Image:
		return shapeNames[t.Shape]
	case t.Lanes > 1:
		return t.Kind.String() + strconv.Itoa(int(t.Lanes))
	}
	return t.Kind.String()
}

// String spells the type in OpenCL C.
func (t Type) String() string {
	name := t.baseName()
	if t.Kind == Image {
		return accessNames[t.Access] + " " + name
	}
	if !t.Pointer {
		return name
	}
	if t.Atomic {
		name = "atomic_" + name
	}
	if t.Volatile {
		name = "volatile " + name
	}
	if t.Const {
		name = "const " + name
	}
	return spaceNames[t.Space] + " " + name + " *"
}

// ParseType returns the type that one word names, such as "uint4" or "image2d_t".
func ParseType(name string) (Type, bool) {
	if shape := slices.Index(shapeNames[:], name); shape > 0 {
		return Type{Kind: Image, Lanes: 1, Shape: target.ImageShape(shape)}, true
	}
	name, lanes := cutLanes(name)
	kind := slices.Index(kindNames[:Image], name)
	return Vector(Kind(kind), lanes), kind >= 0 && (lanes == 1 || Kind(kind) >= Char && Kind(kind) <= Double)
}

// cutLanes splits "float4" into "float" and 4.
func cutLanes(name string) (string, int) {
	stem := strings.TrimRight(name, "0123456789")
	switch digits := name[len(stem):]; digits {
	case "2", "3", "4", "8":
		return stem, int(digits[0] - '0')
	case "16":
		return stem, 16
	}
	return name, 1
}
