package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// A loop that probes a table, as in "while (t[i].key != key) i = next(i)", is left
// by rotation with phis of the addresses that it has already loaded from.

// loadThroughPhis replaces an invariant load from a phi by a phi of the loads that every path has made.
func loadThroughPhis(f *ir.Function) (changed bool) {
	loaded := newTable[*ir.Value](f) // by address
	var throughPhis []*ir.Value
	for v := range eachValue(f.Blocks) {
		if v.Op != ir.OpLoad || !v.Has(ir.Invariant) || v.Has(ir.Volatile) || loaded.get(v.Args[0]) != nil {
			continue
		}
		if loaded.set(v.Args[0], v); v.Args[0].Op == ir.OpPhi {
			throughPhis = append(throughPhis, v)
		}
	}
	if throughPhis == nil {
		return false
	}
	dom := dominators(f)
	for _, load := range throughPhis {
		address := load.Args[0]
		var earlier []*ir.Value
		for i, arg := range address.Args {
			if made := loaded.get(arg); made != nil && made.Type == load.Type && dom.Dominates(made.Block, address.Block.Preds[i]) {
				earlier = append(earlier, made)
			}
		}
		if len(earlier) == len(address.Args) {
			phi := address.Block.NewPhi(load.Type, earlier...)
			load.ReplaceWith(phi)
			loaded.set(address, phi)
			changed = true
		}
	}
	f.Sweep()
	return changed
}

// chooseIndices turns a phi of one array's elements into a phi of their 32-bit
// indices, of which a CPU's register holds twice as many.
func (p *pipeline) chooseIndices(f *ir.Function) (changed bool) {
	if !p.Target.ISA.IsCPU() {
		return false
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			if phi.UpdateArgs(); !phi.Type.IsPointer() || !areElementsOfOne(phi.Args) {
				continue
			}
			model, index := phi.Args[0], b.NewPhi(ir.I32)
			for _, element := range phi.Args {
				index.Args = append(index.Args, element.Args[1].Args[0])
			}
			prepend(b, func(at *ir.Builder) {
				phi.ReplaceWith(at.Address(model.Args[0], at.Emit(model.Args[1].Op, ir.I64, index), model.Scale, model.Offset))
			})
			changed = true
		}
	}
	if changed {
		f.Sweep()
	}
	return changed
}

// areElementsOfOne reports whether addresses differ only in a 32-bit index, from a base that is an argument or a variable.
func areElementsOfOne(addresses []*ir.Value) bool {
	model := addresses[0]
	return !slices.ContainsFunc(addresses, func(v *ir.Value) bool {
		return v.Op != ir.OpAddress || len(v.Args) != 2 || v.Args[0].Op != ir.OpArgument && v.Args[0].Op != ir.OpVariable ||
			unextend(v.Args[1]).extension == ir.OpInvalid ||
			v.Args[0] != model.Args[0] || v.Args[1].Op != model.Args[1].Op || v.Attributes != model.Attributes
	})
}
