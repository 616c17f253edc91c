package cl

import (
	"errors"
	"fmt"
	"time"

	"gocl/hw"
)

// This file decides when a command goes to the driver. Submitted work never
// depends on work that is not, so waiting for it cannot deadlock.

// maxBacklog bounds a timeline's unfinished commands, and so its memory. It is
// less than CUDA holds, which would spin until it has room.
const maxBacklog = 1000

// enqueue takes over a command, and the error, if any, from building it.
func (q *Queue) enqueue(c *command, err error, s Sync) error {
	if err == nil {
		err = c.prepare(s)
	}
	if err != nil {
		c.recycle()
		if CodeOf(err) == MemObjectAllocationFailure {
			q.context.report(err)
		}
		return err
	}
	t := c.timeline
	t.lock()
	return t.admit(c, s)
}

// prepare ties a command to its queue, a timeline and its events. The caller holds no lock.
func (c *command) prepare(s Sync) error {
	q := c.queue
	for i, e := range s.Wait {
		if e == nil || c.hold(&e.Object) != nil {
			return Errorf(InvalidEventWaitList, "event_wait_list[%d] is not an event", i)
		}
		if err := q.context.owns("an event of event_wait_list", e.context); err != nil {
			return err
		}
	}
	if err := c.hold(&q.Object); err != nil {
		return err
	}
	if !q.inOrder() {
		q.route(c, s.Wait)
	}
	for _, e := range s.Wait {
		c.addDependency(e)
	}
	if s.Event != nil || tracer() != nil {
		c.addEvent()
	}
	return nil
}

// addDependency makes the command follow an event that it holds.
func (c *command) addDependency(e *Event) {
	if e.status.Load() != Complete {
		c.waits = append(c.waits, e)
		e.addFollower(c.timeline)
	}
}

// admit submits a prepared command or keeps it, does what s asks, and unlocks the timeline.
func (t *timeline) admit(c *command, s Sync) error {
	event := c.event
	c.blocking = s.Block
	err := t.place(c)
	if c.beforeAll && !t.queue.inOrder() {
		t.queue.placeFence()
	}
	if err == nil && s.Event != nil {
		event.counts.Add(oneReference)
	}
	if err == nil && s.Block {
		for !c.done {
			t.stepTo(c.position)
		}
		if err = c.failure; err != nil && s.Event != nil {
			event.counts.Add(-oneReference)
		}
	}
	if s.Block {
		t.ended.push(c)
	}
	if err != nil {
		t.queue.unreported.Store(nil)
	} else if s.Event != nil {
		*s.Event = event
	}
	if t.running.length > maxBacklog || t.waiting.length > maxBacklog {
		t.throttle()
	}
	t.unlock()
	return err
}

// place submits a new command if it is ready. The error is the driver's refusal.
func (t *timeline) place(c *command) error {
	t.tickets++
	c.ticket = t.tickets
	c.beforeAll = c.beforeAll || t.queue.inOrder()
	if t.waiting.head == nil || !c.afterAll && t.waiting.barrier == nil {
		if ready, failure := t.ready(c); failure != nil {
			t.end(c, failure)
			return nil
		} else if ready {
			return t.submit(c, true)
		}
	}
	t.waiting.enter(c)
	t.advance()
	return nil
}

var errDependency = Errorf(ExecStatusErrorForEventsInWaitList, "a command or event that this one follows has failed")

// dependencyFailed returns the error of a command that follows a failed one. If a device is to blame, the application must hear of it.
func (t *timeline) dependencyFailed(failure error) error {
	cause := deviceFailureIn(failure)
	if cause == nil {
		return errDependency
	}
	err := &Error{ExecStatusErrorForEventsInWaitList, fmt.Errorf("a command that this one follows has failed: %w", cause)}
	t.queue.unreported.CompareAndSwap(nil, err)
	return err
}

// ready reports whether a command's wait list lets it go to the driver, or never will.
func (t *timeline) ready(c *command) (bool, error) {
	if failure := t.queue.unreported.Load(); failure != nil {
		return false, failure
	}
	ready := true
	for _, e := range c.waits {
		if e.status.Load() < 0 {
			return false, t.dependencyFailed(e.failure)
		}
		ready = ready && e.letsGo(t)
	}
	// Commands that print are watched, so one that ends calls advance.
	return ready && (!c.prints || t.printer.available()), nil
}

// poke is advance for a caller who holds no lock. Its cause, if not nil, is an event of another timeline that has changed.
func (t *timeline) poke(cause *Event) {
	t.lock()
	if cause != nil && (cause.letsGo(t) || cause.status.Load() < 0) {
		t.waiting.hear(cause)
	}
	t.advance()
	t.unlock()
}

// advance submits the waiting commands that have become ready, and ends those that never will.
func (t *timeline) advance() {
	for {
		c := t.waiting.nextToLookAt(t.printer.available())
		if c == nil && t.queue.unreported.Load() != nil {
			c = t.waiting.head
		}
		if c == nil {
			return
		}
		t.lookAt(c)
	}
}

