package cl

import (
	"slices"

	"gocl/internal/contain"
)

// callback is a function that waits for an event to reach a status.
type callback struct {
	status int32
	call   func(status int32)
}

// AddCallback has f called, on any thread, once the event has reached Submitted,
// Running or Complete. f gets that status, or the negative one of a failure.
func (e *Event) AddCallback(status int32, f func(status int32)) error {
	if f == nil {
		return Errorf(InvalidValue, "pfn_notify is null")
	}
	if status != Submitted && status != Running && status != Complete {
		return Errorf(InvalidValue, "command_exec_callback_type %d is not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", status)
	}
	if err := e.hold(); err != nil {
		return err
	}
	e.monitor.lock()
	defer e.monitor.unlock()
	place := len(e.callbacks)
	for place > 0 && e.callbacks[place-1].status < status {
		place--
	}
	e.callbacks = slices.Insert(e.callbacks, place, callback{status, f})
	e.callBack()
	if len(e.callbacks) > 0 {
		e.watched = true
		e.arrange()
	}
	return nil
}

// callBack puts the callbacks whose status has been reached in line to be called.
func (e *Event) callBack() {
	status, count := e.status.Load(), 0
	for ; count < len(e.callbacks) && e.callbacks[count].status >= status; count++ {
		if status < 0 {
			e.callbacks[count].status = status
		}
	}
	if due := e.callbacks[:count]; count > 0 {
		e.callbacks = e.callbacks[count:]
		e.monitor.later(func() { e.call(due) })
	}
}

// maxNestedCallbacks bounds a thread's stack. A callback that enqueues the next
// command of a loop, and sets itself on that, may be called again before it returns.
const maxNestedCallbacks = 8

// call runs callbacks, each of which holds the event. The caller holds no lock.
func (e *Event) call(due []callback) {
	callAll := func() {
		for _, c := range due {
			c.call(c.status)
			e.drop()
		}
	}
	running := &e.context.runningCallbacks
	defer running.Add(-1)
	if running.Add(1) > maxNestedCallbacks {
		contain.Go(callAll)
	} else {
		callAll()
	}
}
