package stream

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"gocl/hw"
	"gocl/target"
)

// Bounds on the freed memory that is kept for reuse. The vendors' own calls take
// as long as ten launches, and their free waits for the whole device.
const (
	maxSpareBlocks  = 1024
	maxSpareBytes   = 2 << 30
	spareShareOfAll = 16
)

// pool tracks a device's allocations. Nothing unfinished uses memory that is
// freed, so any queue may have it at once.
type pool struct {
	mu         sync.Mutex
	live       []hw.Allocation // by Base
	spare      []hw.Allocation // oldest first; Size is the capacity
	spareBytes uint64
	liveShared uint64
}

// capacityFor rounds a size up by at most an eighth, so that similar sizes share blocks.
func capacityFor(size uint64) uint64 {
	const smallest, largePage = 512, 2 << 20
	return target.AlignUp(size, min(max(uint64(1)<<bits.Len64(size)/16, smallest), largePage))
}

func (d *device) Allocate(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	if err := d.open(); err != nil {
		return 0, err
	}
	capacity := capacityFor(size)
	if capacity < size {
		return 0, fmt.Errorf("%w: %d bytes", hw.ErrOutOfMemory, size)
	}
	base, ok := d.memory.takeSpare(kind, capacity)
	if !ok {
		var err error
		if base, err = d.allocateBlock(kind, capacity); err != nil {
			return 0, err
		}
	}
	d.memory.add(hw.Allocation{Base: base, Size: size, Kind: kind})
	return base, nil
}

// allocateBlock gives up the spare blocks rather than fail.
func (d *device) allocateBlock(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	base, err := d.askVendor(kind, size)
	if errors.Is(err, hw.ErrOutOfMemory) {
		if err = d.trimPool(0); err == nil {
			base, err = d.askVendor(kind, size)
		}
	}
	return hw.Address(base), err
}

func (d *device) askVendor(kind hw.MemoryKind, size uint64) (uintptr, error) {
	switch kind {
	case hw.DeviceMemory:
		return d.context.Create(&d.api.DeviceAlloc, uintptr(size))
	case hw.HostMemory:
		return d.context.Create(&d.api.HostAlloc, uintptr(size), hostAllocPortable|hostAllocMapped)
	}
	// The vendors promise more shared memory than the card has, and thrash or hang when it is used.
	var total uint64
	free, err := d.context.Create(&d.api.MemInfo, uintptr(unsafe.Pointer(&total)))
	if err != nil {
		return 0, err
	}
	if available := uint64(free) - min(uint64(free), d.memory.sharedBytes()); size > available {
		return 0, fmt.Errorf("%w: %d bytes of shared memory, with %d free", hw.ErrOutOfMemory, size, available)
	}
	return d.context.Create(&d.api.ManagedAlloc, uintptr(size), memAttachGlobal)
}

func (d *device) Free(base hw.Address) error {
	if !d.memory.retire(base) {
		return fmt.Errorf("%#x is not the start of an allocation", base)
	}
	return d.trimPool(min(d.info.MemoryBytes/spareShareOfAll, maxSpareBytes))
}

// trimPool returns blocks to the vendor until at most limit bytes are spare.
func (d *device) trimPool(limit uint64) error {
	for {
		block, ok := d.memory.takeExcess(limit)
		if !ok {
			return nil
		}
		free := &d.api.DeviceFree
		if block.Kind == hw.HostMemory {
			free = &d.api.HostFree
		}
		if err := d.context.Call(free, uintptr(block.Base)); err != nil {
			return err
		}
	}
}

func (d *device) Lookup(address hw.Address) (hw.Allocation, bool) {
	p := &d.memory
	p.mu.Lock()
	defer p.mu.Unlock()
	i, exact := p.search(address)
	if !exact {
		i--
	}
	if i < 0 || uint64(address-p.live[i].Base) >= p.live[i].Size {
		return hw.Allocation{}, false
	}
	return p.live[i], true
}

func (p *pool) search(address hw.Address) (int, bool) {
	return slices.BinarySearchFunc(p.live, address, func(a hw.Allocation, b hw.Address) int { return cmp.Compare(a.Base, b) })
}

func (p *pool) add(a hw.Allocation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, _ := p.search(a.Base)
	p.live = slices.Insert(p.live, i, a)
	if a.Kind == hw.SharedMemory {
		p.liveShared += a.Size
	}
}

// retire makes an allocation spare.
func (p *pool) retire(base hw.Address) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i, ok := p.search(base)
	if !ok {
		return false
	}
	block := p.live[i]
	if block.Kind == hw.SharedMemory {
		p.liveShared -= block.Size
	}
	block.Size = capacityFor(block.Size)
	p.live, p.spare = slices.Delete(p.live, i, i+1), append(p.spare, block)
	p.spareBytes += block.Size
	return true
}

// sharedBytes is what may yet move to the card, where it does not count as used until it does.
func (p *pool) sharedBytes() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.liveShared
}

func (p *pool) takeSpare(kind hw.MemoryKind, capacity uint64) (hw.Address, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, block := range slices.Backward(p.spare) {
		if block.Kind == kind && block.Size == capacity {
			return p.removeSpare(i).Base, true
		}
	}
	return 0, false
}

// takeExcess removes the oldest spare block while there are too many, or the
// newest if it could never stay.
func (p *pool) takeExcess(limit uint64) (hw.Allocation, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spareBytes <= limit && len(p.spare) <= maxSpareBlocks {
		return hw.Allocation{}, false
	}
	if newest := len(p.spare) - 1; p.spare[newest].Size > limit {
		return p.removeSpare(newest), true
	}
	return p.removeSpare(0), true
}

func (p *pool) removeSpare(i int) hw.Allocation {
	block := p.spare[i]
	p.spare = slices.Delete(p.spare, i, i+1)
	p.spareBytes -= block.Size
	return block
}
