package cl

import "gocl/target"

// plan is all that follows from a kernel's range alone. Applications launch
// over a few ranges many times, so a kernel keeps its last plans. They never change.
type plan struct {
	device *Device
	// asked has the application's local size, or zeros; grid, the one that runs.
	asked, grid grid
	items       uint64
	uniform     bool
	// axis is the kernel's when the plan was made.
	axis int
	// variant has the promises that do not depend on the arguments.
	variant target.Variant
	// implicit describes the first piece, which has groups if it is the only one.
	implicit target.Implicit
	groups   [3]uint32
}

const planBits = 2

// planFor checks a range, and returns its plan.
func (k *kernelCode) planFor(r *NDRange, d *Device) (*plan, error) {
	var hash uint64
	for _, size := range r.Global {
		hash = (hash + size) * 0x9e3779b97f4a7c15
	}
	slot := &k.plans[hash>>(64-planBits)]
	last, axis := slot.Load(), k.jit.Axis()
	if last != nil && (last.device != d || last.axis != axis) {
		last = nil
	}
	if last != nil && last.asked.is(r) {
		return last, nil
	}
	p := &plan{device: d, axis: axis}
	if err := p.grid.set(*r, k); err != nil {
		return nil, err
	}
	if p.asked = p.grid; r.Local == nil {
		p.asked.local = [3]uint64{}
	}
	if p.items = product(p.grid.global); p.items == 0 {
		return p, nil
	}
	if last != nil && last.asked.global == p.asked.global && last.asked.local == p.asked.local {
		p.grid.local = last.grid.local // only the offset differs, so skip the search
	} else {
		p.grid.local = k.jit.GroupSize(d.info, p.grid.global, p.grid.local, axis)
	}
	p.derive()
	slot.Store(p)
	return p, nil
}

// is reports whether a range is the one that the grid was made from.
func (g *grid) is(r *NDRange) bool {
	n := g.dimensions
	if len(r.Global) != n || r.Offset != nil && len(r.Offset) != n ||
		(r.Local == nil) != (g.local[0] == 0) || r.Local != nil && len(r.Local) != n {
		return false
	}
	for i, size := range r.Global {
		var offset uint64
		if r.Offset != nil {
			offset = r.Offset[i]
		}
		if size != g.global[i] || offset != g.offset[i] || r.Local != nil && r.Local[i] != g.local[i] {
			return false
		}
	}
	return true
}

func (p *plan) derive() {
	g, size := &p.grid, narrow(p.grid.local)
	p.uniform = g.uniform()
	p.implicit = target.Implicit{
		FirstID: g.offset, GlobalOffset: g.offset, GlobalSize: g.global,
		GroupSize: size, EnqueuedGroupSize: size, WorkDim: uint32(g.dimensions),
	}
	single := p.uniform
	for i := range 3 {
		p.implicit.NumGroups[i] = ceilDiv(g.global[i], g.local[i])
		single = single && p.implicit.NumGroups[i] <= uint64(p.device.info.MaxGroups[i])
		p.variant.WideIDs = p.variant.WideIDs || g.offset[i]+g.global[i] >= target.NarrowIDLimit
	}
	if single {
		p.groups = narrow(p.implicit.NumGroups)
	}
	p.variant.GroupSize, p.variant.Whole = size, single && g.offset == [3]uint64{}
}
