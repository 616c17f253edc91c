package levelzero

import (
	"errors"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/internal/contain"
	"gocl/internal/dynlib"
)

// sharedMemory makes a device an hw.Migrator.
//
// A discrete GPU's driver moves shared allocations to the card, whole, as a command that may use them
// is appended, and takes away the host's access. When the host faults on one, it copies that back,
// without waiting for any command. So a system call would fail on mapped memory, and a host that used
// one part of an allocation would undo what a running kernel writes to another part.
type sharedMemory struct {
	// allocated says that the device has had shared memory.
	allocated atomic.Bool

	mu sync.Mutex
	// mappings counts the mappings of each allocation that has some, by its base.
	mappings map[hw.Address]int
	queues   map[*queue]bool
}

func (s *sharedMemory) addQueue(q *queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[q] = true
}

func (s *sharedMemory) removeQueue(q *queue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.queues, q)
}

// keepFaultsRecoverable follows each call in which the driver may install its handler for those faults:
// zeInit before October 2025, the first shared allocation since, and on some releases any move to the card.
func keepFaultsRecoverable() { dynlib.UseSignalStack(unix.SIGSEGV) }

func (d *device) Map(on hw.Queue, start hw.Address, size uint64) error {
	a, ok := d.Lookup(start)
	if !ok || a.Kind != hw.SharedMemory || !d.discrete {
		return nil
	}
	s := &d.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mappings[a.Base]++
	var err error
	for q := range s.queues {
		// Other queues may be at work on the rest of the allocation.
		if on == hw.Queue(q) || size < a.Size {
			err = errors.Join(err, q.Finish())
		}
	}
	return errors.Join(err, moveToHost(a.Base))
}

func (d *device) Unmap(start hw.Address) {
	a, _ := d.Lookup(start)
	s := &d.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.mappings[a.Base]--; s.mappings[a.Base] <= 0 {
		delete(s.mappings, a.Base)
	}
}

// Free also ends an allocation's mappings.
func (d *device) Free(base hw.Address) error {
	// A queue frees its pinned memory within Finish, which Map calls with the lock held.
	if a, _ := d.Lookup(base); a.Kind == hw.SharedMemory {
		d.shared.mu.Lock()
		delete(d.shared.mappings, base)
		d.shared.mu.Unlock()
	}
	return d.Pool.Free(base)
}

// restoreMappings follows each command. If memory is mapped, it waits for the command and brings that back.
func (q *queue) restoreMappings() error {
	keepFaultsRecoverable()
	s := &q.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.mappings) == 0 {
		return nil
	}
	err := q.Finish()
	for base := range s.mappings {
		err = errors.Join(err, moveToHost(base))
	}
	return err
}

func moveToHost(base hw.Address) error {
	return contain.Call(func() error {
		atomic.LoadUint32(*(**uint32)(unsafe.Pointer(&base)))
		return nil
	})
}
