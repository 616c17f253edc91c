package cl

import "math"

// NDRange is the work-items of a launch, in len(Global) dimensions. Without
// Offset they count from zero, and without Local the runtime groups them.
type NDRange struct{ Offset, Global, Local []uint64 }

// grid is an NDRange in three dimensions. Its local size is zero until one is chosen.
type grid struct {
	dimensions            int
	offset, global, local [3]uint64
}

// product saturates.
func product(size [3]uint64) uint64 { return mulAdd(mulAdd(size[0], size[1], 0), size[2], 0) }

func widen3(size [3]uint32) [3]uint64 {
	return [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])}
}

func narrow(size [3]uint64) [3]uint32 {
	return [3]uint32{uint32(size[0]), uint32(size[1]), uint32(size[2])}
}

// set checks a range for a kernel.
func (g *grid) set(r NDRange, k *kernelCode) error {
	n := len(r.Global)
	if n < 1 || n > 3 || r.Offset != nil && len(r.Offset) != n || r.Local != nil && len(r.Local) != n {
		return Errorf(InvalidWorkDimension, "work_dim must be 1, 2 or 3, for the offset and both sizes alike")
	}
	*g = grid{dimensions: n, global: [3]uint64{1, 1, 1}}
	for i := range n {
		g.global[i] = r.Global[i]
		if r.Offset != nil {
			if g.offset[i] = r.Offset[i]; !within(g.offset[i], g.global[i], math.MaxUint64) {
				return Errorf(InvalidGlobalOffset, "global_work_offset[%d] plus its size overflows", i)
			}
		}
	}
	if product(g.global) == math.MaxUint64 {
		return Errorf(InvalidGlobalWorkSize, "global_work_size %d has more work-items than size_t counts", g.global)
	}
	g.local = widen3(k.RequiredGroupSize)
	if r.Local != nil {
		required := g.local
		g.local = [3]uint64{1, 1, 1}
		for i := range n {
			g.local[i] = r.Local[i]
		}
		if required[0] != 0 && g.local != required {
			return Errorf(InvalidWorkGroupSize, "local_work_size %d is not the %d that kernel %s requires", g.local, required, k.Name)
		}
	} else if g.local[0] == 0 {
		return nil
	}
	return g.checkLocal(k)
}

func (g *grid) checkLocal(k *kernelCode) error {
	info := k.executable.device.info
	for i, size := range g.local {
		if size > uint64(info.MaxGroupSize[i]) {
			return Errorf(InvalidWorkItemSize, "local_work_size[%d] is %d; the device allows %d", i, size, info.MaxGroupSize[i])
		}
	}
	if items := g.local[0] * g.local[1] * g.local[2]; items == 0 || items > k.jit.GroupLimit() {
		if product(g.global) == 0 && items == 0 {
			return nil
		}
		return Errorf(InvalidWorkGroupSize, "local_work_size %d does not have between 1 and %d work-items, as kernel %s needs",
			g.local, k.jit.GroupLimit(), k.Name)
	}
	if k.UniformGroups && !g.uniform() {
		return Errorf(InvalidWorkGroupSize, "local_work_size %d does not divide global_work_size %d, and kernel %s needs uniform groups",
			g.local, g.global, k.Name)
	}
	return nil
}

func (g *grid) uniform() bool {
	for i := range 3 {
		if g.global[i]%g.local[i] != 0 {
			return false
		}
	}
	return true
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
		g.local = code.jit.DefaultGroupSize(q.device.info, g.global)
	}
	return g.local[:g.dimensions], nil
}
