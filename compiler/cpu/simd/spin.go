package simd

import (
	"slices"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
)

func waitingLoops(dom *ir.DomTree, forest *ir.LoopForest) []*ir.Loop {
	return analysis.WaitingLoops(dom, forest, func(*ir.Function) bool { return true })
}

// addYields lets the group's other gangs run before each further turn of a loop that
// waits, since it may wait for one of them.
func addYields(kernel *ir.Function) bool {
	dom := kernel.Dominators()
	loops := waitingLoops(dom, dom.Loops())
	for _, loop := range loops {
		for _, latch := range loop.Latches {
			again := latch.SplitEdge(slices.Index(latch.Succs, loop.Header))
			ir.At(again).Emit(ir.OpBarrier, ir.Void).Scope = ir.ScopeWorkItem
		}
	}
	return len(loops) > 0
}

// waitsWithinGang reports whether some lanes may wait in a loop for what other lanes
// have yet to write. In lock-step that never ends, since those run only after the loop.
func (a *shapes) waitsWithinGang() bool {
	return slices.ContainsFunc(waitingLoops(a.dom, a.forest), func(loop *ir.Loop) bool {
		if a.loops[loop.Index] || a.f.Kernel == nil { // a callee does not see what other lanes do meanwhile
			return true
		}
		for b := loop.Header; b != a.f.Entry(); b = a.dom.Idom(b) {
			if fork := b.Preds[0]; len(b.Preds) == 1 && a.branches[a.of[fork.ID].index] && signalsBesides(fork, b) {
				return true
			}
		}
		return false
	})
}

// signalsBesides reports whether the lanes that go from a fork to any block but one may, before a barrier, write what others poll.
func signalsBesides(fork, avoided *ir.Block) bool {
	seen := map[*ir.Block]bool{avoided: true}
	var signals func(*ir.Block) bool
	signals = func(b *ir.Block) bool {
		if seen[b] {
			return false
		}
		seen[b] = true
		for _, v := range b.Values {
			switch {
			case v.Op == ir.OpBarrier:
				return false
			case v.Op == ir.OpFence, v.Op == ir.OpAtomic && v.Atomic != ir.AtomicLoad, v.Op == ir.OpStore && v.Has(ir.Volatile):
				return true
			}
		}
		return slices.ContainsFunc(b.Succs, signals)
	}
	return slices.ContainsFunc(fork.Succs, signals)
}
