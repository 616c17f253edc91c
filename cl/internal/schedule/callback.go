package schedule

import (
	"slices"

	"gocl/internal/contain"
)

// callback is a function that waits for an event to reach a status.
type callback struct {
	status int32
	call   func(failed bool)
}

// AddCallback has f called, on any thread, once a live event has reached a status or has failed.
func (e *Event) AddCallback(status int32, f func(failed bool)) {
	e.owner.Hold()
	e.monitor.lock()
	defer e.monitor.unlock()
	place := len(e.callbacks)
	for place > 0 && e.callbacks[place-1].status < status {
		place--
	}
	e.callbacks = slices.Insert(e.callbacks, place, callback{status, f})
	e.queueCallbacks()
	if len(e.callbacks) > 0 {
		e.watched = true
		e.track()
	}
}

// queueCallbacks has those whose status has been reached called after the next unlock.
func (e *Event) queueCallbacks() {
	status, count := e.status.Load(), 0
	for count < len(e.callbacks) && e.callbacks[count].status >= status {
		count++
	}
	if due := e.callbacks[:count]; count > 0 {
		e.callbacks = e.callbacks[count:]
		e.monitor.later(func() { e.call(due, status == Failed) })
	}
}

// maxNestedCallbacks bounds a thread's stack. A callback that enqueues the next
// command of a loop, and sets itself on that, may be called again before it returns.
const maxNestedCallbacks = 8

// call runs callbacks, each of which holds the event. The caller holds no lock.
func (e *Event) call(due []callback, failed bool) {
	callAll := func() {
		for _, c := range due {
			c.call(failed)
			e.owner.Drop()
		}
	}
	running := &e.graph.runningCallbacks
	defer running.Add(-1)
	if running.Add(1) > maxNestedCallbacks {
		contain.Go(callAll)
	} else {
		callAll()
	}
}
