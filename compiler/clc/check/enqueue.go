package check

import (
	"slices"

	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/enqueue"
	"gocl/compiler/ir"
)

func enqueueFunction(name string) (intrinsicCheck, int) {
	void, event := types.Scalar(types.Void), func(c intrinsicCall) *tree.Expr { return c.handle(0, types.DeviceEvent) }
	switch name {
	case "enqueue_kernel":
		return intrinsicCall.enqueueKernel, anyArity
	case "enqueue_marker":
		return func(c intrinsicCall) *tree.Expr {
			args := slices.Concat([]*tree.Expr{c.handle(0, types.Queue)}, c.events(1), []*tree.Expr{c.truth(c.Debug)})
			return c.library(name, types.Scalar(types.Int), args...)
		}, 4
	case "get_default_queue":
		return func(c intrinsicCall) *tree.Expr { return c.library("default_queue", types.Handle(types.Queue)) }, 0
	case "ndrange_1D", "ndrange_2D", "ndrange_3D":
		return intrinsicCall.ndRange, anyArity
	case "get_kernel_work_group_size", "get_kernel_preferred_work_group_size_multiple":
		return intrinsicCall.blockQuery, 1
	case "get_kernel_sub_group_count_for_ndrange", "get_kernel_max_sub_group_size_for_ndrange":
		return intrinsicCall.blockQuery, 2
	case "create_user_event":
		return func(c intrinsicCall) *tree.Expr { return c.library(name, types.Handle(types.DeviceEvent)) }, 0
	case "retain_event", "release_event": // an event is a number that is never used again
		return func(c intrinsicCall) *tree.Expr { return c.convert(event(c), void) }, 1
	case "is_valid_event":
		return func(c intrinsicCall) *tree.Expr { return c.library("is_valid", types.Scalar(types.Bool), event(c)) }, 1
	case "set_user_event_status":
		return func(c intrinsicCall) *tree.Expr { return c.library(name, void, event(c), c.argument(1, types.Int)) }, 2
	case "capture_event_profiling_info":
		return func(c intrinsicCall) *tree.Expr {
			subject, what, times := event(c), c.argument(1, types.Int), c.assignable(c.value(c.args[2]), types.PointerTo(void.In(ir.Global)))
			return c.sequence(what, c.library("capture_event_times", void, subject, times))
		}, 3
	}
	return nil, 0
}

// events checks a number of events, their list and the place for a new one, from an argument on.
func (c intrinsicCall) events(first int) []*tree.Expr {
	t := types.Handle(types.DeviceEvent)
	return []*tree.Expr{c.argument(first, types.UInt), c.pointerTo(first+1, t, true), c.pointerTo(first+2, t, false)}
}

// temporary returns a place in private memory that has been given some values.
func (c intrinsicCall) temporary(t types.Type, stores []tree.Store) *tree.Expr {
	if c.function.Function == nil {
		c.fail(c.pos, "'%s' is allowed only in a function", c.name)
	}
	v := c.newVariable("", t.In(ir.Private), c.pos)
	v.Init, v.Varies = stores, true
	x := c.variable(v, c.pos)
	x.Op = tree.Literal
	return x
}

func (c intrinsicCall) addressOfTemporary(t types.Type, stores []tree.Store) *tree.Expr {
	x := c.temporary(t, stores)
	return c.addressOf(x, x.Type)
}

func (c intrinsicCall) addressOfRange(i int) *tree.Expr {
	t := types.NDRange()
	return c.addressOfTemporary(t, []tree.Store{{Value: c.assignable(c.value(c.args[i]), t), Size: t.Size()}})
}

// ndRange takes the global size, the global and the local size, or the offset and both sizes.
func (c intrinsicCall) ndRange() *tree.Expr {
	if len(c.args) < 1 || len(c.args) > 3 {
		c.fail(c.pos, "'%s' takes from 1 to 3 arguments, not %d", c.name, len(c.args))
	}
	t, size, dimensions := types.NDRange(), types.Scalar(types.ULong), int64(c.name[len("ndrange_")]-'0')
	fields := t.Record.Fields[2:]
	if len(c.args) == 3 {
		fields = t.Record.Fields[1:]
	}
	stores := []tree.Store{{Size: t.Size()}, {Value: c.as(types.UInt, c.int(dimensions)), Size: 4}}
	for i := range c.args {
		var value *tree.Expr
		if dimensions == 1 {
			value = c.argument(i, types.ULong)
		} else {
			array := c.pointer(i)
			if !types.Same(array.Type.Elem, size) {
				c.fail(array.Pos, "'%s' needs an array of size_t, not '%v'", c.name, array.Type)
			}
			value = c.dereference(c.convert(array, types.PointerTo(types.ArrayOf(size.In(array.Type.Elem.Space), dimensions))), c.pos)
		}
		stores = append(stores, tree.Store{Offset: fields[i].Offset, Value: value, Size: value.Type.Size()})
	}
	return c.read(c.temporary(t, stores))
}

// blockKernel runs a block as a kernel.
type blockKernel struct {
	id uint64
	// captured is a structure of the captured values.
	captured types.Type
}

