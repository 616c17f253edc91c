package stream

import (
	"errors"

	"gocl/internal/dynlib"
)

// A device opens on first use. That takes a large part of a second, so it then stays
// open, unless it serves one process at a time. A failure is not remembered, since the
// GPU may have been full or taken only for a moment.

func (d *device) open() (err error) {
	if d.isOpen.Load() {
		return nil
	}
	d.openMu.Lock()
	defer d.openMu.Unlock()
	if !d.isOpen.Load() {
		dynlib.WithoutSignals(func() { err = d.start() })
		d.isOpen.Store(err == nil)
	}
	return err
}

func (d *device) start() error {
	current, err := d.vendor.Open()
	if err != nil {
		return err
	}
	d.context = d.api.bound(current)
	if err = d.anchorClock(); err != nil {
		return errors.Join(err, d.stop())
	}
	return nil
}

// Claim implements hw.Claimer. Only opening an exclusive device shows whether it is free.
func (d *device) Claim() error {
	if d.vendor.IsExclusive() {
		return d.open()
	}
	return nil
}

// Yield implements hw.Claimer.
func (d *device) Yield() error {
	d.openMu.Lock()
	defer d.openMu.Unlock()
	if !d.isOpen.Load() || !d.vendor.IsExclusive() {
		return nil
	}
	if d.users.Load() > 0 || d.events.inUse() > d.staging.events()+1 || d.InUse() { // the one is the clock's
		return errors.New("the device is still in use")
	}
	d.isOpen.Store(false)
	return d.stop()
}

// stop frees all that was kept for reuse, since the host's own CUDA code may keep the context alive.
func (d *device) stop() error {
	failures := []error{d.FreeSpares()}
	each := func(f *Function, handles ...uintptr) {
		for _, handle := range handles {
			if handle != 0 {
				failures = append(failures, d.context.CallWithNumbers(f, handle))
			}
		}
	}
	each(&d.api.EventDestroy, d.clock.anchor)
	each(&d.api.EventDestroy, d.events.timed...)
	each(&d.api.EventDestroy, d.events.untimed...)
	for _, sl := range d.staging.idle {
		each(&d.api.EventDestroy, sl.inUse)
		each(&d.api.HostFree, uintptr(sl.base))
	}
	each(&d.api.HostFree, d.flags.pages...)
	for _, streams := range d.streams.idle {
		each(&d.api.StreamDestroy, streams...)
	}
	d.clock.anchor, d.events, d.staging, d.flags, d.streams = 0, eventPool{}, staging{}, flagPool{}, streamPool{}
	return errors.Join(append(failures, d.vendor.Close())...)
}
