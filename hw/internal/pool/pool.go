// Package pool tracks a GPU's allocations, and keeps freed memory for reuse.
package pool

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidwall/btree"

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

// Vendor is where a pool's blocks come from.
type Vendor interface {
	AllocateBlock(kind hw.MemoryKind, size uint64) (hw.Address, error)
	FreeBlock(hw.Allocation) error
}

// New returns the pool of a device with so many bytes of memory.
func New(vendor Vendor, memoryBytes uint64) *Pool {
	return &Pool{vendor: vendor, memoryBytes: memoryBytes, spareLimit: min(memoryBytes/spareShareOfAll, maxSpareBytes)}
}

// Pool is the memory methods of an hw.Device. Nothing unfinished uses memory
// that is freed, so any queue may have it at once.
type Pool struct {
	vendor                  Vendor
	memoryBytes, spareLimit uint64
	// onCard counts the blocks, live or spare, that are not in the host.
	onCard atomic.Uint64

	mu         sync.Mutex
	live       btree.Map[hw.Address, hw.Allocation] // by Base
	spare      []hw.Allocation                      // oldest first; Size is the capacity
	spareBytes uint64
	liveShared uint64
}

// capacityFor rounds a size up by at most an eighth, so that similar sizes share blocks.
func capacityFor(size uint64) uint64 {
	const smallest, largePage = 512, 2 << 20
	return target.AlignUp(size, min(max(uint64(1)<<bits.Len64(size)/16, smallest), largePage))
}

// Allocate is hw.Device.Allocate.
func (p *Pool) Allocate(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	capacity := capacityFor(size)
	if capacity < size {
		return 0, fmt.Errorf("%w: %d bytes", hw.ErrOutOfMemory, size)
	}
	base, ok := p.takeSpare(kind, capacity)
	if !ok {
		var err error
		if base, err = p.Reserve(kind, capacity); err != nil {
			return 0, err
		}
	}
	p.add(hw.Allocation{Base: base, Size: size, Kind: kind})
	return base, nil
}

// Reserve returns a block that the pool does not track. It gives up the spare blocks rather than fail.
func (p *Pool) Reserve(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	base, err := p.newBlock(kind, size)
	if errors.Is(err, hw.ErrOutOfMemory) {
		if err = p.trim(0); err == nil {
			base, err = p.newBlock(kind, size)
		}
	}
	return base, err
}

// newBlock keeps within the device's memory, which a setting may have made less than the card's.
func (p *Pool) newBlock(kind hw.MemoryKind, size uint64) (base hw.Address, err error) {
	if kind == hw.HostMemory {
		return p.vendor.AllocateBlock(kind, size)
	}
	if used := p.onCard.Add(size); size > p.memoryBytes || used > p.memoryBytes {
		err = fmt.Errorf("%w: %d bytes, with %d of %d in use", hw.ErrOutOfMemory, size, used-size, p.memoryBytes)
	} else {
		base, err = p.vendor.AllocateBlock(kind, size)
	}
	if err != nil {
		p.onCard.Add(-size)
	}
	return base, err
}

// Free is hw.Device.Free.
func (p *Pool) Free(base hw.Address) error {
	if !p.retire(base) {
		return fmt.Errorf("%#x is not the start of an allocation", base)
	}
	return p.trim(p.spareLimit)
}

// InUse reports whether any allocation is live.
func (p *Pool) InUse() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.live.Len() > 0
}

// FreeSpares gives the vendor back all the memory that was kept for reuse.
func (p *Pool) FreeSpares() error { return p.trim(0) }

// trim returns blocks to the vendor until at most limit bytes are spare.
func (p *Pool) trim(limit uint64) error {
	for {
		block, ok := p.takeExcess(limit)
		if !ok {
			return nil
		}
		if block.Kind != hw.HostMemory {
			p.onCard.Add(-block.Size)
		}
		if err := p.vendor.FreeBlock(block); err != nil {
			return err
		}
	}
}

// Lookup is hw.Device.Lookup.
func (p *Pool) Lookup(address hw.Address) (found hw.Allocation, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live.Descend(address, func(base hw.Address, a hw.Allocation) bool {
		if ok = uint64(address-base) < a.Size; ok {
			found = a
		}
		return false
	})
	return found, ok
}

func (p *Pool) add(a hw.Allocation) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live.Set(a.Base, a)
	if a.Kind == hw.SharedMemory {
		p.liveShared += a.Size
	}
}

// retire makes an allocation spare.
func (p *Pool) retire(base hw.Address) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	block, ok := p.live.Delete(base)
	if !ok {
		return false
	}
	if block.Kind == hw.SharedMemory {
		p.liveShared -= block.Size
	}
	block.Size = capacityFor(block.Size)
	p.spare = append(p.spare, block)
	p.spareBytes += block.Size
	return true
}

// SharedBytes is what may yet move to the card, where it does not count as used until it does.
func (p *Pool) SharedBytes() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.liveShared
}

func (p *Pool) takeSpare(kind hw.MemoryKind, capacity uint64) (hw.Address, bool) {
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
func (p *Pool) takeExcess(limit uint64) (hw.Allocation, bool) {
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

func (p *Pool) removeSpare(i int) hw.Allocation {
	block := p.spare[i]
	p.spare = slices.Delete(p.spare, i, i+1)
	p.spareBytes -= block.Size
	return block
}
