package levelzero

import (
	"errors"
	"slices"
	"sync"
	"time"
	"unsafe"

	"gocl/hw"
	"gocl/hw/levelzero/ze"
	"gocl/internal/dynlib"
)

// engine is a part of the GPU that runs command lists, beside the other parts.
type engine uint8

const (
	computeEngine engine = iota
	copyEngine
	engines
)

// queue is an hw.Queue on an immediate command list for each engine. Only one is
// in use at a time, and events go to that one. So a queue of transfers stays on
// the copy engine, and never holds up the kernels of another queue.
type queue struct {
	*device
	// mu guards the lists, which are not safe for threads, against a concurrent Finish.
	mu      sync.Mutex
	lists   [engines]uintptr
	current engine
	// unfinished lists the events that the queue holds, oldest first.
	unfinished []*event
	// awaited holds the events that commands since the last of those wait for.
	awaited []*event
	host    hostWrites
}

func (d *device) NewQueue() (hw.Queue, error) {
	q := &queue{device: d}
	err := d.open()
	if err == nil {
		err = q.createList(computeEngine)
	}
	if err != nil {
		return nil, err
	}
	return q, nil
}

func (q *queue) createList(e engine) (err error) {
	desc := ze.CommandQueueDesc{
		Stype: ze.StructureTypeCommandQueueDesc, Ordinal: uint32(q.ordinals[e]), Mode: ze.CommandQueueModeAsynchronous,
	}
	if q.inOrder {
		desc.Flags = ze.CommandQueueFlagInOrder
	}
	// The driver starts threads at an engine's first use.
	dynlib.WithoutSignals(func() {
		q.lists[e], err = q.listCreateImmediate.create(q.context, q.handle, uintptr(unsafe.Pointer(&desc)))
	})
	return err
}

// Close waits first: an idle queue may still have its last barrier to run.
func (q *queue) Close() error {
	err := q.Finish()
	if errors.Is(err, hw.ErrDeviceLost) {
		err = nil
	}
	q.host.forget()
	for _, list := range q.lists {
		if list != 0 {
			err = errors.Join(err, q.listDestroy.call(list))
		}
	}
	return err
}

func (q *queue) list() uintptr { return q.lists[q.current] }

// on calls a function that appends commands, with the queue locked and an engine's list in use.
func (q *queue) on(e engine, appendCommands func() error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.moveTo(e); err != nil {
		return err
	}
	return appendCommands()
}

// moveTo has an engine take over, after the work that the other has been given.
func (q *queue) moveTo(e engine) error {
	if e == q.current {
		return nil
	}
	if q.lists[e] == 0 {
		if err := q.createList(e); err != nil {
			return err
		}
	}
	handover, err := q.mark(false)
	if err != nil {
		return err
	}
	defer handover.Release()
	if err = q.await(q.lists[e], handover); err == nil {
		q.current = e
	}
	return err
}

// ordered takes the result of appending a command, and keeps later ones behind it.
func (q *queue) ordered(err error) error {
	if err != nil || q.inOrder {
		return err
	}
	return q.appendBarrier.call(q.list(), 0, 0, 0)
}

func (q *queue) Record(timed bool) (hw.Event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e, err := q.mark(timed)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (q *queue) Await(other hw.Event) error {
	awaited, ok := other.(*event)
	if !ok || awaited.device != q.device {
		return errors.New("the event is not one of this device's")
	}
	if awaited.done.Load() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.host.unmarked = true
	return q.await(q.list(), awaited)
}

func (q *queue) await(list uintptr, e *event) error {
	err := q.appendBarrier.call(list, 0, 1, uintptr(unsafe.Pointer(&e.handle)))
	if err == nil {
		q.awaited = append(q.awaited, e.hold())
	}
	return err
}

func (q *queue) Finish() error {
	e, err := q.Record(false)
	if err != nil {
		return err
	}
	defer e.Release()
	err = e.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropFinished()
	return err
}

// mark appends a barrier that signals a new event, which the caller holds.
func (q *queue) mark(timed bool) (*event, error) {
	return q.signal(func(e *event) error {
		if timed {
			e.submitted = time.Now()
			if err := q.ordered(q.appendWriteGlobalTimestamp.call(q.list(), uintptr(unsafe.Pointer(e.stamp)), 0, 0, 0)); err != nil {
				return err
			}
		}
		return q.appendBarrier.call(q.list(), e.handle, 0, 0)
	})
}

// signal returns a new event, which the caller holds, once a command that signals it has been appended.
func (q *queue) signal(appendCommand func(*event) error) (*event, error) {
	q.dropFinished()
	m, err := q.takeMarker()
	if err != nil {
		return nil, err
	}
	e := &event{device: q.device, marker: m}
	if err := appendCommand(e); err != nil {
		q.recycle(m)
		return nil, err
	}
	e.awaited, q.awaited = q.awaited, nil
	q.unfinished = append(q.unfinished, e.hold())
	q.host.note(e)
	return e.hold(), nil
}

func (q *queue) dropFinished() {
	finished := 0
	for _, e := range q.unfinished {
		if done, err := e.signalled(); !done || err != nil {
			break
		}
		for _, awaited := range e.awaited {
			awaited.Release()
		}
		e.awaited = nil
		e.Release()
		finished++
	}
	q.unfinished = slices.Delete(q.unfinished, 0, finished)
}
