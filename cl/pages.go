package cl

import (
	"fmt"

	"golang.org/x/sys/unix"

	"gocl/hw"
)

// allocator is a source of memory: a driver's device, or pages.
type allocator interface {
	Allocate(kind hw.MemoryKind, size uint64) (hw.Address, error)
	Free(hw.Address) error
}

// pages is one allocation of host memory, which costs nothing until it is touched.
type pages struct{ mapped []byte }

func (p *pages) Allocate(_ hw.MemoryKind, size uint64) (_ hw.Address, err error) {
	p.mapped, err = unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return 0, fmt.Errorf("%w: mmap: %w", hw.ErrOutOfMemory, err)
	}
	return Slice(p.mapped).address(), nil
}

func (p *pages) Free(hw.Address) error { return unix.Munmap(p.mapped) }

// free is for destructors, which have nobody to tell of a failure.
func free(owner allocator, address hw.Address) {
	if address != 0 {
		logFailure("freeing memory", owner.Free(address))
	}
}
