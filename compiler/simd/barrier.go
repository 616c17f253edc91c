package simd

import (
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// splitAtBarriers makes each barrier end the gang's turn. The gang notes in its
// context where to resume, and rounds over the gangs repeat until none has
// paused. Each gang keeps its own place, so one that returns early does no harm.
//
// A value that no longer dominates a use was live across a barrier. It is saved
// in the context where it is defined, and read back, or recomputed, at the use.
func (n *nest) splitAtBarriers() {
	f := n.Function
	contexts := newFrameMemory(f, "contexts", 0)
	cursor, paused := newVariable(f, contexts.Type), newVariable(f, ir.I32)

	// paused is all ones after a round in which a gang paused, and zero in a group's first.
	paused.set(ir.At(n.round.Preds[0]), f.Int(ir.I32, 0))
	round := ir.At(n.round)
	resuming := paused.get(round)
	paused.set(round, f.Int(ir.I32, 0))
	cursor.set(round, contexts)
	end, after := ir.At(n.roundEnd), n.roundEnd.SplitAt(len(n.roundEnd.Values))
	end.Branch(end.BinaryInt(ir.OpNe, paused.get(end), 0), n.round, after)

	ends := slices.DeleteFunc(slices.Clone(n.next.Preds), func(b *ir.Block) bool { return b == n.dispatch })
	n.body.RemovePred(n.dispatch)
	n.next.RemovePred(n.dispatch)
	n.dispatch.Succs = nil
	n.dispatch.Values = slices.DeleteFunc(n.dispatch.Values, func(v *ir.Value) bool { return v.Has(ir.Volatile) || v == n.dispatch.Control })
	dispatch := ir.At(n.dispatch)
	context := cursor.get(dispatch)
	dispatch.Switch(dispatch.Binary(ir.OpAnd, dispatch.Load(ir.I32, context, 4), resuming), n.next)
	n.dispatch.AddCase(0, n.body)

	notePlace := func(b *ir.Block) { ir.At(b).Store(context, f.Int(ir.I32, int64(len(n.dispatch.Cases))), 4) }
	for i := 0; i < len(f.Blocks); i++ { // the new blocks too
		b := f.Blocks[i]
		if at := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op == ir.OpBarrier }); at >= 0 {
			rest := b.SplitAt(at + 1)
			if j := slices.Index(ends, b); j >= 0 {
				ends[j] = rest
			}
			b.Values = b.Values[:at]
			notePlace(b)
			paused.set(ir.At(b), f.Int(ir.I32, -1))
			ir.At(b).Jump(n.next)
			n.dispatch.AddCase(uint64(len(n.dispatch.Cases)), rest)
		}
	}
	for _, b := range ends {
		notePlace(b) // no case has this number
	}

	size := saveLiveValues(n, context)
	next := ir.At(n.next)
	cursor.set(next, next.Offset(context, size))
	contexts.Variable.Layout = ir.ArrayOf(ir.LayoutOf(ir.I8), size*int64(n.plan.gangs()))
}

// saver carries values across barriers.
type saver struct {
	dom      *ir.DomTree
	forest   *ir.LoopForest
	dispatch *ir.Block
	context  *ir.Value
	// offsets gives the saved values their places in the context, which ends at size.
	offsets map[*ir.Value]int64
	size    int64
	// restored holds the copies made so far.
	restored map[restoration]*ir.Value
}

type restoration struct {
	value *ir.Value
	block *ir.Block
}

// saveLiveValues returns the size of a gang's context.
func saveLiveValues(n *nest, context *ir.Value) int64 {
	const placeBytes = 4
	s := &saver{
		dom: n.Dominators(), dispatch: n.dispatch, context: context, size: placeBytes,
		offsets: map[*ir.Value]int64{}, restored: map[restoration]*ir.Value{},
	}
	s.forest = s.dom.Loops()
	for _, block := range s.dom.Order {
		values := block.Values
		block.Values = nil
		for _, v := range values {
			for i, arg := range v.Args {
				v.Args[i] = s.available(arg, block)
			}
			block.Append(v)
		}
		if block.Control != nil {
			block.Control = s.available(block.Control, block)
		}
		for _, succ := range block.Succs {
			edge := succ.PredIndex(block)
			for _, phi := range succ.Phis {
				phi.Args[edge] = s.available(phi.Args[edge], block)
			}
		}
	}
	for _, block := range s.dom.Order {
		values := block.Values
		block.Values = nil
		for _, phi := range block.Phis {
			s.save(phi)
		}
		for _, v := range values {
			block.Append(v)
			s.save(v)
		}
	}
	return target.AlignUp(s.size, frameAlign)
}

// available returns v, or a copy that is valid at the current end of a block.
func (s *saver) available(v *ir.Value, block *ir.Block) *ir.Value {
	if v.Block == nil || s.dom.Dominates(v.Block, block) {
		return v
	}
	for loop := s.forest.Of(block); s.isInsideBody(loop) && !loop.Contains(v.Block) && loop.Preheader() != nil; loop = loop.Parent {
		block = loop.Preheader()
	}
	key := restoration{v, block}
	if s.restored[key] == nil {
		s.restored[key] = s.restore(v, ir.At(block))
	}
	return s.restored[key]
}

func (s *saver) isInsideBody(loop *ir.Loop) bool { return loop != nil && !loop.Contains(s.dispatch) }

func (s *saver) restore(v *ir.Value, b *ir.Builder) *ir.Value {
	if s.isCheap(v, 2) {
		args := make([]*ir.Value, len(v.Args))
		for i, arg := range v.Args {
			args[i] = s.available(arg, b.Block)
		}
		again := b.Emit(v.Op, v.Type, args...)
		again.Attributes = v.Attributes
		return again
	}
	t := storedType(v.Type)
	if _, known := s.offsets[v]; !known {
		s.offsets[v] = target.AlignUp(s.size, min(int64(t.Size()), frameAlign))
		s.size = s.offsets[v] + int64(t.Size())
	}
	loaded := b.Load(t, b.Offset(s.context, s.offsets[v]), 1)
	if t != v.Type {
		return b.BinaryInt(ir.OpLtS, loaded, 0)
	}
	return loaded
}

// isCheap reports whether recomputing a value costs no more than saving it.
func (s *saver) isCheap(v *ir.Value, depth int) bool {
	switch {
	case v.Op == ir.OpSplat, v.Op == ir.OpIota, v.Op == ir.OpArgument, v.Op == ir.OpAddress && len(v.Args) == 1:
		return true
	case v.Op == ir.OpAdd && v.Type.IsVector():
		return depth > 0 && s.isCheap(v.Args[0], 0) && s.isCheap(v.Args[1], 0)
	}
	return v.Block == nil || s.dom.Dominates(v.Block, s.dispatch)
}

func (s *saver) save(v *ir.Value) {
	if offset, needed := s.offsets[v]; needed {
		b := ir.At(v.Block)
		if t := storedType(v.Type); t != v.Type {
			v = b.Select(v, b.Int(t, -1), b.Int(t, 0))
		}
		b.Store(b.Offset(s.context, offset), v, 1)
	}
}

func storedType(t ir.Type) ir.Type {
	if t.Kind == ir.KindBool {
		return ir.I32.Like(t)
	}
	return t
}
