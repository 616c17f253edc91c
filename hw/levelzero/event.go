package levelzero

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"gocl/hw"
	"gocl/hw/internal/poll"
	"gocl/hw/levelzero/ze"
)

// marker is one of Level Zero's events, and a place for its time stamp.
type marker struct {
	handle uintptr
	stamp  *uint64
}

// markerPool keeps markers that are reset. It grows by the driver's own pools, and never shrinks.
type markerPool struct {
	mu   sync.Mutex
	free []marker
}

const markersPerPool = 128

func (d *device) takeMarker() (marker, error) {
	p := &d.markers
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		if err := d.addMarkers(); len(p.free) == 0 {
			return marker{}, err
		}
	}
	m := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	return m, nil
}

func (d *device) addMarkers() error {
	stamps, err := d.AllocateBlock(hw.HostMemory, 8*markersPerPool)
	if err != nil {
		return err
	}
	desc := ze.EventPoolDesc{Stype: ze.StructureTypeEventPoolDesc, Flags: ze.EventPoolFlagHostVisible, Count: markersPerPool}
	events, err := d.eventPoolCreate.create(d.context, uintptr(unsafe.Pointer(&desc)), 1, uintptr(unsafe.Pointer(&d.handle)))
	if err != nil {
		return errors.Join(err, d.FreeBlock(hw.Allocation{Base: stamps}))
	}
	slots := *(**[markersPerPool]uint64)(unsafe.Pointer(&stamps))
	for i := range uint32(markersPerPool) {
		desc := ze.EventDesc{Stype: ze.StructureTypeEventDesc, Index: i, Signal: ze.EventScopeFlagHost, Wait: ze.EventScopeFlagHost}
		handle, err := d.eventCreate.create(events, uintptr(unsafe.Pointer(&desc)))
		if err != nil {
			return err
		}
		d.markers.free = append(d.markers.free, marker{handle, &slots[i]})
	}
	return nil
}

// recycle drops a marker that cannot be reset, as on a lost device.
func (d *device) recycle(m marker) {
	if d.eventHostReset.call(m.handle) == nil {
		d.markers.mu.Lock()
		defer d.markers.mu.Unlock()
		d.markers.free = append(d.markers.free, m)
	}
}

// event is an hw.Event. Its marker may be reset only when the device has
// signalled it and no command waits for it, so its queue and each queue that
// awaits it hold it as its user does.
type event struct {
	device *device
	marker
	holders atomic.Int32
	done    atomic.Bool
	timed   bool
	// cleanups release what the commands before this event use, once it is done.
	cleanups  []func()
	submitted time.Time
}

func (e *event) hold() *event {
	e.holders.Add(1)
	return e
}

func (e *event) Release() {
	if e.holders.Add(-1) == 0 {
		e.device.recycle(e.marker)
	}
}

// signalled uses the call at which the driver prints the output of the kernel that signals the event.
func (e *event) signalled() (bool, error) {
	if e.done.Load() {
		return true, nil
	}
	err := e.device.eventHostSynchronize.call(e.handle, 0)
	if errors.Is(err, errNotReady) {
		return false, nil
	}
	e.done.Store(err == nil)
	return true, err
}

// Done asks after the device too, since a hang leaves events as they are.
func (e *event) Done() (bool, error) {
	if done, err := e.signalled(); done {
		return true, err
	}
	err := e.device.checkForHang(e)
	return err != nil, err
}

func (e *event) Wait() error {
	const patience = 20 * time.Millisecond // asking after the device takes a system call
	start := time.Now()
	return poll.Until(func() (bool, error) {
		if time.Since(start) > patience {
			return e.Done()
		}
		return e.signalled()
	})
}

func (e *event) Time() (time.Duration, error) {
	done, err := e.signalled()
	switch {
	case err != nil:
		return 0, err
	case !done || !e.timed:
		return 0, errors.New("only a timed event that has completed has a time")
	}
	return e.device.timeOf(atomic.LoadUint64(e.stamp), e.submitted)
}
