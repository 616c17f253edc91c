package cl

import "gocl/hw"

// A device that may serve one process at a time is claimed for as long as it is in a context.

// claimAll claims all the devices, or none.
func claimAll(devices []*Device) error {
	for i, d := range devices {
		if err := d.claim(); err != nil {
			yieldAll(devices[:i])
			return Errorf(DeviceNotAvailable, "%s cannot serve this process: %v", d.info.Name, err)
		}
	}
	return nil
}

func yieldAll(devices []*Device) {
	for _, d := range devices {
		d.yield()
	}
}

func (d *Device) isAvailable() bool {
	if d.claim() != nil {
		return false
	}
	d.yield()
	return true
}

func (d *Device) claim() error {
	claimer, ok := d.driver.(hw.Claimer)
	if !ok {
		return nil
	}
	d.serviceMu.Lock()
	defer d.serviceMu.Unlock()
	err := claimer.Claim()
	if err == nil {
		d.claims++
	}
	return err
}

func (d *Device) yield() {
	claimer, ok := d.driver.(hw.Claimer)
	if !ok {
		return
	}
	d.serviceMu.Lock()
	defer d.serviceMu.Unlock()
	if d.claims--; d.claims > 0 {
		return
	}
	if d.service != nil {
		logFailure("closing a queue", d.service.Close())
		d.service = nil
	}
	logFailure("giving back "+d.info.Name, claimer.Yield())
}
