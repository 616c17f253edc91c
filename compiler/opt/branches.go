package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// If-conversion visits blocks from last to first, so that inner conditionals are flat before the
// outer ones are weighed. An arm is run unconditionally only if it is cheap and none of it can
// fault or be seen; the phis at its join become selections. It takes any graph.

// The work, in cheap operations, that is worth doing for nothing to save a branch.
const (
	maxArmCost    = 10
	maxSelections = 16
)

// convertBranches turns small conditionals into selections, and chains of
// conditions into And and Or, after taking out what two arms have in common. It
// works from the inside of a nest outwards.
func convertBranches(f *ir.Function) (changed bool) {
	f.RemoveUnreachable()
	for _, b := range slices.Backward(f.Blocks) {
		for b.Exit == ir.Branch && (hoistCommon(b) || sinkCommonStore(b)) {
			changed = true
		}
		for b.Exit == ir.Branch && (flatten(b) || joinConditions(b, 0) || joinConditions(b, 1)) {
			// Absorbing only small blocks keeps a long run of conditionals linear.
			if changed = true; canAbsorb(b) && len(b.Succs[0].Values) <= 2*maxArmCost {
				absorb(b)
			}
		}
	}
	if changed {
		f.RemoveUnreachable()
		f.Sweep()
	}
	return changed
}

// isCheapArm reports whether a block that only b leads to may run whatever b decides.
func isCheapArm(arm *ir.Block) bool {
	if len(arm.Preds) != 1 || len(arm.Phis) > 0 || arm.Cold {
		return false
	}
	total := 0
	for _, v := range arm.Values {
		v.UpdateArgs()
		if total += cost(v); total > maxArmCost || !canSpeculate(v) {
			return false
		}
	}
	return true
}

func cost(v *ir.Value) int {
	switch v.Op {
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		if v.Args[1].IsConst() {
			return 4
		}
		return 2 * maxArmCost
	case ir.OpFDiv, ir.OpFSqrt:
		return v.Type.Bits() / 4
	case ir.OpBitcast, ir.OpTrunc, ir.OpFNeg:
		return 0
	}
	return 1
}

// flatten converts a diamond, or a triangle, that starts at b.
func flatten(b *ir.Block) bool {
	// Each side reaches the join from an arm, or from b itself.
	from, to := [2]*ir.Block{b, b}, [2]*ir.Block(b.Succs)
	for i, succ := range b.Succs {
		if succ.Exit == ir.Jump && isCheapArm(succ) {
			from[i], to[i] = succ, succ.Succs[0]
		}
	}
	join := to[0]
	if join != to[1] || !choosePhiOperands(b, join, from, func() {
		for _, arm := range from {
			if arm != b {
				moveValues(arm, b)
			}
		}
	}) {
		return false
	}
	join.RemovePred(from[1])
	join.Preds[join.PredIndex(from[0])] = b
	b.Exit, b.Control, b.Succs = ir.Jump, nil, append(b.Succs[:0], join)
	return true
}

// choosePhiOperands gives join's phis, on both of two edges, a selection by b's
// condition between what they had. It calls speculate first, unless it declines.
func choosePhiOperands(b, join *ir.Block, from [2]*ir.Block, speculate func()) bool {
	i, j, differing := join.PredIndex(from[0]), join.PredIndex(from[1]), 0
	for _, phi := range join.Phis {
		if phi.Args[i] != phi.Args[j] {
			differing++
		}
	}
	if differing > maxSelections {
		return false
	}
	speculate()
	for _, phi := range join.Phis {
		if phi.Args[i] != phi.Args[j] {
			phi.Args[i] = ir.At(b).Select(b.Control, phi.Args[i], phi.Args[j])
			phi.Args[j] = phi.Args[i]
		}
	}
	return true
}

// joinConditions merges b's successor on one side into it, if that too branches
// and may go where b's other side goes.
func joinConditions(b *ir.Block, side int) bool {
	second, common := b.Succs[side], b.Succs[1-side]
	if second.Exit != ir.Branch || !slices.Contains(second.Succs, common) || !isCheapArm(second) {
		return false
	}
	from := [2]*ir.Block{b, b}
	from[side] = second
	if !choosePhiOperands(b, common, from, func() { moveValues(second, b) }) {
		return false
	}
	// The result keeps b's sense: it takes the same side only if both conditions lead on.
	builder, condition := ir.At(b), second.Control
	onward := second.Succs[side]
	if onward == common {
		onward, condition = second.Succs[1-side], builder.Not(condition)
	}
	b.Control = builder.Binary([...]ir.Op{ir.OpAnd, ir.OpOr}[side], b.Control, condition)
	common.RemovePred(second)
	b.Succs[side], onward.Preds[onward.PredIndex(second)] = onward, b
	return true
}
