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
	created        atomic.Int64
}

// inUse counts the events that are not in the pool.
func (p *eventPool) inUse() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.created.Load()) - len(p.timed) - len(p.untimed)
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

// takeEvent returns a vendor's event, which the caller puts back in the pool.
func (d *device) takeEvent(timed bool) (uintptr, error) {
	if handle, ok := d.events.take(timed); ok {
		return handle, nil
	}
	flags := d.quirks.EventFlags
	if !timed {
		flags |= eventDisableTiming
	}
	handle, err := d.context.Create(&d.api.EventCreate, flags)
	if err == nil {
		d.events.created.Add(1)
	}
	return handle, err
}

func (q *queue) record(handle uintptr) error {
	return q.context.CallWithNumbers(&q.api.EventRecord, handle, q.stream)
}

// mark is takeEvent and record.
func (q *queue) mark(timed bool) (uintptr, error) {
	handle, err := q.takeEvent(timed)
	if err != nil {
		return 0, err
	}
	if err = q.record(handle); err != nil {
		q.events.put(handle, timed)
		return 0, err
	}
	return handle, nil
}

// query asks whether an event or a stream is done. One that has failed is.
func (d *device) query(f *Function, handle uintptr) (bool, error) {
	status := d.context.status(f, handle)
	if status == statusNotReady {
		return false, nil
	}
	return true, d.api.check(f, status)
}

func (d *device) reached(handle uintptr) (bool, error) { return d.query(&d.api.EventQuery, handle) }

func (d *device) await(handle uintptr) error {
	return poll.Until(func() (bool, error) { return d.reached(handle) })
}

// event is an hw.Event.
type event struct {
	queue *queue
	// handle changes only once the event is done, when the clock takes it for its anchor.
	handle atomic.Uintptr
	done   atomic.Bool
	timed  bool
	// place is the count of the queue's calls before it.
	place uint64

	// inRing is true until the queue's feeder has recorded the event, as its call number turn.
	inRing atomic.Bool
	turn   uint32

	// The host's clock just before the event was recorded, and soon after it was first seen done.
	recorded time.Duration
	seen     atomic.Int64
	// time is zero until it has been asked for. The clock's lock guards it.
	time time.Duration
}

func (q *queue) Record(timed bool) (hw.Event, error) {
	handle, err := q.takeEvent(timed)
	if err != nil {
		return nil, err
	}
	e := &event{queue: q, timed: timed, place: q.submitted.Load()}
	e.handle.Store(handle)
	if timed {
		e.recorded = q.clock.now()
	}
	defer q.noteWork()
	if q.feeder.offerRecord(e) {
		return e, nil
	}
	if err := q.record(handle); err != nil {
		e.Release()
		return nil, err
	}
	return e, nil
}

// awaitRecord comes before any use of the handle, which until then stands for an earlier point.
func (e *event) awaitRecord() {
	if e.inRing.Load() {
		e.queue.feeder.waitUntilMade(e.turn, flushSpin)
	}
}

func (e *event) complete() {
	if e.timed {
		e.seen.CompareAndSwap(0, int64(e.queue.clock.now()))
	}
	e.done.Store(true)
}

// longBacklog is so many calls behind an event that the device stays busy while its waiter sleeps.
const longBacklog = 64

func (e *event) Wait() error {
	e.awaitRecord()
	return poll.Until(func() (bool, error) {
		done, err := e.Done()
		if !done && e.queue.submitted.Load()-e.place > longBacklog {
			poll.Doze()
		}
		return done, err
	})
}

func (e *event) Done() (bool, error) {
	if e.done.Load() {
		return true, nil
	}
	if e.inRing.Load() {
		return false, nil
	}
	done, err := e.queue.reached(e.handle.Load())
	if done && err == nil {
		if err = e.queue.feeder.failed(); err == nil {
			e.complete()
		}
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
	return e.queue.timeOf(e)
}

func (e *event) Release() {
	e.awaitRecord()
	e.queue.events.put(e.handle.Load(), e.timed)
}
