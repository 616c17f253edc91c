package simd

import "gocl/compiler/ir"

// warpWidth is how many work-items run in step on the GPUs that old programs were written for.
const warpWidth = 32

// countsOnWarps reports whether a kernel may pass values between work-items with no
// barrier, as the last steps of many reductions do. That is undefined, but works
// within a warp. Such code has to make its local memory volatile, which otherwise
// only atomic functions give a reason for.
func countsOnWarps(kernel *ir.Function) bool {
	loads, stores := false, false
	for _, b := range kernel.Blocks {
		for _, v := range b.Values {
			if v.Op != ir.OpLoad && v.Op != ir.OpStore && v.Op != ir.OpAtomic || !isProgramsLocal(v.Args[0]) {
				continue
			}
			if v.Op == ir.OpAtomic {
				return false
			}
			loads, stores = loads || v.Has(ir.Volatile) && v.Op == ir.OpLoad, stores || v.Has(ir.Volatile) && v.Op == ir.OpStore
		}
	}
	return loads && stores
}

func isProgramsLocal(pointer *ir.Value) bool {
	for pointer.Op == ir.OpAddress {
		pointer = pointer.Args[0]
	}
	return pointer.Type.Space == ir.Local && (pointer.Op != ir.OpVariable || pointer.Variable.Name != ir.GroupSlots)
}
