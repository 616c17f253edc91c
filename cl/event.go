package cl

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"
)

// Event is the state of a command, or a state that the application sets.
type Event struct {
	Object
	context *Context
	// queue and timeline are nil for a user event.
	queue    *Queue
	timeline *timeline
	status   atomic.Int32
	kind     uint32
	// marker is set, once the command is submitted, if another timeline of its device follows it.
	marker atomic.Pointer[marker]

	// monitor is the timeline's, or the context's for a user event. It guards the rest.
	monitor  *monitor
	position uint64
	failure  error
	// followers are the other timelines with commands that wait for the event.
	followers []*timeline
	callbacks []callback
	// awaited asks for marker; watched, that the command's end be noticed at once.
	awaited, watched bool
	// profiled says that the application may ask for the times, which a trace needs too.
	timed, profiled bool
	times           [4]time.Duration
	// hostStart is when a function on the host began, which is before its command is submitted.
	hostStart atomic.Int64
}

// The indices of Event.times.
const (
	queuedTime = iota
	submitTime
	startTime
	endTime
)

// newEvent returns an event with one hold and no reference.
func newEvent(c *Context, kind uint32, status int32) *Event {
	e := &Event{context: c, kind: kind, monitor: &c.userEvents}
	e.self = e
	e.counts.Store(1)
	e.status.Store(status)
	return e
}

func (c *command) addEvent() {
	q := c.queue
	e := newEvent(q.context, c.kind, Queued)
	q.holdAgain()
	e.queue, e.timeline, e.monitor = q, c.timeline, &c.timeline.monitor
	e.profiled = q.flags.Load()&QueueProfilingEnable != 0
	if e.timed = e.profiled || tracer() != nil; e.timed {
		e.times[queuedTime] = c.timeline.now()
	}
	c.event, c.held = e, append(c.held, &e.Object)
}

// newHostEvent returns a user event for the runtime's own use.
func (c *Context) newHostEvent(kind uint32) *Event {
	c.holdAgain()
	return newEvent(c, kind, Submitted)
}

// NewUserEvent returns an event that ends when SetStatus says so.
func (c *Context) NewUserEvent() (*Event, error) {
	e := c.newHostEvent(CommandUser)
	e.counts.Store(oneReference)
	c.unsetEvents.Add(1)
	return e, nil
}

func (*Event) invalid() Code { return InvalidEvent }

func (e *Event) destroy() {
	if m := e.marker.Load(); m != nil {
		m.drop()
	}
	if e.queue != nil {
		e.queue.drop()
		return
	}
	if e.kind == CommandUser && e.pending() {
		e.context.unsetEvents.Add(-1)
	}
	e.context.drop()
}

func (e *Event) pending() bool { return e.status.Load() > Complete }

// stoppedWith returns the failure, if any, of an event whose work is known to have stopped, though its timeline may not have noticed.
func (e *Event) stoppedWith() error {
	status, m := e.status.Load(), e.marker.Load()
	if status < 0 {
		return cmp.Or(e.failure, errDependency)
	}
	if status != Complete && m != nil {
		if _, err := m.done(); err != nil {
			return &deviceFailure{err}
		}
	}
	return nil
}

// SetStatus ends a user event with Complete, or with a negative status, which fails the commands that follow it.
func (e *Event) SetStatus(status int32) error {
	if e.queue != nil {
		return Errorf(InvalidEvent, "event is not a user event")
	}
	if status > Complete {
		return Errorf(InvalidValue, "execution_status %d is neither CL_COMPLETE nor negative", status)
	}
	if err := e.hold(); err != nil {
		return err
	}
	defer e.drop()
	e.monitor.lock()
	defer e.monitor.unlock()
	if !e.pending() {
		return Errorf(InvalidOperation, "the event's status has been set before")
	}
	if e.kind == CommandUser {
		e.context.unsetEvents.Add(-1)
	}
	e.end(status, nil)
	return nil
}

// ordersOnDevice reports whether the device itself holds another timeline's work
// back for the event. The CPU does not: it goes on after a fault, which would then
// reach only the first of a chain of dependants.
func (e *Event) ordersOnDevice(t *timeline) bool {
	return e.queue != nil && e.queue.device == t.queue.device && !t.queue.device.info.HostMemory
}

// letsGo reports whether a command of a locked timeline that follows the event may go to the driver.
func (e *Event) letsGo(t *timeline) bool {
	switch status := e.status.Load(); {
	case status <= Complete:
		return status == Complete
	case e.timeline == t:
		return e.position != 0
	}
	return e.ordersOnDevice(t) && e.marker.Load() != nil
}

