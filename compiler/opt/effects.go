package opt

import "gocl/compiler/ir"

// findEffects looks at what a kernel and all its callees write. It flags the loads from global memory that none
// of them writes, and gives each call, in Index, a bit for each space in which its callee changes nothing.
//
// Pointers are followed into callees from the kernel downwards, and writes are summed up from the leaves.
func findEffects(kernel *ir.Function) (changed bool) {
	functions, numbering := kernel.Reachable(), newRegionNumbering()
	found := make([]aliases, len(functions))
	var written regions
	for i := len(functions) - 1; i >= 0; i-- {
		functions[i].RemoveUnreachable()
		found[i] = numbering.findAliases(functions[i])
		for v := range ir.Operations(functions[i].Blocks) {
			switch {
			case v.Scope >= ir.ScopeDevice && (v.Op != ir.OpAtomic || v.Order != ir.OrderRelaxed):
				written = allRegions // it may wait for what the host or another kernel writes
			case v.Op == ir.OpStore || v.Op == ir.OpAtomic || isBulk(v):
				written |= found[i].reach(v.Args[0])
			case isCall(v):
				for j, arg := range v.Args {
					if arg.Type.IsPointer() {
						numbering.params[v.Callee.Params[j]] |= found[i].reach(arg)
					}
				}
			}
		}
	}
	spared := map[*ir.Function]int32{}
	for i, f := range functions {
		var changes regions
		for v := range ir.Operations(f.Blocks) {
			if isCall(v) {
				v.Index = spared[v.Callee]
			}
			if v.Op == ir.OpLoad && v.Flags&(ir.Volatile|ir.Invariant) == 0 && found[i].reach(v.Args[0])&(written|^globalRegions) == 0 {
				v.Flags, changed = v.Flags|ir.Invariant, true
			}
			if v.Op != ir.OpStore || !isOwnPrivate(v.Args[0]) {
				changes |= found[i].writes(v)
			}
		}
		for space, set := range regionsOfSpace {
			if changes&set == 0 {
				spared[f] |= 1 << space
			}
		}
	}
	return changed
}

// isOwnPrivate reports whether a pointer plainly leads into a variable that ends with its function.
func isOwnPrivate(pointer *ir.Value) bool {
	for pointer.Op == ir.OpAddress {
		pointer = pointer.Args[0]
	}
	return pointer.Op == ir.OpVariable && pointer.Type.Space == ir.Private
}
