package opt

import "gocl/compiler/ir"

// Programs ship with some kinds of undefined behaviour, since those work where they were
// written. This file and its undefined_ siblings hold all that gocl does to keep them working:
//
//   - a signed product may wrap: trustedWrapFlags;
//   - a lock may be built from relaxed atomics or volatile accesses: ordersAccesses and maySpin;
//   - work-items that run in step may pass values with no barrier: undefined_lockstep.go;
//   - a local array may be overrun: undefined_overruns.go;
//   - on a CPU, a private word may be misaligned: undefined_misaligned.go.
//
// Two more need no code. Alias analysis never looks at the types of accesses, and
// the IR's divisions and shifts give some value for any operands.

// trustedWrapFlags returns the no-wrap flags from which a range may be concluded. Programs
// hash ids with signed products and then clear the sign, which works with compilers
// that do not know ids to be positive.
func trustedWrapFlags(v *ir.Value) ir.Flags {
	if v.Op == ir.OpAdd || v.Op == ir.OpSub {
		return v.Flags
	}
	return 0
}

// ordersAccesses reports whether an access counts as a fence, as even a relaxed atomic does.
func ordersAccesses(v *ir.Value) bool { return v.Op == ir.OpAtomic }

// maySpin reports whether a loop may wait for a lock. The code that holds the lock must then stay in
// the loop: a holder that left it early would wait outside for the lanes that still spin.
func maySpin(loop *ir.Loop) bool {
	return ir.Holds(loop.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpAtomic || v.Has(ir.Volatile) })
}
