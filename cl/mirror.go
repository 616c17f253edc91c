package cl

import "gocl/hw"

// leastMirrored is the size from which coarse-grained SVM is mirrored. Smaller allocations
// are a few pages, which move quickly enough on demand.
const leastMirrored = 64 << 10

// mirrors reports whether new coarse-grained SVM is to be hw.MirroredMemory, which serves one device.
func (c *Context) mirrors(size uint64) bool {
	return len(c.devices) == 1 && c.devices[0].info.MirroredMemory && size >= leastMirrored
}

// mirrorMap is the operation that starts a mapping of mirrored memory.
type mirrorMap struct {
	region Data
	access access
}

func (m *mirrorMap) submit(q hw.Queue, _ hw.Address) error {
	return q.(hw.Mirrorer).Map(m.region.address(), m.region.size, m.access&reads != 0, m.access&writes != 0)
}

// mirrorUnmap is the operation that ends one.
type mirrorUnmap struct{ start hw.Address }

func (m *mirrorUnmap) submit(q hw.Queue, _ hw.Address) error { return q.(hw.Mirrorer).Unmap(m.start) }

func (a *sharedAllocation) isMirrored() bool { return a != nil && a.mirrored }
