package cl

import "gocl/target"

// This file chooses work-group sizes.

const (
	// cpuLanes is the widest gang. A row of a group that is a multiple of it runs unmasked.
	cpuLanes = 64
	// usualGroup is large enough to hide a group's own cost, and small enough to balance the load.
	usualGroup = 256
	// groupsPerUnit lets the units that finish early take over work.
	groupsPerUnit = 4
	// With fewer than fewItemsPerUnit, a CPU's cores run them singly sooner than a few cores run half-empty gangs.
	fewItemsPerUnit = 4
	// joinedRows is as many as a CPU's work-item may take on, to share their loads.
	joinedRows = 4
	// narrowRow is the width under which a row wastes most of a GPU's cache lines.
	narrowRow = 16
	// largeLaunch has enough work-items to repay the code for a second size of group.
	largeLaunch = 1 << 18
)

// lanes is the number of neighbours along x that run together.
func (d *Device) lanes() uint64 {
	if d.isCPU() {
		return cpuLanes
	}
	return d.subGroupSize()
}

// group gives a grid the local size that it runs with.
func (k *kernelCode) group(g *grid, d *Device, axis int) {
	free := !k.SeesGroups && !k.UsesSubGroups && k.RequiredGroupSize[0] == 0
	if free && axis != 0 && !k.Waits {
		if local, fits := d.groupAlong(axis, g.global, k.groupLimit()); fits {
			g.local = local
			return
		}
	}
	// Which work-items may wait for which depends on their groups.
	if g.local[0] == 0 || free && !k.Waits && !d.suits(g.global, g.local) {
		g.local = d.groupSize(g.global, k.groupLimit(), free)
	}
}

// groupAlong returns a size whose rows lie along another dimension than the first, if they can be long enough.
func (d *Device) groupAlong(axis int, global [3]uint64, limit uint64) (local [3]uint64, fits bool) {
	global[0], global[axis] = global[axis], global[0]
	local = d.groupSize(global, limit, false)
	local[0], local[axis] = 1, local[0] // so that the rows are the first extent that the compiler finds
	if axis == 2 {
		local[1] = 1
	}
	return local, local[axis] >= d.subGroupSize() && local[axis] <= uint64(d.info.MaxGroupSize[axis])
}

// suits reports whether a group's shape is good enough to keep.
func (d *Device) suits(global, local [3]uint64) bool {
	if product(global)/product(local) <= uint64(d.info.ComputeUnits) {
		return true // larger groups would leave units idle
	}
	if d.isCPU() {
		// Rows of 16 took twice as long as rows of 64 on streaming, stencil and matrix kernels.
		return local[0]%cpuLanes == 0 && (local[1]%joinedRows == 0 || global[1]%joinedRows != 0)
	}
	return local[0] >= narrowRow && product(local) >= 2*d.lanes()
}

// groupSize returns a good size. It divides the global size, unless free allows a narrower last group along x.
func (d *Device) groupSize(global [3]uint64, limit uint64, free bool) [3]uint64 {
	if free && d.isCPU() && product(global) < fewItemsPerUnit*uint64(d.info.ComputeUnits) {
		return [3]uint64{1, 1, 1}
	}
	lanes := d.lanes()
	for lanes > d.subGroupSize() && product(global)/lanes < uint64(d.info.ComputeUnits) {
		lanes /= 2 // more cores gain more than wider gangs
	}
	items := product(global) / (groupsPerUnit * uint64(d.info.ComputeUnits)) / lanes * lanes
	if !d.isCPU() {
		items = max(items, usualGroup/2)
	}
	items = min(max(items, lanes), usualGroup, limit)

	width := items
	if !d.isCPU() && global[1]%4 == 0 {
		width = min(items, max(items/4, lanes)) // a tile's neighbours share a GPU's small cache
	}
	limit = min(limit, uint64(d.info.MaxGroupSize[0]))
	width = min(width, limit)
	x := bestWidth(global[0], width, lanes)
	poor := wasteful(x, lanes) && x != global[0]
	masked := d.isCPU() && x%lanes != 0 && product(global) >= largeLaunch
	if free && global[0] > width && (poor || masked) {
		x = bestWidth(global[0]/lanes, max(width/lanes, 1), 1) * min(lanes, width)
	} else if poor {
		x = bestWidth(global[0], limit, lanes)
	}
	local := [3]uint64{x, 1, 1}
	if free && d.isCPU() && global[1]%joinedRows == 0 && product(global)/(x*joinedRows) >= groupsPerUnit*uint64(d.info.ComputeUnits) {
		items = max(items, min(x*joinedRows, limit))
	}
	for i := 1; i < 3; i++ {
		local[i] = bestWidth(global[i], min(max(items/product(local), 1), uint64(d.info.MaxGroupSize[i])), 1)
	}
	return local
}

// wasteful reports whether a row leaves more than a quarter of its lanes idle.
func wasteful(width, lanes uint64) bool { return 4*width < 3*target.AlignUp(width, lanes) }

// bestWidth returns the divisor of n, up to limit, that leaves the smallest share of lanes idle, and is the largest such.
func bestWidth(n, limit, lanes uint64) uint64 {
	best := uint64(1)
	for width := uint64(2); width <= min(n, limit); width++ {
		if n%width == 0 && width*target.AlignUp(best, lanes) >= best*target.AlignUp(width, lanes) {
			best = width
		}
	}
	return best
}

// SuggestLocalSize returns the group size that a kernel which asks for it sees in a launch without one.
func (q *Queue) SuggestLocalSize(kernel *Kernel, r NDRange) ([]uint64, error) {
	var g grid
	code, err := q.codeOf(kernel)
	if err == nil {
		err = g.set(NDRange{Offset: r.Offset, Global: r.Global}, code)
	}
	if err != nil {
		return nil, err
	}
	if product(g.global) == 0 {
		return nil, Errorf(InvalidGlobalWorkSize, "global_work_size %d has a zero", g.global)
	}
	if g.local[0] == 0 {
		g.local = q.device.groupSize(g.global, code.groupLimit(), false)
	}
	return g.local[:g.dimensions], nil
}
