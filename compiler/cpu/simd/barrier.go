package simd

import (
	"slices"

	"gocl/compiler/ir"
)

// A yield is a barrier of the scope of one work-item. It ends the gang's turn, but holds no gang back.
func isYield(v *ir.Value) bool { return v.Op == ir.OpBarrier && v.Scope == ir.ScopeWorkItem }

// yieldPlace marks the place of a gang that has yielded. It is the sign of an I32.
const yieldPlace = 1 << 31

// splitAtBarriers makes each barrier end the gang's turn. The gang notes in its
// context where to resume, and rounds over the gangs repeat until none has
// paused. Each gang keeps its own place, so one that returns early does no harm.
// While a gang yields, those that have come to a barrier stay there.
//
// A value that no longer dominates a use was live across a barrier. It is saved
// in the context where it is defined, and read back, or recomputed, at the use.
func (n *nest) splitAtBarriers() {
	f := n.Function
	contexts := newFrameMemory(f, "contexts", 0)
	cursor, paused := newVariable(f, contexts.Type), newVariable(f, ir.I32)

	// paused is all ones after a round in which a gang paused, and zero in a group's first.
	start := ir.At(n.round.Preds[0])
	paused.set(start, f.Int(ir.I32, 0))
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
	place := dispatch.Binary(ir.OpAnd, dispatch.Load(ir.I32, context, 4), resuming)
	var yielded variable
	if n.plan.waits {
		// yielded is all ones after a round in which a gang yielded. Then a barrier's place becomes that of no case.
		yielded = newVariable(f, ir.I32)
		yielded.set(start, f.Int(ir.I32, 0))
		holding := yielded.get(round)
		yielded.set(round, f.Int(ir.I32, 0))
		paused.set(round, holding)
		place = dispatch.Binary(ir.OpOr, place, dispatch.Binary(ir.OpAnd, holding, dispatch.Not(dispatch.BinaryInt(ir.OpShrS, place, 31))))
	}
	dispatch.Switch(place, n.next)
	n.dispatch.AddCase(0, n.body)

	notePlace := func(b *ir.Block, place uint64) { ir.At(b).Store(context, f.Const(ir.I32, place), 4) }
	isBarrier := func(v *ir.Value) bool { return v.Op == ir.OpBarrier }
	for _, b := range f.Blocks {
		for at := slices.IndexFunc(b.Values, isBarrier); at >= 0; at = slices.IndexFunc(b.Values, isBarrier) {
			rest := b.SplitAt(at + 1)
			if j := slices.Index(ends, b); j >= 0 {
				ends[j] = rest
			}
			place, yields := uint64(len(n.dispatch.Cases)), isYield(b.Values[at])
			if b.Values = b.Values[:at]; yields {
				place |= yieldPlace
				yielded.set(ir.At(b), f.Int(ir.I32, -1))
			}
			notePlace(b, place)
			paused.set(ir.At(b), f.Int(ir.I32, -1))
			ir.At(b).Jump(n.next)
			n.dispatch.AddCase(place, rest)
			b = rest
		}
	}
	for _, b := range ends {
		notePlace(b, uint64(len(n.dispatch.Cases))) // no case has this number
	}

	size := saveLiveValues(n, context)
	next := ir.At(n.next)
	cursor.set(next, next.Offset(context, size))
	contexts.Variable.Layout = ir.ArrayOf(ir.LayoutOf(ir.I8), size*int64(n.plan.gangs()))
}