// addFollower sees that t hears when the event lets a command of its go. The caller holds no lock.
func (e *Event) addFollower(t *timeline) {
	if e.timeline == t {
		return
	}
	e.monitor.lock()
	defer e.monitor.unlock()
	onDevice := e.ordersOnDevice(t)
	if e.position != 0 && e.pending() && !onDevice {
		e.timeline.poll(e.position)
	}
	if !e.pending() {
		return
	}
	e.awaited, e.watched = e.awaited || onDevice, e.watched || !onDevice
	e.arrange()
	if (!onDevice || e.position == 0) && !slices.Contains(e.followers, t) {
		e.followers = append(e.followers, t)
	}
}

// arrange does what awaited and watched ask for, if the command has been submitted.
func (e *Event) arrange() {
	if e.position == 0 {
		return
	}
	if e.awaited && e.marker.Load() == nil {
		e.marker.Store(e.timeline.markerAfter(e.position).hold())
	}
	if e.watched {
		e.timeline.watch(e.position)
	}
}

func (e *Event) submitted(position uint64) {
	e.position = position
	e.arrange()
	e.change(Submitted)
}

func (e *Event) end(status int32, failure error) {
	e.failure = failure
	if start := time.Duration(e.hostStart.Load()); start != 0 {
		e.times[submitTime], e.times[startTime] = start, start
	}
	// The driver's clock and the times of its events may differ by their error.
	for i := submitTime; e.timed && i <= endTime; i++ {
		e.times[i] = max(e.times[i], e.times[i-1])
	}
	e.change(status)
	e.followers, e.callbacks = nil, nil
	e.monitor.changed.Broadcast()
}

func (e *Event) change(status int32) {
	e.status.Store(status)
	for _, t := range e.followers {
		e.monitor.later(func() { t.poke(e) })
	}
	e.callBack()
}

// Status returns Queued, Submitted, Complete, or a negative code.
func (e *Event) Status() int32 {
	// Whoever has the lock may be in a long call to the driver; the next query will do.
	if e.status.Load() == Submitted && e.queue != nil && e.monitor.mu.TryLock() {
		e.timeline.poll(e.position)
		e.monitor.unlock()
	}
	return e.status.Load()
}

// Wait waits until all the events have ended, and returns an error if one has failed.
func Wait(events ...*Event) error {
	if len(events) == 0 {
		return Errorf(InvalidValue, "event_list is empty")
	}
	for i, e := range events {
		if e == nil {
			return Errorf(InvalidEvent, "event_list[%d] is not an event", i)
		}
		if err := events[0].context.owns("an event of event_list", e.context); err != nil {
			return err
		}
	}
	var failure error
	for _, e := range events {
		if err := e.wait(); failure == nil {
			failure = err
		}
	}
	return failure
}

func (e *Event) wait() error {
	if e.status.Load() == Complete {
		return nil
	}
	if err := e.hold(); err != nil {
		return err
	}
	defer e.drop()
	e.monitor.lock()
	defer e.monitor.unlock()
	for e.pending() {
		if e.queue != nil {
			e.timeline.stepTo(e.position)
		} else {
			e.monitor.sleep()
		}
	}
	switch status := e.status.Load(); {
	case status == Complete:
		return nil
	case e.queue == nil:
		return Errorf(ExecStatusErrorForEventsInWaitList, "a user event was set to %d", status)
	}
	return &Error{ExecStatusErrorForEventsInWaitList, e.queue.reported(e.failure)}
}

// Info answers clGetEventInfo.
func (e *Event) Info(param uint32) (any, error) {
	switch param {
	case EventCommandQueue:
		return e.queue, nil
	case EventContext:
		return e.context, nil
	case EventCommandType:
		return e.kind, nil
	case EventCommandExecutionStatus:
		return e.Status(), nil
	case EventReferenceCount:
		return e.references(), nil
	}
	return nil, unknownQuery("an event", param)
}

// ProfilingInfo answers clGetEventProfilingInfo, in nanoseconds of the device's clock.
func (e *Event) ProfilingInfo(param uint32) (any, error) {
	if param < ProfilingCommandQueued || param > ProfilingCommandComplete {
		return nil, unknownQuery("an event's profile", param)
	}
	if !e.profiled {
		return nil, Errorf(ProfilingInfoNotAvailable, "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE")
	}
	if e.pending() {
		e.monitor.lock()
		e.timeline.poll(e.position)
		e.monitor.unlock()
	}
	if e.status.Load() != Complete {
		return nil, Errorf(ProfilingInfoNotAvailable, "the command has not completed")
	}
	return uint64(e.times[min(param-ProfilingCommandQueued, endTime)]), nil
}