func (c intrinsicCall) kernelOf(x *tree.Expr) (*closure, *blockKernel) {
	block := c.closureOf(x)
	if block.kernel != nil {
		return block, block.kernel
	}
	locals := x.Type.Elem.Params
	isLocal := func(t types.Type) bool { return t.Kind == types.Pointer && t.Elem.Space == ir.Local }
	if slices.ContainsFunc(locals, func(t types.Type) bool { return !isLocal(t) }) {
		c.fail(x.Pos, "a block that runs as a kernel can take only pointers to local memory")
	}
	record, align := types.NewRecord("", false), int64(8)
	for _, v := range block.copies {
		if v.Type.Kind == types.Image {
			c.fail(x.Pos, "a block that runs as a kernel cannot capture an image")
		}
		record.AddField(&token.Name{}, v.Type.Plain(), v.Type.Plain().Align())
		align = max(align, v.Type.Plain().Align())
	}
	if record.Size() == 0 {
		record.AddField(&token.Name{}, types.Scalar(types.Char), 1)
	}
	record.Complete(align)
	block.kernel = &blockKernel{c.UnitID() + uint64(len(c.Unit.Functions)), record}

	f := &tree.Function{Pos: x.Pos, Linkage: ir.Weak, Type: types.FunctionOf(types.Scalar(types.Void), append([]types.Type{record}, locals...))}
	f.Kernel = enqueue.BlockKernel(block.kernel.id, block.owner, int(record.Size()), int(align), len(locals))
	f.Name, f.Kernel.UniformGroups = f.Kernel.Name, c.UniformGroups
	call := c.node(tree.Call, block.invoke.Type.Elem, x.Pos, nil, nil)
	for slot, t := range f.Type.Params {
		f.Params, f.Slots = append(f.Params, &tree.Variable{Pos: x.Pos, Type: t.Plain().In(ir.Private), Align: t.Align(), Slot: slot}), slot+1
		call.Args = append(call.Args, c.variable(f.Params[slot], x.Pos))
	}
	for _, field := range record.Record.Fields[:len(block.copies)] {
		member := c.part(tree.Member, call.Args[0], field.Type, x.Pos)
		member.Bits, call.Args = uint64(field.Offset), append(call.Args, member)
	}
	call.Func, call.Args = block.invoke, call.Args[1:]
	f.Body = &tree.Stmt{Kind: tree.Evaluate, Pos: x.Pos, X: call}
	c.Unit.Functions = append(c.Unit.Functions, f)
	return block, block.kernel
}

func (c intrinsicCall) idOf(k *blockKernel) *tree.Expr {
	return c.constant(types.Scalar(types.ULong), k.id, c.pos)
}

// enqueueKernel takes a queue, flags, a range, perhaps the three of events, a block, and the sizes of its local memory.
func (c intrinsicCall) enqueueKernel() *tree.Expr {
	if len(c.args) < 4 {
		c.fail(c.pos, "'%s' takes at least 4 arguments, not %d", c.name, len(c.args))
	}
	null := func() *tree.Expr { return c.int(0) }
	queue, flags, ndRange := c.handle(0, types.Queue), c.argument(1, types.Int), c.addressOfRange(2)
	events, x, next := []*tree.Expr{null(), null(), null()}, c.value(c.args[3]), 4
	if x.Type.Kind != types.Block && len(c.args) >= 7 {
		t := types.Handle(types.DeviceEvent)
		events = []*tree.Expr{c.assignable(x, types.Scalar(types.UInt)), c.pointerTo(4, t, true), c.pointerTo(5, t, false)}
		x, next = c.value(c.args[6]), 7
	}
	block, kernel := c.kernelOf(x)
	locals := len(x.Type.Elem.Params)
	if len(c.args)-next != locals {
		c.fail(c.pos, "the block needs %d size(s) of local memory, not %d", locals, len(c.args)-next)
	}
	captured, sizes := []tree.Store{}, []tree.Store{}
	for i, value := range c.capturedValues(block, c.pos) {
		captured = append(captured, tree.Store{Offset: kernel.captured.Record.Fields[i].Offset, Value: value, Size: value.Type.Size()})
	}
	for i := range locals {
		sizes = append(sizes, tree.Store{Offset: 8 * int64(i), Value: c.argument(next+i, types.ULong), Size: 8})
	}
	return c.sequence(flags, c.library(c.name, types.Scalar(types.Int), queue, ndRange, events[0], events[1], events[2],
		c.sequence(x, c.idOf(kernel)), c.addressOfTemporary(kernel.captured, captured), c.int(kernel.captured.Size()), c.int(kernel.captured.Align()),
		c.int(int64(locals)), c.addressOfTemporary(types.ArrayOf(types.Scalar(types.ULong), int64(locals+1)), sizes), c.truth(c.Debug)))
}

func (c intrinsicCall) blockQuery() *tree.Expr {
	_, kernel := c.kernelOf(c.value(c.args[len(c.args)-1]))
	id, count := c.idOf(kernel), types.Scalar(types.UInt)
	switch c.name {
	case "get_kernel_work_group_size":
		return c.library("block_group_size", count, id)
	case "get_kernel_preferred_work_group_size_multiple":
		return c.library("block_preferred_multiple", count, id)
	case "get_kernel_sub_group_count_for_ndrange":
		return c.library("block_sub_group_count", count, id, c.addressOfRange(0))
	}
	return c.sequence(c.addressOfRange(0), c.library("block_sub_group_size", count, id))
}
