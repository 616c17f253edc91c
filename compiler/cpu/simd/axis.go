package simd

import (
	"gocl/compiler/ir"
	"gocl/target"
)

// Many kernels take a matrix's row from the first id and its column from the
// second. Gangs along the second dimension then load where others would gather.

// chooseAxis lays gangs along the dimension of the group that is clearly
// cheapest, and returns their shapes. better is a dimension that would be
// cheaper still if the group extended along it, or zero.
func (p *plan) chooseAxis(kernel *ir.Function, m Machine) (chosen *shapes, better int) {
	// A change must gain this much, since caches favour the first dimension in ways that the estimate misses.
	const margin = 0.7
	g := newGraph(kernel)
	chosen = findShapes(g, p, nil)
	others := varyingDimensions(kernel)
	if others[p.axis] = false; p.ordered || p.calls || p.isShortOfFrame() || p.width == 1 || p.items() == 0 || others == [3]bool{} || !chosen.scatters() {
		return chosen, 0
	}
	least := margin * p.cycles(chosen, m)
	for d, varies := range others {
		if !varies || p.size[d] == 1 && kernel.Kernel.SeesGroups {
			continue
		}
		turned := *p
		turned.axis, turned.linear = d, false
		candidate := findShapes(g, &turned, nil)
		switch cycles := turned.cycles(candidate, m); {
		case cycles >= least:
		case p.size[d] == 1:
			least, better = cycles, d
		default:
			least, better, *p, chosen = cycles, 0, turned, candidate
		}
	}
	return chosen, better
}

// varyingDimensions says which ids the kernel depends on.
func varyingDimensions(kernel *ir.Function) (varies [3]bool) {
	for _, b := range kernel.Blocks {
		for _, v := range b.Values {
			if v.Op == ir.OpLocalID || v.Op == ir.OpLaunchGroup {
				varies[v.Index] = true
			}
		}
	}
	return varies
}

// cycles estimates a register's worth of work-items, idle lanes included.
func (p *plan) cycles(a *shapes, m Machine) (cycles float64) {
	for _, r := range measureRegions(a, m) {
		cycles += r.weight * r.vectorCycles(1, m)
	}
	if row := p.size[p.axis]; row > 1 && !p.linear {
		cycles *= float64(target.AlignUp(row, m.Lanes)) / float64(row)
	}
	return cycles
}

// scatters reports whether the lanes of some access lie apart.
func (a *shapes) scatters() bool {
	for _, b := range a.f.Blocks {
		for _, v := range b.Values {
			if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Args[0].Type.Space != ir.Private && a.liesApart(v) {
				return true
			}
		}
	}
	return false
}

// liesApart reports whether an access is neither to one place nor to consecutive ones.
func (a *shapes) liesApart(access *ir.Value) bool {
	pointer := a.shape(access.Args[0])
	return !pointer.strided() || pointer.stride != 0 && pointer.stride != int64(access.Accessed().Elem().Size())
}
