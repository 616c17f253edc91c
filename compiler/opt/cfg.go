package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// SimplifyCFG folds branches that have one outcome, drops unreachable blocks,
// bypasses empty ones and merges straight runs. It leaves Blocks in reverse
// postorder. Loop headers and the blocks in which paths meet before they go back
// to one stay, since work-items converge there.
func SimplifyCFG(f *ir.Function) (changed bool) {
	for _, b := range f.Blocks {
		changed = foldExit(b) || changed
	}
	changed = f.RemoveUnreachable() || changed
	for again := true; again; {
		merged := false
		for _, b := range f.Blocks {
			for canAbsorb(b) {
				absorb(b)
				merged = true
			}
		}
		if merged {
			f.Sweep()
		}
		if again = bypassEmptyBlocks(f); merged || again {
			f.RemoveUnreachable()
			changed = true
		}
	}
	return changed
}

// foldExit makes a branch or a switch a jump if only one successor can follow.
func foldExit(b *ir.Block) bool {
	switch {
	case b.Exit != ir.Branch && b.Exit != ir.Switch:
		return false
	case b.Control.IsConst() || b.Control.Op == ir.OpUndef || len(b.Succs) == 1:
		jumpTo(b, takenBy(b, b.Control.Bits))
	case len(b.Succs) == 2 && isDeadEnd(b.Succs[0]):
		jumpTo(b, b.Succs[1])
	case len(b.Succs) == 2 && isDeadEnd(b.Succs[1]):
		jumpTo(b, b.Succs[0])
	default:
		return false
	}
	return true
}

func isDeadEnd(b *ir.Block) bool { return b.Exit == ir.Unreachable && len(b.Values) == 0 }

func canAbsorb(b *ir.Block) bool {
	return b.Exit == ir.Jump && len(b.Succs[0].Preds) == 1 && b.Succs[0] != b
}

// absorb moves a block's only successor into it, and leaves that unreachable. The caller sweeps.
func absorb(b *ir.Block) {
	next := b.Succs[0]
	for _, phi := range next.Phis {
		phi.ReplaceWith(phi.Args[0])
	}
	if len(b.Values) == 0 {
		b.Cold = next.Cold
	}
	moveValues(next, b)
	b.Exit, b.Control, b.Cases, b.Succs = next.Exit, next.Control, next.Cases, next.Succs
	for _, succ := range b.Succs {
		succ.Preds[succ.PredIndex(next)] = b
	}
	*next = ir.Block{ID: next.ID, Func: next.Func}
}

func moveValues(from, to *ir.Block) {
	for _, v := range from.Values {
		to.Append(v)
	}
	from.Values = nil
}

// bypassEmptyBlocks needs f.Blocks in reverse postorder.
func bypassEmptyBlocks(f *ir.Function) (changed bool) {
	rank := make([]int, f.NumBlocks())
	for i, b := range f.Blocks {
		rank[b.ID] = i
	}
	isHeader := make([]bool, f.NumBlocks())
	for _, b := range f.Blocks {
		isHeader[b.ID] = slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return rank[pred.ID] >= rank[b.ID] })
	}
	for _, b := range slices.Backward(f.Blocks) {
		if b.Exit != ir.Jump || len(b.Values) > 0 || len(b.Preds) == 0 {
			continue
		}
		if isHeader[b.ID] || len(b.Preds) > 1 && rank[b.Succs[0].ID] <= rank[b.ID] {
			continue
		}
		if len(b.Phis) > 0 {
			changed = !isHeader[b.Succs[0].ID] && mergeJoin(b) || changed
			continue
		}
		b.Preds = slices.DeleteFunc(b.Preds, func(pred *ir.Block) bool {
			done := bypass(pred, b)
			changed = changed || done
			return done
		})
		if len(b.Preds) == 0 {
			cutOff(b)
		}
	}
	return changed
}

// mergeJoin moves a block of nothing but phis into the join that follows it, so
// that a chain of else-ifs ends in one join and not in a nest of them. That join
// heads no loop, so only its phis can use the block's.
func mergeJoin(b *ir.Block) bool {
	succ := b.Succs[0]
	if len(succ.Preds) == 1 || slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return slices.Contains(pred.Succs, succ) }) {
		return false
	}
	for i, pred := range b.Preds {
		replaceSucc(pred, b, succ)
		succ.AddPredLike(pred, b, func(v *ir.Value) *ir.Value {
			if v.Block == b {
				return v.Args[i]
			}
			return v
		})
	}
	b.Preds, b.Phis = nil, nil
	cutOff(b)
	return true
}

// bypass leads pred straight to the successor of an empty block, if phis allow.
func bypass(pred, empty *ir.Block) bool {
	succ := empty.Succs[0]
	direct := slices.Index(pred.Succs, succ)
	if direct < 0 {
		replaceSucc(pred, empty, succ)
		succ.AddPredLike(pred, empty, unchanged)
		return true
	}
	i, j := succ.PredIndex(pred), succ.PredIndex(empty)
	if slices.ContainsFunc(succ.Phis, func(phi *ir.Value) bool { return phi.Args[i] != phi.Args[j] }) {
		return false
	}
	indirect := slices.Index(pred.Succs, empty)
	joinSuccs(pred, min(direct, indirect), max(direct, indirect), succ)
	return true
}

// joinSuccs makes two edges of a branch or a switch one, which leads to succ.
func joinSuccs(b *ir.Block, kept, dropped int, succ *ir.Block) {
	b.Succs[kept] = succ
	b.Succs = slices.Delete(b.Succs, dropped, dropped+1)
	for i, c := range b.Cases {
		if c.Succ == dropped {
			b.Cases[i].Succ = kept
		} else if c.Succ > dropped {
			b.Cases[i].Succ--
		}
	}
	if len(b.Succs) == 1 {
		jumpTo(b, succ)
	}
}
