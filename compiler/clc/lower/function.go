package lower

import (
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// function lowers one function. Code that follows a jump goes to a block that
// nothing reaches, and is dropped at the end.
type function struct {
	*module
	b *ir.Builder
	// values holds, by slot, the values of variables that need no memory, and of Bind.
	// addresses holds those of the other variables.
	values, addresses []*ir.Value
	labels            []*ir.Block
	// result is where an aggregate is returned.
	result              place
	onBreak, onContinue *ir.Block
	// maths is Config.Maths, less what a pragma forbids.
	maths ir.Flags
	// open lists the inspected variables that are in scope, and lastLine is the furthest that code has come from.
	open     []inspected
	lastLine uint32
}

func (m *module) define(out *ir.Function, from *tree.Function) {
	f := function{
		module: m, b: ir.At(out.NewBlock()), labels: make([]*ir.Block, from.Labels), maths: m.Maths,
		values: make([]*ir.Value, from.Slots), addresses: make([]*ir.Value, from.Slots),
	}
	f.b.Pos = out.Pos
	params := out.Params
	if result := from.Type.Elem; result.Kind.IsAggregate() {
		f.result, params = place{address: params[0], align: result.Align()}, params[1:]
	}
	for i, v := range from.Params {
		f.parameter(v, params[i], i+1)
	}
	f.stmt(from.Body)
	f.closeScope(0)
	if out.Result == ir.Void {
		f.b.Return(nil)
	} else {
		f.b.Return(out.Undef(out.Result))
	}
	out.RemoveUnreachable()
}

func (f *function) parameter(v *tree.Variable, param *ir.Value, number int) {
	param.Pos = f.position(v.Pos)
	if f.b.Kernel != nil && v.Type.Restrict {
		param.Flags |= ir.NoAlias
	}
	switch inspected := f.inspect(v, number); {
	case inspected && v.Type.Kind.IsAggregate():
		f.copy(f.placeOf(v), place{address: param, align: v.Type.Plain().Align()}, v.Type.Size())
	case v.Type.Kind.IsAggregate():
		f.addresses[v.Slot], v.Align = param, v.Type.Plain().Align()
	case !v.Varies || v.Type.Kind == types.Image:
		f.values[v.Slot] = param
	default:
		f.store(f.placeOf(v), param)
	}
}

func (f *function) at(pos source.Pos) {
	f.b.Pos = f.position(pos)
	f.lastLine = max(f.lastLine, f.b.Pos.Line)
}

// enter jumps to a block and goes on there.
func (f *function) enter(block *ir.Block) {
	f.b.Jump(block)
	f.b.Block = block
}

// leave jumps to a block, and goes on with unreachable code.
func (f *function) leave(to *ir.Block) {
	f.b.Jump(to)
	f.b.Block = f.b.NewBlock()
}

// placeOf returns a variable's memory.
func (f *function) placeOf(v *tree.Variable) place {
	p := place{align: v.Align, volatile: v.Type.Volatile}
	if v.Space != ir.Private {
		p.address = f.b.AddressOf(f.variable(v))
		return p
	}
	if f.addresses[v.Slot] == nil {
		f.addresses[v.Slot] = f.allocate(strings.Clone(v.Name), v.Type, v.Align)
	}
	p.address = f.addresses[v.Slot]
	return p
}

func (f *function) allocate(name string, t types.Type, align int64) *ir.Value {
	address := f.b.NewPrivate(name, f.layouts.Of(t))
	address.Variable.Align = max(address.Variable.Align, align)
	return address
}

func (f *function) temporary(t types.Type) place {
	return place{address: f.allocate("", t, t.Align()), align: t.Align()}
}

// declare runs a variable's initialiser.
func (f *function) declare(v *tree.Variable) {
	if v.Space != ir.Private || v.Init == nil {
		return
	}
	if !v.Varies && !v.Type.Kind.IsAggregate() {
		f.values[v.Slot] = f.value(v.Init[0].Value)
		return
	}
	whole := f.placeOf(v)
	for _, store := range v.Init {
		switch part := f.offset(whole, store.Offset); {
		case store.Size == 0:
		case store.Value == nil:
			zero, size := f.b.Int(ir.I8, 0), f.b.Int(ir.I64, store.Size)
			part.mark(f.b.Emit(ir.OpMemSet, ir.Void, part.address, zero, size)).Align = int32(part.align)
		case store.Value.Type.Kind == types.Array:
			f.copy(part, f.place(store.Value), store.Size)
		default:
			f.into(part, store.Value)
		}
	}
}
