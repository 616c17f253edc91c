package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// peelFirstTrips copies the first iteration out of each inner loop that tests for
// it, so that the test folds on both sides. A GPU's compiler turns such a branch
// into instructions that every iteration pays for, and on a CPU it cuts up the
// stretches that registers are planned over.
func peelFirstTrips(f *ir.Function) bool {
	const largest = 2000 // values
	if !hasLoops(f) {
		return false
	}
	nest := canonicalLoops(f)
	var chosen []unrolling
	for _, loop := range nest.Loops {
		testsFirst := func(b *ir.Block) bool {
			return b.Exit == ir.Branch && loop.Contains(b.Succs[0]) && loop.Contains(b.Succs[1]) && isFirstTripTest(loop, b.Control)
		}
		if len(loop.Children) == 0 && !loop.Header.Cold && loop.Header.Unroll != never && slices.ContainsFunc(loop.Blocks, testsFirst) &&
			size(loop.Blocks) <= largest && !ir.Holds(loop.Blocks, func(v *ir.Value) bool { return v.Op.Converges() }) {
			chosen = append(chosen, unrolling{loop: loop, test: loop.Latches[0]})
		}
	}
	return nest.unrollEach(f, chosen, func(c *loopCopier) { c.addIterations(c.loop.Preheader(), 1) })
}

// isFirstTripTest reports whether a condition compares a rising counter with its first value.
func isFirstTripTest(loop *ir.Loop, condition *ir.Value) bool {
	if !condition.Op.IsComparison() {
		return false
	}
	header := loop.Header
	for i, counter := range condition.Args {
		if counter.Op != ir.OpPhi || counter.Block != header {
			continue
		}
		first, next := counter.Args[header.PredIndex(loop.Preheader())], counter.Args[header.PredIndex(loop.Latches[0])]
		if step := stepOf(counter, next); next.Op == ir.OpAdd && step != nil && step.IsConst() && step.Signed() > 0 {
			return first.IsConst() && condition.Args[1-i] == first
		}
	}
	return false
}
