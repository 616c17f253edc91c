package spirv

import (
	"slices"
	"unsafe"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// kernelOperation writes what concerns arguments, work-items and groups.
func (e *emitter) kernelOperation(v *ir.Value) id {
	switch v.Op {
	case ir.OpArgument:
		return e.argument(v)
	case ir.OpLocalArgument:
		return e.localArgument(v)
	case ir.OpLocalID:
		return e.localID(v.Index)
	case ir.OpLaunchGroup:
		return e.coordinate(spv.BuiltInWorkgroupId, v.Index)
	case ir.OpSubGroupLane:
		return e.input(spv.BuiltInSubgroupLocalInvocationId, ir.I32)
	case ir.OpBarrier:
		semantics := e.semantics(ir.OrderSeqCst)
		if v.Space == ir.Local { // which spares the hardware a fence on its caches
			semantics = e.word(spv.MemorySemanticsWorkgroupMemory | spv.MemorySemanticsSequentiallyConsistent)
		}
		e.code.add(spv.OpControlBarrier, e.scope(ir.ScopeWorkGroup), e.scope(max(v.Scope, ir.ScopeWorkGroup)), semantics)
	case ir.OpSubGroupBarrier:
		e.code.add(spv.OpControlBarrier, e.scope(ir.ScopeSubGroup), e.scope(max(v.Scope, ir.ScopeSubGroup)), e.semantics(ir.OrderSeqCst))
	case ir.OpShuffle:
		word := e.valueType(ir.I32)
		lane := e.emit(spv.OpBitwiseAnd, word, e.operand(v.Args[1]), e.word(uint32(e.subGroupSize-1)))
		return e.exchange(spv.CapabilityGroupNonUniformShuffle, spv.OpGroupNonUniformShuffle, v.Type, e.operand(v.Args[0]), lane)
	case ir.OpClock: // older releases of Intel's compiler lack OpReadClockKHR
		return e.emit(spv.OpFunctionCall, e.typeOf(v), e.importFunction(spv.IntelCycleCounter, e.typeOf(v), nil))
	case ir.OpBallot:
		words := e.exchange(spv.CapabilityGroupNonUniformBallot, spv.OpGroupNonUniformBallot, ir.I32.Vector(4), e.operand(v.Args[0]))
		return e.emit(spv.OpUConvert, e.typeOf(v), e.emit(spv.OpCompositeExtract, e.valueType(ir.I32), words, 0))
	default:
		e.fail("%v has no SPIR-V", v.Op)
	}
	return 0
}

func (e *emitter) exchange(capability uint32, op spv.Op, t ir.Type, operands ...id) id {
	e.minorVersion = 3
	e.require(spv.CapabilityGroupNonUniform, capability)
	return e.emit(op, e.valueType(t), append([]id{e.scope(ir.ScopeSubGroup)}, operands...)...)
}

// input loads a built-in variable.
func (e *emitter) input(builtin uint32, t ir.Type) id {
	if e.inputs[builtin] == 0 {
		pointer, variable := e.declare(spv.OpTypePointer, spv.StorageClassInput, e.valueType(t)), e.newID()
		e.globals.add(spv.OpVariable, pointer, variable, spv.StorageClassInput)
		e.decorate(variable, spv.DecorationBuiltIn, builtin)
		e.decorate(variable, spv.DecorationConstant)
		e.inputs[builtin], e.interfaces = variable, append(e.interfaces, variable)
	}
	return e.emit(spv.OpLoad, e.valueType(t), e.inputs[builtin])
}

func (e *emitter) coordinate(builtin uint32, dimension int32) id {
	wide := e.emit(spv.OpCompositeExtract, e.valueType(ir.I64), e.input(builtin, ir.I64.Vector(3)), uint32(dimension))
	return e.emit(spv.OpUConvert, e.valueType(ir.I32), wide)
}

// localID numbers the work-items itself in a kernel that uses sub-groups. Those
// are runs of linear ids in gocl, which hardware is sure to give only along one row.
func (e *emitter) localID(dimension int32) id {
	if !e.image.FlatGroups {
		return e.coordinate(spv.BuiltInLocalInvocationId, dimension)
	}
	word, rest := e.valueType(ir.I32), e.coordinate(spv.BuiltInLocalInvocationId, 0)
	for below := range dimension {
		rest = e.emit(spv.OpUDiv, word, rest, e.groupSize(below))
	}
	if size := e.image.Variant.GroupSize; dimension == 2 || size[2] == 1 && (dimension == 1 || size[1] == 1) {
		return rest
	}
	return e.emit(spv.OpUMod, word, rest, e.groupSize(dimension))
}

func (e *emitter) groupSize(dimension int32) id {
	if size := e.image.Variant.GroupSize[dimension]; size != 0 {
		return e.word(size)
	}
	offset := int64(unsafe.Offsetof(target.Implicit{}.GroupSize)) + 4*int64(dimension)
	size, _ := e.parameter(target.ValueArg, offset, 4, e.valueType(ir.I32))
	return size
}

// parameterKey lets a part of the block be a parameter once for each type that it is read as.
type parameterKey struct {
	offset int64
	typ    id
}

func (e *emitter) parameter(kind target.ArgKind, offset int64, size int, t id) (parameter id, isNew bool) {
	key := parameterKey{offset, t}
	if known := e.parameters[key]; known != 0 {
		return known, false
	}
	parameter = e.newID()
	e.parameters[key], e.parameterTypes = parameter, append(e.parameterTypes, t)
	e.signature.add(spv.OpFunctionParameter, t, parameter)
	e.image.Parameters = append(e.image.Parameters, target.Parameter{Kind: kind, Offset: int(offset), Size: size})
	return parameter, true
}

func (e *emitter) pointerParameter(v *ir.Value, kind target.ArgKind, t id) id {
	parameter, isNew := e.parameter(kind, v.Offset, v.Type.Size(), t)
	if isNew && v.Has(ir.NoAlias) {
		e.decorate(parameter, spv.DecorationFuncParamAttr, spv.FunctionParameterAttributeNoAlias)
	}
	return parameter
}

// localArgument takes a pointer to the widest type, since the driver packs local
// arguments as tightly as the types that they point to allow.
func (e *emitter) localArgument(v *ir.Value) id {
	widest := e.pointerType(ir.Local, e.valueType(ir.I64.Vector(target.LocalAlign/8)))
	return e.emit(spv.OpBitcast, e.typeOf(v), e.pointerParameter(v, target.LocalArg, widest))
}

// argument passes as pointers only those that the runtime made, since the driver
// checks them. The others lie within structures, and may be anything.
func (e *emitter) argument(v *ir.Value) id {
	if v.Type.Size() < 4 {
		return e.narrowArgument(v)
	}
	if !v.Type.IsPointer() {
		parameter, _ := e.parameter(target.ValueArg, v.Offset, v.Type.Size(), e.typeOf(v))
		return parameter
	}
	if v.Offset < target.ImplicitSize || slices.ContainsFunc(e.f.Kernel.Args, func(a target.Arg) bool {
		return a.Offset == int(v.Offset) && a.Kind != target.ValueArg
	}) {
		return e.pointerParameter(v, target.GlobalArg, e.typeOf(v))
	}
	address, _ := e.parameter(target.ValueArg, v.Offset, v.Type.Size(), e.valueType(ir.I64))
	return e.emit(spv.OpConvertUToPtr, e.typeOf(v), address)
}

// narrowArgument shares a word with its neighbours, since Intel's hardware gives
// each parameter at least that, and has little room for them.
func (e *emitter) narrowArgument(v *ir.Value) id {
	start := v.Offset &^ 3
	if v.Offset+int64(v.Type.Size()) > start+4 { // in a packed structure
		start = v.Offset
	}
	word, narrow := e.valueType(ir.I32), ir.Int(v.Type.Bits())
	parameter, _ := e.parameter(target.ValueArg, start, 4, word)
	shifted := e.emit(spv.OpShiftRightLogical, word, parameter, e.word(uint32(8*(v.Offset-start))))
	return e.bitcast(v.Type, narrow, e.emit(spv.OpUConvert, e.valueType(narrow), shifted))
}
