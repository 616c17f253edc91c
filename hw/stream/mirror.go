package stream

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/target"
)

// Mirrored memory is device memory with host pages at the same addresses. Moving it
// takes one copy at the bus's speed; managed memory takes four times as long, since
// each of its pages must be mapped and unmapped.
//
// The vendor leaves the host's side of a range of device addresses empty, and takes any
// address in it to mean the device's. So the host pages are mapped a second time, as
// the alias, and copies name them by that.

// MirrorVendor is a Vendor that can put device memory in a range of addresses that is the caller's alone.
type MirrorVendor interface {
	// AllocateRange takes a multiple of rangeUnit.
	AllocateRange(c *Context, size uint64) (hw.Address, error)
	FreeRange(c *Context, base hw.Address, size uint64) error
	Pin(c *Context, host hw.Address, size uint64) error
	Unpin(c *Context, host hw.Address) error
}

// rangeUnit is the size of the GPU's pages. Allocations of up to half of it share a range.
const rangeUnit = 2 << 20

// mirror is one range, which is cut into blocks of one size.
type mirror struct {
	base, alias      hw.Address
	size, blockBytes uint64
	free             []hw.Address
	// pinned is set at the first mapping: memory that the host never sees takes none of the host's.
	pinned bool
}

// mirrors holds a device's ranges and mappings.
type mirrors struct {
	mu sync.Mutex
	// byBlock gives the range of each block that is taken; withRoom lists those with a free one.
	byBlock  map[hw.Address]*mirror
	withRoom []*mirror
	mappings []mapping
}

func (d *device) allocateMirrored(size uint64) (hw.Address, error) {
	blockBytes := min(uint64(1)<<bits.Len64(size-1), target.AlignUp(size, rangeUnit))
	s := &d.mirrors
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.withRoom, func(m *mirror) bool { return m.blockBytes == blockBytes })
	if i < 0 {
		m, err := d.newMirror(blockBytes)
		if err != nil {
			return 0, err
		}
		i, s.withRoom = len(s.withRoom), append(s.withRoom, m)
	}
	m := s.withRoom[i]
	block := m.free[0]
	if m.free = m.free[1:]; len(m.free) == 0 {
		s.withRoom = slices.Delete(s.withRoom, i, i+1)
	}
	if s.byBlock == nil {
		s.byBlock = map[hw.Address]*mirror{}
	}
	s.byBlock[block] = m
	return block, nil
}

func (d *device) newMirror(blockBytes uint64) (m *mirror, err error) {
	vendor, ok := d.vendor.(MirrorVendor)
	if !ok || !d.info.MirroredMemory {
		return nil, errors.New("the device has no mirrored memory")
	}
	m = &mirror{size: max(blockBytes, rangeUnit), blockBytes: blockBytes}
	if m.base, err = vendor.AllocateRange(d.context, m.size); err != nil {
		return nil, err
	}
	alias, err := unix.MmapPtr(-1, 0, nil, uintptr(m.size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
	if err == nil {
		// With an old size of zero, this maps the same pages again.
		m.alias = hw.Address(alias)
		_, err = unix.MremapPtr(alias, 0, pointerTo(m.base), uintptr(m.size), unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	}
	if err != nil {
		return nil, errors.Join(hw.ErrOutOfMemory, err, d.freeMirror(m))
	}
	for at := uint64(0); at < m.size; at += blockBytes {
		m.free = append(m.free, m.base+hw.Address(at))
	}
	return m, nil
}

func (d *device) freeMirrored(block hw.Address) error {
	s := &d.mirrors
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.byBlock[block]
	delete(s.byBlock, block)
	if m.free = append(m.free, block); len(m.free) == 1 {
		s.withRoom = append(s.withRoom, m)
	}
	if uint64(len(m.free))*m.blockBytes < m.size {
		return nil
	}
	s.withRoom = slices.DeleteFunc(s.withRoom, func(other *mirror) bool { return other == m })
	return d.freeMirror(m)
}

// freeMirror leaves the host's side of the range as the vendor made it: taken, but empty.
func (d *device) freeMirror(m *mirror) (err error) {
	vendor := d.vendor.(MirrorVendor)
	if m.pinned {
		err = vendor.Unpin(d.context, m.alias)
	}
	if m.alias != 0 {
		const empty = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE | unix.MAP_FIXED
		_, failure := unix.MmapPtr(-1, 0, pointerTo(m.base), uintptr(m.size), unix.PROT_NONE, empty)
		err = errors.Join(err, failure, unix.MunmapPtr(pointerTo(m.alias), uintptr(m.size)))
	}
	return errors.Join(err, vendor.FreeRange(d.context, m.base, m.size))
}
