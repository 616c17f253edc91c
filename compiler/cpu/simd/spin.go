package simd

import "gocl/compiler/ir"

// hasSpinLock reports whether some lanes may wait in a loop for others to change
// memory. In lock-step that never ends, since a lane that has taken the lock
// waits for the rest before it goes on to release it. A loop that retries an
// update with the value that it last saw needs no other lane, and does not count.
func (a *shapes) hasSpinLock() bool {
	for _, loop := range a.forest.Loops {
		polls, retries := false, false
		for _, b := range loop.Blocks {
			for _, v := range b.Values {
				if a.forest.Of(b) == loop && isPoll(v) && !loop.Contains(v.Args[0].Block) {
					polls = true
				}
				retries = retries || v.Op == ir.OpAtomic && v.Atomic == ir.AtomicCompareExchange && loop.Contains(v.Args[1].Block)
			}
		}
		if polls && !retries && a.loops[loop.Index] {
			return true
		}
	}
	return false
}

// isPoll reports whether repeating an access changes nothing further.
func isPoll(v *ir.Value) bool {
	switch {
	case v.Op != ir.OpAtomic:
		return v.Op == ir.OpLoad && v.Has(ir.Volatile) && v.Args[0].Type.Space != ir.Private
	case v.Atomic == ir.AtomicAdd:
		return v.Args[1].IsInt(0)
	}
	return v.Atomic != ir.AtomicStore && v.Atomic != ir.AtomicFAdd
}