// lookAt submits, ends or keeps a waiting command that no barrier is ahead of.
func (t *timeline) lookAt(c *command) {
	w := &t.waiting
	ready, failure := t.ready(c)
	if failure == nil && (!ready || c.afterAll && c != w.head) {
		w.keep(c)
		return
	}
	if w.leave(c); failure != nil {
		t.end(c, failure)
	} else {
		failure = t.submit(c, false)
	}
	w.hear(c.event)
	for c.beforeAll && failure != nil && w.unseen != nil {
		follower := w.unseen
		w.leave(follower)
		t.end(follower, t.dependencyFailed(failure))
	}
	t.unpin()
	t.changed.Broadcast()
}

// submit gives a ready command to the driver. If that fails, the command ends. atOnce says that its enqueue returns the error.
func (t *timeline) submit(c *command, atOnce bool) error {
	if err := c.checkTaint(); err != nil {
		t.queue.unreported.CompareAndSwap(nil, err)
		t.end(c, err)
		return err
	}
	t.markLastIfWanted()
	if cause := t.issue(c); cause != nil {
		// A part of the command may be running, and needs its memory until it stops.
		t.drain()
		// A tuner may try a launch that does not fit, and go on with another.
		harmless := atOnce && c.launch.code != nil && !errors.Is(cause, hw.ErrFault) && !errors.Is(cause, hw.ErrDeviceLost)
		err := t.deviceFailed(c.name(), cause, !harmless)
		t.end(c, err)
		return err
	}
	if c.launch.code != nil {
		stats.launches.Add(1)
	}
	t.submitted++
	c.position = t.submitted
	t.running.push(c)
	if c.event != nil && c.event.timed {
		t.mark(&c.event.times[endTime])
	}
	watched, due := c.prints || c.ticket <= t.watchedTicket, c.position%pollInterval == 0
	if watched || due || c.blocking || c.event != nil {
		if t.retireIfIdle(); c.done {
			return nil
		}
	}
	if c.event != nil {
		c.event.submitted(c.position)
	}
	if watched {
		t.watch(c.position)
	}
	if due {
		t.poll(c.position)
	}
	return nil
}

func (t *timeline) issue(c *command) error {
	for _, e := range c.waits {
		if e.timeline != t && e.status.Load() != Complete {
			if err := e.marker.Load().holdBack(t); err != nil {
				return err
			}
		}
	}
	for i := range c.uses {
		if err := c.uses[i].fetch(t); err != nil {
			return err
		}
	}
	if c.prints {
		var err error
		if c.printf, err = t.printer.lend(t.queue.device); err == nil {
			err = c.printf.empty(t.driver)
		}
		if err != nil {
			return err
		}
	}
	if c.event != nil && c.event.timed {
		c.event.times[submitTime] = t.now()
		t.mark(&c.event.times[startTime])
	}
	if c.operation != nil {
		if err := c.operation.submit(t.driver, c.printf.address); err != nil {
			return err
		}
	}
	if err := c.printf.fetchPreview(t.driver); err != nil {
		return err
	}
	for i := range c.uses {
		c.uses[i].commit()
	}
	return nil
}

// deviceFailed names the work that failed, and sees that the application hears of it.
func (t *timeline) deviceFailed(what string, cause error, losesData bool) error {
	err := &Error{CodeOf(deviceError(cause)), fmt.Errorf("%s on %s: %w", what, t.queue.device.info.Name, cause)}
	report := t.queue.context.report
	if losesData {
		err.Reason, report = &deviceFailure{err.Reason}, t.queue.context.reportLoss
	}
	t.queue.unreported.CompareAndSwap(nil, err)
	t.later(func() { report(err) })
	return err
}

// end completes or fails a command that is in no list.
func (t *timeline) end(c *command, failure error) {
	if c.printf.address != 0 {
		// What a CPU kernel printed before its fault helps to find that. A GPU's preview may be stale.
		if failure == nil || t.queue.device.info.HostMemory {
			if err := c.printf.print(t.queue.device); err != nil {
				failure = t.deviceFailed(c.name(), err, true)
			}
		}
		t.printer.takeBack(c.printf)
	}
	if failure != nil {
		if cause := deviceFailureIn(failure); cause != nil {
			c.taintOutput(cause)
		}
	}
	c.done, c.failure = true, failure
	if e := c.event; e != nil {
		e.end(int32(CodeOf(failure)), failure)
		if failure == nil && tracer() != nil {
			tracer().command(c)
		}
	}
	if !c.blocking {
		t.ended.push(c)
	}
}

// throttle holds back an application that enqueues faster than the device runs.
func (t *timeline) throttle() {
	if t.running.length > maxBacklog {
		t.waitFor(t.submitted - maxBacklog*3/4)
	}
	// The caller may be the one whom the waiting commands wait for: as the
	// setter of a user event, or as a callback that holds up another queue.
	const pause, patience = 200 * time.Microsecond, 100
	for range patience {
		if t.waiting.length <= maxBacklog || t.queue.context.unsetEvents.Load() > 0 {
			return
		}
		t.unlock()
		time.Sleep(pause)
		t.lock()
	}
}
