package fake

import (
	"errors"
	"fmt"
	"time"

	"gocl/hw"
)

type queue struct {
	inner  hw.Queue
	device *Device
}

func (q *queue) Copy(c *hw.Copy) error {
	d := q.device
	if err := d.enter("Copy"); err != nil {
		return err
	}
	for _, side := range []hw.Side{c.Dst, c.Src} {
		if side.Host {
			continue
		}
		if err := d.checkRange(side.Address, c.Size[0]+(c.Size[1]-1)*side.RowPitch+(c.Size[2]-1)*side.SlicePitch); err != nil {
			return err
		}
	}
	d.mu.Lock()
	d.counts.CopiedBytes += c.Size[0] * c.Size[1] * c.Size[2]
	d.mu.Unlock()
	return q.inner.Copy(c)
}

func (q *queue) Fill(dst hw.Address, pattern []byte, size uint64) error {
	if err := errors.Join(q.device.enter("Fill"), q.device.checkRange(dst, size)); err != nil {
		return err
	}
	return q.inner.Fill(dst, pattern, size)
}

func (q *queue) Launch(l *hw.Launch) error {
	if err := q.device.enter("Launch"); err != nil {
		return err
	}
	for i, limit := range q.device.info.MaxGroups {
		if l.Groups[i] > limit {
			return fmt.Errorf("%w: %v groups exceed the grid", hw.ErrOutOfResources, l.Groups)
		}
	}
	return q.inner.Launch(l)
}

func (q *queue) Record(timed bool) (hw.Event, error) {
	inner, err := create(q.device, "Record", "event", func() (hw.Event, error) { return q.inner.Record(timed) })
	if err != nil {
		return nil, err
	}
	return &event{inner, q.device}, nil
}

func (q *queue) Await(other hw.Event) error {
	if err := q.device.enter("Await"); err != nil {
		return err
	}
	e, ok := other.(*event)
	if !ok || e.device != q.device {
		return errors.New("the event belongs to another device")
	}
	return q.inner.Await(e.inner)
}

// Prefetch implements hw.Prefetcher, and only counts.
func (q *queue) Prefetch(start hw.Address, size uint64, toHost bool) error {
	d := q.device
	if err := errors.Join(d.enter("Prefetch"), d.checkRange(start, size)); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if toHost {
		d.counts.PrefetchedToHost += size
	} else {
		d.counts.PrefetchedToDevice += size
	}
	return nil
}

// Idle is always false on a device that poses as a GPU.
func (q *queue) Idle() bool {
	idler, ok := q.inner.(hw.Idler)
	return ok && q.device.info.HostMemory && idler.Idle()
}

func (q *queue) Finish() error { return q.device.leave("Finish", q.inner.Finish()) }

func (q *queue) Close() error {
	q.device.track("queue", -1)
	return q.device.leave("Close", q.inner.Close())
}

type event struct {
	inner  hw.Event
	device *Device
}

func (e *event) Wait() error { return e.device.leave("Wait", e.inner.Wait()) }

// Done consults the script only once the work has ended, so that a failure never
// lets the caller free memory that is in use.
func (e *event) Done() (bool, error) {
	done, err := e.inner.Done()
	if !done {
		return false, err
	}
	return true, e.device.leave("Done", err)
}

func (e *event) Time() (time.Duration, error) {
	if err := e.device.enter("Time"); err != nil {
		return 0, err
	}
	return e.inner.Time()
}

func (e *event) Release() {
	e.device.track("event", -1)
	e.inner.Release()
}
