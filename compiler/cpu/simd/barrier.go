package simd

import (
	"slices"

	"gocl/compiler/ir"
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
	isBarrier := func(v *ir.Value) bool { return v.Op == ir.OpBarrier }
	for _, b := range f.Blocks {
		for at := slices.IndexFunc(b.Values, isBarrier); at >= 0; at = slices.IndexFunc(b.Values, isBarrier) {
			rest := b.SplitAt(at + 1)
			if j := slices.Index(ends, b); j >= 0 {
				ends[j] = rest
			}
			b.Values = b.Values[:at]
			notePlace(b)
			paused.set(ir.At(b), f.Int(ir.I32, -1))
			ir.At(b).Jump(n.next)
			n.dispatch.AddCase(uint64(len(n.dispatch.Cases)), rest)
			b = rest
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
