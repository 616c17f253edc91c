package spirv

import (
	"cmp"
	"math/bits"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// operation is an instruction that has a result; its words are the other operands.
type operation struct {
	instruction
	typ *typ
	id  id
	// base is the type that an untyped access chain names.
	base *typ
}

// execute translates an instruction inside a block.
func (b *body) execute(in instruction) {
	if b.executeStatement(in) || b.isIgnored(in) {
		return
	}
	if len(in.words) < 2 || b.types[in.words[0]] == nil {
		refuse("%v is not supported, or its result has no type", in.op)
	}
	o := b.newOperation(in.from(2), b.types[in.words[0]], in.words[1])
	result := value{typ: o.typ}
	switch {
	case in.op == spv.OpPhi:
		result.leaves = b.filled(o.typ, func(t ir.Type) *ir.Value { return b.Block.NewPhi(t) })
		b.phis = append(b.phis, in)
	case in.op == spv.OpVariable || in.op == spv.OpUntypedVariableKHR:
		result.leaves = []*ir.Value{b.private(in)}
	case in.op == spv.OpUndef || in.op == spv.OpPoisonKHR:
		result.leaves = b.constant(in)
	case in.op == spv.OpFunctionCall:
		result.leaves = b.call(o)
	case len(o.words) > 0 && b.isBuiltinPointer(o.words[0]):
		result = b.followBuiltin(o, b.lookUp(o.words[0]))
	default:
		result.leaves = b.compute(o)
	}
	b.define(o.id, result)
}

func (b *body) isBuiltinPointer(name id) bool {
	if v, known := b.values[name]; known {
		return v.builtin != nil
	}
	return b.variables[name] != nil && b.variables[name].query != ""
}

// executeStatement reports false for an instruction that has a result.
func (b *body) executeStatement(in instruction) bool {
	switch in.op {
	case spv.OpLine:
		b.Pos = b.position(in)
	case spv.OpLoopMerge:
		b.Block.Unroll = unrollHint(in.from(2))
	case spv.OpStore:
		pointer, stored := b.operand(in.word(0)), b.operand(in.word(1))
		t := pointer.typ.pointeeOr(stored.typ)
		b.store(pointer.leaves[0], t, stored, b.accessOf(in.word(0), t, in.from(2)))
	case spv.OpCopyMemory, spv.OpCopyMemorySized:
		b.copyMemory(in)
	case spv.OpAtomicStore, spv.OpAtomicFlagClear:
		b.atomic(in, ir.Void)
	case spv.OpControlBarrier, spv.OpMemoryBarrier:
		b.barrier(in)
	case spv.OpGroupWaitEvents:
		b.waitForEvents(in)
	case spv.OpImageWrite:
		b.writeImage(in)
	case spv.OpSubgroupBlockWriteINTEL, spv.OpSubgroupImageBlockWriteINTEL:
		b.blockWrite(in)
	case spv.OpCommitReadPipe, spv.OpCommitWritePipe, spv.OpGroupCommitReadPipe, spv.OpGroupCommitWritePipe:
		b.pipe(in)
	case spv.OpRetainEvent, spv.OpReleaseEvent, spv.OpSetUserEventStatus, spv.OpCaptureEventProfilingInfo:
		b.enqueue(in)
	default:
		return false
	}
	return true
}

func unrollHint(control instruction) int32 {
	switch mask := control.word(0); {
	case mask&spv.LoopControlDontUnroll != 0:
		return 1
	case mask&spv.LoopControlPartialCount != 0:
		// Each bit from DependencyLength on has an operand.
		earlier := mask & (spv.LoopControlPartialCount - spv.LoopControlDependencyLength)
		return int32(min(control.word(1+bits.OnesCount32(earlier)), 1<<10))
	case mask&spv.LoopControlUnroll != 0:
		return ir.UnrollFully
	}
	return 0
}

// compute translates the operations that a constant may use too.
func (b *body) compute(o operation) []*ir.Value {
	if b.hasOddWidths {
		return b.computeAnyWidth(o)
	}
	return b.computeInContainer(o)
}

// computeInContainer may leave any bits above a result of an odd width.
func (b *body) computeInContainer(o operation) []*ir.Value {
	switch o.op {
	case spv.OpLoad:
		return b.load(b.leaf(o.word(0)), o.typ, b.accessOf(o.word(0), o.typ, o.from(1)))
	case spv.OpCopyObject, spv.OpCopyLogical, spv.OpExpectKHR, spv.OpFreezeKHR:
		return b.operand(o.word(0)).leaves
	case spv.OpCompositeConstruct, spv.OpSampledImage:
		return b.construct(o.typ, o.instruction)
	case spv.OpImage:
		return b.extract(b.operand(o.word(0)), []uint32{0})
	case spv.OpCompositeExtract:
		return b.extract(b.operand(o.word(0)), o.from(1).words)
	case spv.OpCompositeInsert:
		return b.insert(b.operand(o.word(1)), o.from(2).words, b.operand(o.word(0)))
	case spv.OpSelect:
		return b.choose(o)
	case spv.OpIAddCarry, spv.OpISubBorrow, spv.OpUMulExtended, spv.OpSMulExtended:
		return b.extendedArithmetic(o)
	case spv.OpBuildNDRange:
		return b.ndRange(o)
	}
	for _, translate := range [...]func(*body, operation) *ir.Value{
		(*body).arithmetic, (*body).comparison, (*body).addressing, (*body).conversion, (*body).lanes,
		(*body).libraryCall, (*body).atomicResult, (*body).group, (*body).image,
		func(b *body, o operation) *ir.Value { return cmp.Or(b.pipe(o.instruction), b.enqueue(o.instruction)) },
	} {
		if result := translate(b, o); result != nil {
			return leavesOfResult(result)
		}
	}
	refuse("%v is not supported", o.op)
	return nil
}
