package pool

import (
	"errors"
	"testing"

	"gocl/hw"
)

// endless is a vendor that never runs out.
type endless struct{ next hw.Address }

func (v *endless) AllocateBlock(_ hw.MemoryKind, size uint64) (hw.Address, error) {
	v.next += hw.Address(size)
	return v.next - hw.Address(size) + 4096, nil
}

func (*endless) FreeBlock(hw.Allocation) error { return nil }

func TestCardsMemoryBoundsLiveAndSpareBlocks(t *testing.T) {
	const card = 64 << 20
	p := New(&endless{}, card)
	allocate := func(kind hw.MemoryKind, size uint64) hw.Address {
		t.Helper()
		base, err := p.Allocate(kind, size)
		if err != nil {
			t.Fatal(err)
		}
		return base
	}
	p.Free(allocate(hw.DeviceMemory, 1<<20)) // stays spare until its room is needed
	allocate(hw.DeviceMemory, card/2)
	shared := allocate(hw.SharedMemory, card/2)
	allocate(hw.HostMemory, card)
	if _, err := p.Allocate(hw.DeviceMemory, 1); !errors.Is(err, hw.ErrOutOfMemory) {
		t.Errorf("a full card gives %v", err)
	}
	p.Free(shared)
	allocate(hw.DeviceMemory, card/2)
}
