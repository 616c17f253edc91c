package cl

import (
	"slices"
	"unsafe"

	"gocl/hw"
)

func (d *Device) svmCapabilities() uint64 {
	return DeviceSVMCoarseGrainBuffer |
		flagIf(d.info.HostMemory || d.info.ConcurrentShared, DeviceSVMFineGrainBuffer) |
		flagIf(d.info.HostMemory, DeviceSVMFineGrainSystem|DeviceSVMAtomics)
}

// anySVM reports whether a device of the context has all of some capabilities.
func (c *Context) anySVM(capabilities uint64) bool {
	return slices.ContainsFunc(c.devices, func(d *Device) bool { return d.svmCapabilities()&capabilities == capabilities })
}

// AllocSVM returns shared virtual memory. A zero alignment suits every OpenCL type.
func (c *Context) AllocSVM(flags, size uint64, alignment uint32) (Data, error) {
	fine, atomics := flags&MemSVMFineGrainBuffer != 0, flags&MemSVMAtomics != 0
	if flags&^(kernelAccessFlags|MemSVMFineGrainBuffer|MemSVMAtomics) != 0 || atomics && !fine {
		return Data{}, Errorf(InvalidValue, "flags %#x is not a valid set of SVM flags", flags)
	}
	if err := checkMemFlags(flags & kernelAccessFlags); err != nil {
		return Data{}, err
	}
	if !c.anySVM(flagIf(fine, DeviceSVMFineGrainBuffer) | flagIf(atomics, DeviceSVMAtomics)) {
		return Data{}, Errorf(InvalidValue, "no device of the context supports the SVM flags %#x", flags)
	}
	if atomics {
		c.shared.atomics.Store(true)
	}
	if !fine && c.mirrors(size) {
		// A system may forbid the mappings that this needs.
		if memory, err := c.allocateShared(&sharedAllocation{}, hw.MirroredMemory, size, alignment); err == nil {
			return memory, nil
		}
	}
	return c.allocateShared(&sharedAllocation{}, hw.SharedMemory, size, alignment)
}

// FreeSVM frees what AllocSVM returned, once the commands enqueued so far have ended.
func (c *Context) FreeSVM(p unsafe.Pointer) error { return c.freeShared(p) }

// FreeSVM enqueues Context.FreeSVM of some pointers or, if it is not nil, a call of free.
func (q *Queue) FreeSVM(pointers []unsafe.Pointer, free func(), s Sync) error {
	if free == nil {
		pointers := slices.Clone(pointers)
		free = func() {
			for _, p := range pointers {
				logFailure("freeing shared memory", q.context.freeShared(p))
			}
		}
	}
	return q.onHost(q.newCommand(CommandSVMFree), free, s)
}

// CopySVM copies between shared memory or the host's own.
func (q *Queue) CopySVM(dst, src unsafe.Pointer, size uint64, s Sync) error {
	c := q.newCommand(CommandSVMMemcpy)
	return q.enqueue(c, c.copyShared(Raw(dst, size), Raw(src, size)), s)
}

// FillSVM repeats a pattern over shared memory.
func (q *Queue) FillSVM(dst, pattern Data, s Sync) error {
	c := q.newCommand(CommandSVMMemfill)
	return q.enqueue(c, c.fillShared(dst, pattern), s)
}

// MapSVM gives the host coarse-grained memory, from the end of the command until UnmapSVM.
func (q *Queue) MapSVM(region Data, flags uint64, s Sync) error {
	allowed, err := mapAccess(flags)
	if region.size == 0 {
		err = Errorf(InvalidValue, "size is zero")
	}
	c, a := q.newCommand(CommandSVMMap), q.context.shared.find(region.address())
	if a != nil {
		how := reads
		if flags == MapWriteInvalidateRegion {
			how = writes
		}
		c.effects = append(c.effects, effect{&a.taint, spanOf(uint64(region.address()), region.size), how})
		if a.mirrored {
			c.operation = &mirrorMap{region, how | allowed}
			return q.enqueue(c, firstError(err, c.checkShared("the pointer", region, true)), s)
		}
	}
	if err = q.mapShared(c, err, true, s, region); a != nil && err == nil {
		a.mapped.Store(&region)
	}
	return err
}

// UnmapSVM ends the mapping that starts at p.
func (q *Queue) UnmapSVM(p unsafe.Pointer, s Sync) error {
	c, region := q.newCommand(CommandSVMUnmap), Raw(p, 0)
	if a := q.context.shared.find(region.address()); a.isMirrored() {
		c.operation = &mirrorUnmap{region.address()}
		return q.enqueue(c, nil, s)
	} else if a != nil {
		if last := a.mapped.Load(); last != nil && last.pointer == p {
			region = *last
		}
	}
	return q.mapShared(c, nil, false, s, region)
}

// mapShared enqueues the start or the end of a mapping, which to most devices is only a hint.
func (q *Queue) mapShared(c *command, err error, starts bool, s Sync, region Data) error {
	device, ok := q.device.driver.(hw.Migrator)
	if !ok {
		return q.moveShared(c, err, starts, s, region)
	}
	c.operation = &migration{device, region, starts}
	return q.enqueue(c, firstError(err, c.checkShared("the pointer", region, true)), s)
}

// migration is the operation that tells an hw.Migrator of a mapping.
type migration struct {
	device hw.Migrator
	region Data
	starts bool
}

func (m *migration) submit(q hw.Queue, _ hw.Address) error {
	if m.starts {
		return m.device.Map(q, m.region.address(), m.region.size)
	}
	m.device.Unmap(m.region.address())
	return nil
}

// MigrateSVM says where shared memory is needed next. A region of no bytes stands for its whole allocation.
func (q *Queue) MigrateSVM(regions []Data, flags uint64, s Sync) error {
	err := checkMigrationFlags(flags)
	if len(regions) == 0 {
		err = Errorf(InvalidValue, "svm_pointers is empty")
	}
	regions = slices.Clone(regions)
	for i, region := range regions {
		if a := q.context.shared.find(region.address()); a != nil && region.size == 0 {
			regions[i] = dataAt(hw.Address(a.start), a.size())
		}
	}
	return q.moveShared(q.newCommand(CommandSVMMigrateMem), err, flags&MigrateMemObjectHost != 0, s, regions...)
}
