package stream

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/hw/internal/poll"
)

// eventPool keeps the vendor's events for reuse. One may be recorded again
// before it completes: whatever awaits it has noted the earlier record.
type eventPool struct {
	mu             sync.Mutex
	timed, untimed []uintptr
}

func (p *eventPool) list(timed bool) *[]uintptr {
	if timed {
		return &p.timed
	}
	return &p.untimed
}

func (p *eventPool) take(timed bool) (handle uintptr, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := p.list(timed)
	if len(*list) == 0 {
		return 0, false
	}
	handle, *list = (*list)[len(*list)-1], (*list)[:len(*list)-1]
	return handle, true
}

func (p *eventPool) put(handle uintptr, timed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	list := p.list(timed)
	*list = append(*list, handle)
}

// mark records a vendor's event, which the caller puts back in the pool.
func (q *queue) mark(timed bool) (handle uintptr, err error) {
	handle, ok := q.events.take(timed)
	if !ok {
		flags := uintptr(eventDisableTiming)
		if timed {
			flags = 0
		}
		if handle, err = q.context.Create(&q.api.EventCreate, flags); err != nil {
			return 0, err
		}
	}
	if err = q.context.Call(&q.api.EventRecord, handle, q.stream); err != nil {
		q.events.put(handle, timed)
		return 0, err
	}
	return handle, nil
}

// reached polls a vendor's event. One that has failed counts as reached.
func (d *device) reached(handle uintptr) (bool, error) {
	status := d.context.status(&d.api.EventQuery, handle)
	if status == statusNotReady {
		return false, nil
	}
	return true, d.api.check(&d.api.EventQuery, status)
}

func (d *device) await(handle uintptr) error {
	return poll.Until(func() (bool, error) { return d.reached(handle) })
}

// event is an hw.Event.
type event struct {
	device *device
	// handle changes only once the event is done, when the clock takes it for its anchor.
	handle atomic.Uintptr
	done   atomic.Bool
	timed  bool

	// The host's clock just before the event was recorded, and soon after it was first seen done.
	recorded time.Duration
	seen     atomic.Int64
	// time is zero until it has been asked for. The clock's lock guards it.
	time time.Duration
}

func (q *queue) Record(timed bool) (hw.Event, error) {
	e := &event{device: q.device, timed: timed}
	if timed {
		e.recorded = q.clock.now()
	}
	defer q.submitted.Add(1)
	handle, err := q.mark(timed)
	if err != nil {
		return nil, err
	}
	e.handle.Store(handle)
	return e, nil
}

func (e *event) complete() {
	if e.timed {
		e.seen.CompareAndSwap(0, int64(e.device.clock.now()))
	}
	e.done.Store(true)
}

func (e *event) Wait() error {
	if e.done.Load() {
		return nil
	}
	err := e.device.await(e.handle.Load())
	if err == nil {
		e.complete()
	}
	return err
}

func (e *event) Done() (bool, error) {
	if e.done.Load() {
		return true, nil
	}
	done, err := e.device.reached(e.handle.Load())
	if done && err == nil {
		e.complete()
	}
	return done, err
}

func (e *event) Time() (time.Duration, error) {
	done, err := e.Done()
	switch {
	case err != nil:
		return 0, err
	case !done || !e.timed:
		return 0, errors.New("only a timed event that has completed has a time")
	}
	return e.device.timeOf(e)
}

func (e *event) Release() { e.device.events.put(e.handle.Load(), e.timed) }
