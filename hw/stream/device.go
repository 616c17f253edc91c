package stream

import (
	"sync"
	"time"

	"gocl/hw"
)

// device is an hw.Device. Its context is made on first use and kept for the
// life of the process, since making one takes a large part of a second.
type device struct {
	api    *API
	vendor Vendor
	info   *hw.Info

	open func() error
	// context is set once open has succeeded, which it has if a queue, a program or an allocation exists.
	context *Context

	memory  pool
	events  eventPool
	clock   clock
	staging staging
}

// NewDevice returns a device, which is an hw.Recorder if the library has graphs.
func NewDevice(api *API, vendor Vendor, info *hw.Info) hw.Device {
	d := &device{api: api, vendor: vendor, info: info}
	d.clock.start = time.Now()
	d.open = sync.OnceValue(func() error {
		current, err := vendor.Open()
		if err != nil {
			return err
		}
		d.context = api.bound(current)
		return d.anchorClock()
	})
	if api.GraphInstantiate.Address != 0 {
		return recorder{d}
	}
	return d
}

func (d *device) Info() *hw.Info { return d.info }

func (d *device) Accepts(family string) bool { return d.vendor.Accepts(family) }

func (d *device) Now() (time.Duration, error) { return d.clock.now(), nil }

func (d *device) NewQueue() (hw.Queue, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	q, err := d.newQueue()
	if err != nil {
		return nil, err
	}
	return q, nil
}
