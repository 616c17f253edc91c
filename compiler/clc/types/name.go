package types

import (
	"cmp"
	"strconv"
	"strings"

	"gocl/compiler/builtins"
	"gocl/target"
)

// String spells the type for a diagnostic, without its outermost address space.
func (t Type) String() string {
	var prefix string
	if t.Const {
		prefix = "const "
	}
	if t.Volatile {
		prefix += "volatile "
	}
	switch t.Kind {
	case Atomic:
		return prefix + "atomic_" + t.Elem.String()
	case Pointer:
		space := t.Elem.Space.String()
		if t.Elem.Kind == Pointer {
			return t.Elem.String() + space + " *" + prefix
		}
		return space + " " + t.Elem.String() + " *" + prefix
	case Array:
		return prefix + t.Innermost().String() + t.dimensions()
	case Record:
		keyword := "struct "
		if t.Record.IsUnion {
			keyword = "union "
		}
		return prefix + keyword + cmp.Or(t.Record.Tag, "(anonymous)")
	case Function:
		return t.Elem.String() + " (" + List(t.Params) + ")"
	case Block:
		return t.Elem.Elem.String() + " (^)(" + List(t.Elem.Params) + ")"
	case Pipe:
		if t.Access == target.WriteOnly {
			return "write_only pipe " + t.Elem.String()
		}
		return "read_only pipe " + t.Elem.String()
	case ReserveID, Queue, DeviceEvent:
		return prefix + handleNames[t.Kind]
	}
	return prefix + t.Builtin().String()
}

func (t Type) dimensions() string {
	var text strings.Builder
	for ; t.Kind == Array; t = t.Elem {
		text.WriteByte('[')
		if t.Length != Unsized {
			text.WriteString(strconv.FormatInt(t.Length, 10))
		}
		text.WriteByte(']')
	}
	return text.String()
}

// List spells types with commas between them.
func List(list []Type) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = t.Plain().String()
	}
	return strings.Join(names, ", ")
}

// Named returns the type that a name has in every program of a version. An
// image has no access qualifier yet.
func Named(name string, version int) (t Type, ok bool) {
	switch name {
	case "size_t", "uintptr_t":
		return Type{Core: Scalar(ULong).Core, IsSize: true}, true
	case "ptrdiff_t", "intptr_t":
		return Type{Core: Scalar(Long).Core, IsSize: true}, true
	case "cl_mem_fence_flags":
		return Scalar(UInt), true
	case "memory_order":
		return Scalar(Int), version >= 200
	case "memory_scope":
		return Scalar(Int), true
	case "atomic_flag":
		return AtomicOf(Scalar(Int)), version >= 200
	}
	if t, ok = namedSince200(name); ok {
		return t, version >= 200
	}
	if held, isAtomic := strings.CutPrefix(name, "atomic_"); isAtomic {
		if t, ok = Named(held, 0); !ok || !t.IsArithmetic() || t.size < 4 || version < 200 {
			return Type{}, false
		}
		return AtomicOf(t), true
	}
	b, ok := builtins.ParseType(name)
	if !ok {
		return Type{}, false
	}
	return OfBuiltin(b), true
}

// ImageName is the keyword of an image type.
func ImageName(shape target.ImageShape) string {
	return strings.TrimSpace(ImageOf(shape, target.NoAccess).String())
}
