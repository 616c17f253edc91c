package cl

import (
	"unsafe"

	"gocl/cl/internal/schedule"
	"gocl/hw"
)

// usmInfo answers the device queries of cl_intel_unified_shared_memory.
func (d *Device) usmInfo(param uint32) any {
	const (
		own        = UnifiedSharedMemoryAccessIntel | UnifiedSharedMemoryAtomicAccessIntel
		concurrent = UnifiedSharedMemoryConcurrentAccessIntel
	)
	coherent := flagIf(d.info.HostMemory, own|concurrent|UnifiedSharedMemoryConcurrentAtomicAccessIntel)
	switch param {
	case DeviceHostMemCapabilitiesIntel:
		return coherent | UnifiedSharedMemoryAccessIntel
	case DeviceDeviceMemCapabilitiesIntel:
		return coherent | own
	case DeviceSingleDeviceSharedMemCapabilitiesIntel, DeviceCrossDeviceSharedMemCapabilitiesIntel:
		return coherent | UnifiedSharedMemoryAccessIntel | flagIf(d.info.ConcurrentShared, own|concurrent)
	case DeviceSharedSystemMemCapabilitiesIntel:
		return coherent
	}
	return nil
}

// AllocUSM returns unified shared memory of the kind MemTypeHostIntel,
// MemTypeDeviceIntel or MemTypeSharedIntel. Only the second needs a device.
func (c *Context) AllocUSM(kind uint32, device *Device, properties Properties, size uint64, alignment uint32) (Data, error) {
	a := &sharedAllocation{kind: kind, device: device}
	var memory hw.MemoryKind
	switch kind {
	case MemTypeHostIntel:
		memory, a.device = hw.HostMemory, nil
	case MemTypeDeviceIntel:
		memory = hw.DeviceMemory
	case MemTypeSharedIntel:
		memory = hw.SharedMemory
	default:
		return Data{}, Errorf(InvalidValue, "%#x is not a kind of unified shared memory", kind)
	}
	if _, err := c.indexOf(a.device); err != nil && (a.device != nil || kind == MemTypeDeviceIntel) {
		return Data{}, err
	}
	_, err := properties.parse(InvalidProperty, func(name, value uint64) error {
		const placement = MemAllocInitialPlacementDeviceIntel | MemAllocInitialPlacementHostIntel
		if name != MemAllocFlagsIntel {
			return unknownProperty(InvalidProperty, name)
		}
		if a.flags = value; value&^(MemAllocWriteCombinedIntel|placement) != 0 || value&placement == placement {
			return Errorf(InvalidProperty, "%#x is not a valid set of allocation flags", value)
		}
		return nil
	})
	if err != nil {
		return Data{}, err
	}
	return c.allocateShared(a, memory, size, alignment)
}

// FreeUSM frees what AllocUSM returned, once the commands enqueued so far have
// ended. If asked to, it waits for those that may use the memory.
func (c *Context) FreeUSM(p unsafe.Pointer, block bool) error {
	if a := c.shared.find(Unsized(p).address()); a != nil && block {
		c.eachQueue(func(q *schedule.Queue) {
			q.WaitForMatching(func(w schedule.Work) bool { return w.(*command).mayReach(a) })
		})
	}
	return c.freeShared(p)
}

func (c *command) mayReach(a *sharedAllocation) bool {
	inside := func(s hw.Side) bool { return a.overlaps(spanOf(uint64(s.Address), 1)) }
	switch o := c.operation.(type) {
	case nil:
		return c.kind == CommandNativeKernel
	case *transfer:
		return inside(o.Dst) || inside(o.Src)
	case *fill:
		return inside(o.dst)
	case *launch:
		return c.indirect || len(o.pointers) > 0 || a.overlapsAny(o.reached)
	}
	return true
}

// USMInfo answers clGetMemAllocInfoINTEL for any pointer.
func (c *Context) USMInfo(p unsafe.Pointer, param uint32) (any, error) {
	a := c.shared.find(Unsized(p).address())
	if a == nil || a.kind == 0 {
		a = &sharedAllocation{kind: MemTypeUnknownIntel}
	}
	switch param {
	case MemAllocTypeIntel:
		return a.kind, nil
	case MemAllocBasePtrIntel:
		return dataAt(hw.Address(a.start), 0).pointer, nil
	case MemAllocSizeIntel:
		return a.size(), nil
	case MemAllocDeviceIntel:
		return a.device, nil
	case MemAllocFlagsIntel:
		return a.flags, nil
	}
	return nil, unknownQuery("an allocation", param)
}

// CopyUSM copies between unified shared memory or the host's own.
func (q *Queue) CopyUSM(dst, src unsafe.Pointer, size uint64, s Sync) error {
	c := q.newCommand(CommandMemcpyIntel)
	return q.enqueue(c, c.copyShared(Raw(dst, size), Raw(src, size)), s)
}

// FillUSM repeats a pattern over unified shared memory.
func (q *Queue) FillUSM(dst, pattern Data, s Sync) error {
	c := q.newCommand(CommandMemfillIntel)
	return q.enqueue(c, c.fillShared(dst, pattern), s)
}

// MigrateUSM says where unified shared memory is needed next.
func (q *Queue) MigrateUSM(region Data, flags uint64, s Sync) error {
	return q.moveShared(q.newCommand(CommandMigratememIntel), checkMigrationFlags(flags), flags&MigrateMemObjectHost != 0, s, region)
}

// AdviseUSM takes advice on unified shared memory. The extension defines none but zero.
func (q *Queue) AdviseUSM(region Data, advice uint32, s Sync) error {
	var err error
	if advice != 0 {
		err = Errorf(InvalidValue, "advice %#x is not supported", advice)
	}
	c := q.newCommand(CommandMemadviseIntel)
	return q.enqueue(c, firstError(err, c.checkShared("the pointer", region, true)), s)
}
