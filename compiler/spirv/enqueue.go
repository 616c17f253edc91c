package spirv

import (
	"encoding/binary"
	"hash/fnv"
	"slices"

	"gocl/compiler/builtins"
	"gocl/compiler/enqueue"
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// isBlock reports whether a function starts as one that OpEnqueueKernel invokes. LLVM makes
// an entry point of each, but no application could give it that generic pointer.
func (f *function) isBlock() bool {
	return len(f.params) > 0 && f.params[0].typ.ir == ir.Pointer(ir.Generic)
}

// digest tells the module from the others that it may be linked with.
func (m *Module) digest() uint64 {
	hash := fnv.New64a()
	for _, in := range slices.Concat(m.globals, slices.Concat(m.functions...)) {
		_ = binary.Write(hash, binary.LittleEndian, in.words) // a hash takes all
	}
	return hash.Sum64()
}

// blockKernel takes the operands Invoke, Param, Param Size and Param Align, and returns the id of a kernel that runs the block.
func (b *body) blockKernel(in instruction) argument {
	const maxCaptured = 1 << 20
	invoke, size, align := b.want(in.word(0)), b.integer(in.word(2)), max(checkedAlignment(uint32(b.integer(in.word(3)))), 8)
	isLocal := func(p parameter) bool { return p.typ.ir == ir.Pointer(ir.Local) }
	if !invoke.isBlock() || invoke.result.op != spv.OpTypeVoid || size > maxCaptured ||
		slices.ContainsFunc(invoke.params[1:], func(p parameter) bool { return !isLocal(p) }) {
		refuse("%v needs a function of a generic pointer and local ones, and at most %d bytes for it", in.op, maxCaptured)
	}
	if invoke.blockID != 0 {
		return unsigned(b.Const(ir.I64, invoke.blockID))
	}
	if b.unitID == 0 {
		b.unitID = b.digest()
	}
	invoke.blockID = b.unitID + uint64(in.word(0))
	captured := ir.ArrayOf(ir.LayoutOf(ir.I64), target.AlignUp(max(int64(size), 1), align)/8)
	captured.Align = align
	k := enqueue.BlockKernel(invoke.blockID, "spirv", int(captured.Size), int(align), len(invoke.params)-1)
	k.UniformGroups = b.options.UniformGroups
	types := append([]ir.Type{ir.Pointer(ir.Private)}, slices.Repeat([]ir.Type{ir.Pointer(ir.Local)}, len(k.Args)-1)...)
	kernel := ir.NewFunction(k.Name, ir.Void, types...)
	kernel.Linkage, kernel.Kernel, kernel.Pointees = ir.Weak, k, make([]*ir.Layout, len(types))
	kernel.Pointees[0] = captured
	entry := ir.At(kernel.NewBlock())
	entry.Call(invoke.ir, append([]*ir.Value{entry.Convert(ir.OpSpaceCast, ir.Pointer(ir.Generic), kernel.Params[0])}, kernel.Params[1:]...)...)
	entry.Return(nil)
	b.out.Functions = append(b.out.Functions, kernel)
	return unsigned(b.Const(ir.I64, invoke.blockID))
}

// ndRange translates OpBuildNDRange, whose operands are the global size, the local size and the offset.
func (b *body) ndRange(o operation) []*ir.Value {
	dimensions := len(b.operand(o.word(0)).leaves)
	leaves := []*ir.Value{b.Int(ir.I32, int64(dimensions))}
	for _, operand := range [...]int{2, 0, 1} {
		sizes := b.operand(o.word(operand)).leaves
		for i := range 3 {
			size := b.Int(ir.I64, 0)
			if i < len(sizes) {
				size = b.Resize(ir.OpZExt, ir.I64, sizes[i])
			}
			leaves = append(leaves, size)
		}
	}
	if !slices.EqualFunc(leaves, b.filled(o.typ, b.Undef), func(x, y *ir.Value) bool { return x.Type == y.Type }) {
		refuse("%v needs the structure of OpenCL's ndrange_t", o.op)
	}
	return leaves
}

// rangeAddress takes an ndrange_t or, as LLVM writes it, a pointer to one.
func (b *body) rangeAddress(name id) argument {
	v := b.operand(name)
	if v.typ.op == spv.OpTypePointer {
		return b.generic(v.leaves[0])
	}
	if v.typ.sized().Size != 8*enqueue.RangeWords {
		refuse("%%%d is no ndrange_t", name)
	}
	address := b.NewPrivate("range", v.typ.layout)
	b.store(address, v.typ, v, access{align: v.typ.layout.Align})
	return b.generic(address)
}

// localSizes takes integers or, as LLVM writes them, pointers to those.
func (b *body) localSizes(names []id) argument {
	list := b.NewPrivate("sizes", ir.ArrayOf(ir.LayoutOf(ir.I64), int64(len(names)+1)))
	for i, name := range names {
		size := b.leaf(name)
		if t := b.operand(name).typ; t.op == spv.OpTypePointer {
			size = b.Load(bitsOf(t.pointee().ir), size, t.pointee().sized().Align)
		}
		b.Store(b.Offset(list, 8*int64(i)), b.Resize(ir.OpZExt, ir.I64, size), 8)
	}
	return b.generic(list)
}

// enqueue translates the instructions of device-side enqueue but OpBuildNDRange. It returns nil for any other.
func (b *body) enqueue(in instruction) *ir.Value {
	pointer := func(i int) argument { return b.generic(b.leaf(in.word(i))) }
	// A module has no option -g, so it gets the codes that say what is wrong.
	detailed := func() argument { return argument{b.Const(ir.Bool, 1), builtins.Scalar(builtins.Bool)} }
	switch in.op {
	case spv.OpEnqueueKernel:
		block, locals, size := b.blockKernel(in.from(6)), in.from(10).words, b.integer(in.word(8))
		if len(locals) != len(b.functions[in.word(6)].params)-1 {
			refuse("%v needs a size for each of the block's local pointers", in.op)
		}
		align := min(max(b.integer(in.word(9)), 1), size&-size)
		return b.builtin("__gocl_enqueue_kernel", b.size(in.word(0)), b.rangeAddress(in.word(2)), b.word(in.word(3)), pointer(4), pointer(5),
			block, pointer(7), b.word(in.word(8)), unsigned(b.Const(ir.I32, align)), unsigned(b.Int(ir.I32, int64(len(locals)))), b.localSizes(locals), detailed())
	case spv.OpEnqueueMarker:
		return b.builtin("__gocl_enqueue_marker", b.size(in.word(0)), b.word(in.word(1)), pointer(2), pointer(3), detailed())
	case spv.OpGetKernelWorkGroupSize:
		return b.builtin("__gocl_block_group_size", b.blockKernel(in))
	case spv.OpGetKernelPreferredWorkGroupSizeMultiple:
		return b.builtin("__gocl_block_preferred_multiple", b.blockKernel(in))
	case spv.OpGetKernelNDrangeMaxSubGroupSize:
		return b.builtin("__gocl_block_sub_group_size", b.blockKernel(in.from(1)))
	case spv.OpGetKernelNDrangeSubGroupCount:
		return b.builtin("__gocl_block_sub_group_count", b.blockKernel(in.from(1)), b.rangeAddress(in.word(0)))
	case spv.OpGetDefaultQueue:
		return b.builtin("__gocl_default_queue")
	case spv.OpCreateUserEvent:
		return b.builtin("__gocl_create_user_event")
	case spv.OpRetainEvent, spv.OpReleaseEvent:
		return b.Undef(ir.Void)
	case spv.OpSetUserEventStatus:
		return b.builtin("__gocl_set_user_event_status", b.size(in.word(0)), signed(b.word(in.word(1)).value))
	case spv.OpCaptureEventProfilingInfo:
		return b.builtin("__gocl_capture_event_times", b.size(in.word(0)), b.globalPointer(in.word(2)))
	}
	return nil
}
