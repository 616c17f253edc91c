package amdgpu

import (
	"fmt"

	"gocl/compiler/gpu"
	"gocl/compiler/ir"
)

const (
	argumentsName  = "%arguments"
	argumentsAlign = 8
	dynamicName    = "@dynamic"
)

// Zero is a real Local or Private address, and none has this bit. As an integer,
// and in memory, such a pointer has the bit flipped, so that null is zero there.
const shortNull = 1 << 30

func (e *emitter) pointerConstant(t ir.Type, bits uint64) string {
	if gpu.IsShortPointer(t) {
		bits ^= e.nullBit
	}
	return fmt.Sprintf("inttoptr (i64 %d to %s)", int64(bits), e.typeName(t))
}

func (e *emitter) toInteger(t ir.Type, pointer string) string {
	integer := e.define("ptrtoint %s %s to i64", e.typeName(t), pointer)
	if gpu.IsShortPointer(t) {
		return e.define("xor i64 %s, %d", integer, e.nullBit)
	}
	return integer
}

func (e *emitter) toPointer(t ir.Type, integer string) string {
	if gpu.IsShortPointer(t) {
		integer = e.define("xor i64 %s, %d", integer, e.nullBit)
	}
	return e.define("inttoptr i64 %s to %s", integer, e.typeName(t))
}

func (e *emitter) castSpace(x *ir.Value, to ir.Type) string {
	cast := e.name(x)
	if e.typeName(x.Type) != e.typeName(to) {
		cast = e.define("addrspacecast %s to %s", e.typed(x), e.typeName(to))
	}
	if gpu.NamesObject(x) || !gpu.IsShortPointer(x.Type) && !gpu.IsShortPointer(to) {
		return cast
	}
	isNull := e.define("icmp eq %s, %s", e.typed(x), e.pointerConstant(x.Type, 0))
	return e.choose(isNull, to, e.pointerConstant(to, 0), cast)
}

// stored returns the type that stands in memory for a scalar.
func (e *emitter) stored(t ir.Type) string {
	if gpu.IsShortPointer(t) {
		return "i64"
	}
	return e.typeName(t)
}

func (e *emitter) storedVector(t ir.Type) string {
	if t.IsVector() {
		return fmt.Sprintf("<%d x %s>", t.Lanes, e.stored(t))
	}
	return e.stored(t)
}

func (e *emitter) toStored(t ir.Type, name string) string {
	if gpu.IsShortPointer(t) {
		return e.toInteger(t, name)
	}
	return name
}

func (e *emitter) fromStored(t ir.Type, name string) string {
	if gpu.IsShortPointer(t) {
		return e.toPointer(t, name)
	}
	return name
}

// lane returns one lane of a vector, or a scalar.
func (e *emitter) lane(v *ir.Value, i int) string {
	switch {
	case v.Op == ir.OpBuild:
		return e.name(v.Args[i])
	case v.Op == ir.OpLoad && v.Type.IsVector():
		return e.fromStored(v.Type, e.define("extractelement %s %s, i32 %d", e.storedVector(v.Type), e.name(v), i))
	case v.Op == ir.OpCall && v.Type.IsVector():
		return e.define("extractvalue %s %s, %d", e.resultType(v.Type), e.name(v), i)
	}
	return e.name(v)
}

func volatility(v *ir.Value) string {
	if v.Has(ir.Volatile) {
		return "volatile "
	}
	return ""
}

func (e *emitter) load(v *ir.Value) string {
	var invariant string
	space := v.Args[0].Type.Space
	if !v.Has(ir.Volatile) && (space == ir.Constant || space == ir.Global && v.Has(ir.Invariant)) {
		invariant = ", !invariant.load !{}"
	}
	name := e.define("load %s%s, %s, align %d%s", volatility(v), e.storedVector(v.Type), e.typed(v.Args[0]), v.Align, invariant)
	if space == ir.Private {
		name = e.define("freeze %s %s", e.storedVector(v.Type), name) // it may never have been written
	}
	if v.Type.IsVector() {
		return name
	}
	return e.fromStored(v.Type, name)
}

func (e *emitter) store(v *ir.Value) {
	t, data := v.Args[1].Type, "undef"
	for i := range int(t.Lanes) {
		lane := e.toStored(t, e.lane(v.Args[1], i))
		if t.IsVector() {
			lane = e.define("insertelement %s %s, %s %s, i32 %d", e.storedVector(t), data, e.stored(t), lane, i)
		}
		data = lane
	}
	e.emit("store %s%s %s, %s, align %d", volatility(v), e.storedVector(t), data, e.typed(v.Args[0]), v.Align)
}

func (e *emitter) memory(v *ir.Value) string {
	switch v.Op {
	case ir.OpAddress:
		return e.address(v)
	case ir.OpInSpace:
		return e.inSpace(v.Args[0], v.Space)
	case ir.OpStore:
		e.store(v)
	case ir.OpAtomic:
		return e.atomic(v)
	case ir.OpFence:
		e.fence(v.Order, v.Scope)
	case ir.OpArgument:
		return e.argument(v.Type, v.Offset)
	case ir.OpLocalArgument:
		return e.define("getelementptr i8, ptr addrspace(3) %s, i32 %s", dynamicName, e.argument(ir.I32, v.Offset))
	default:
		return e.unsupported(v)
	}
	return ""
}

func (e *emitter) address(v *ir.Value) string {
	pointer := e.name(v.Args[0])
	if len(v.Args) > 1 {
		bytes := e.define("mul %s, %d", e.typed(v.Args[1]), v.Scale)
		pointer = e.define("getelementptr i8, %s %s, i64 %s", e.typeName(v.Type), pointer, bytes)
	}
	if v.Offset == 0 {
		return pointer
	}
	return e.define("getelementptr i8, %s %s, i64 %d", e.typeName(v.Type), pointer, v.Offset)
}

func (e *emitter) inSpace(pointer *ir.Value, space ir.Space) string {
	is := func(s ir.Space) string { return e.define("call i1 @gocl.is_%v(ptr %s)", s, e.name(pointer)) }
	if space == ir.Local || space == ir.Private {
		return is(space)
	}
	return e.define("xor i1 %s, true", e.define("or i1 %s, %s", is(ir.Local), is(ir.Private)))
}

func (e *emitter) argument(t ir.Type, offset int64) string {
	at, aligned := e.define("getelementptr i8, ptr addrspace(4) %s, i64 %d", argumentsName, offset), offset|argumentsAlign
	return e.fromStored(t, e.define("load %s, ptr addrspace(4) %s, align %d", e.stored(t), at, aligned&-aligned))
}
