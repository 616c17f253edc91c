package stream

import (
	"errors"
	"fmt"
	"unsafe"

	"gocl/hw"
)

func (d *device) AllocateBlock(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	if kind == hw.MirroredMemory {
		return d.allocateMirrored(size)
	}
	base, err := d.askVendor(kind, size)
	return hw.Address(base), err
}

func (d *device) askVendor(kind hw.MemoryKind, size uint64) (uintptr, error) {
	switch kind {
	case hw.DeviceMemory:
		return d.context.Create(&d.api.DeviceAlloc, uintptr(size))
	case hw.HostMemory:
		return d.context.Create(&d.api.HostAlloc, uintptr(size), hostAllocPortable|hostAllocMapped|d.quirks.HostFlags)
	}
	// The vendors promise more shared memory than the card has, and thrash or hang when it is used.
	free, err := d.FreeBytes()
	if err != nil {
		return 0, err
	}
	if available := free - min(free, d.SharedBytes()); size > available {
		return 0, fmt.Errorf("%w: %d bytes of shared memory, with %d free", hw.ErrOutOfMemory, size, available)
	}
	base, err := d.context.Create(&d.api.ManagedAlloc, uintptr(size), memAttachGlobal)
	if err != nil {
		return 0, err
	}
	if err = d.vendor.PrepareShared(d.context, base, size); err != nil {
		return 0, errors.Join(err, d.context.Call(&d.api.DeviceFree, base))
	}
	return base, nil
}

func (d *device) FreeBlock(block hw.Allocation) error {
	if block.Kind == hw.MirroredMemory {
		return d.freeMirrored(block.Base)
	}
	free := &d.api.DeviceFree
	if block.Kind == hw.HostMemory {
		free = &d.api.HostFree
	}
	return d.context.Call(free, uintptr(block.Base))
}

// FreeBytes implements hw.MemoryReporter.
func (d *device) FreeBytes() (uint64, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	var total uint64
	free, err := d.context.Create(&d.api.MemInfo, uintptr(unsafe.Pointer(&total)))
	return uint64(free), err
}
