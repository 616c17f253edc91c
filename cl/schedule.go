package cl

import (
	"fmt"
	"time"
)

// This file decides when a command goes to the driver. Submitted work never
// depends on work that is not, so waiting for it cannot deadlock.

// maxBacklog bounds a queue's unfinished commands, and so its memory.
const maxBacklog = 4096

// enqueue takes over a command, and the error, if any, from building it.
func (q *Queue) enqueue(c *command, err error, s Sync) error {
	if err == nil {
		err = c.prepare(s)
	}
	if err != nil {
		c.recycle()
		return err
	}
	q.lock()
	return q.admit(c, s)
}

// prepare ties a command to its queue and its events. The caller holds no lock.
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
		e.addFollower(c.queue)
	}
}

// admit submits a prepared command or keeps it, does what s asks, and unlocks the queue.
func (q *Queue) admit(c *command, s Sync) error {
	event := c.event
	c.blocking = s.Block
	err := q.place(c)
	if err == nil && s.Event != nil {
		event.counts.Add(oneReference)
	}
	if err == nil && s.Block {
		for !c.done {
			q.step(c.position)
		}
		if err = c.failure; err != nil && s.Event != nil {
			event.counts.Add(-oneReference)
		}
	}
	if s.Block {
		q.ended.push(c)
	}
	if err != nil {
		q.unreported = nil
	} else if s.Event != nil {
		*s.Event = event
	}
	if q.running.length > maxBacklog || q.waiting.length > maxBacklog {
		q.throttle()
	}
	q.unlock()
	return err
}

// place submits a new command if it is ready. The error is the driver's refusal.
func (q *Queue) place(c *command) error {
	q.tickets++
	c.ticket = q.tickets
	c.beforeAll = c.beforeAll || q.inOrder()
	if q.waiting.head == nil || !c.afterAll && q.barriersWaiting == 0 {
		if ready, failure := q.ready(c); failure != nil {
			q.end(c, failure)
			return nil
		} else if ready {
			return q.submit(c)
		}
	}
	q.waiting.push(c)
	if c.beforeAll {
		q.barriersWaiting++
	}
	return nil
}

var errDependency = Errorf(ExecStatusErrorForEventsInWaitList, "a command or event that this one follows has failed")

// ready reports whether a command's wait list lets it go to the driver, or never will.
func (q *Queue) ready(c *command) (bool, error) {
	if q.unreported != nil {
		return false, q.unreported
	}
	ready := true
	for _, e := range c.waits {
		switch status := e.status.Load(); {
		case status < 0:
			return false, errDependency
		case status == Complete:
		case e.queue == q:
			ready = ready && e.position != 0
		default:
			ready = ready && e.queue != nil && e.queue.device == q.device && e.marker.Load() != nil
		}
	}
	// Commands that print are watched, so one that ends calls advance.
	return ready && (!c.prints || q.printer.available()), nil
}

// poke is advance for a caller who holds no lock.
func (q *Queue) poke() {
	q.lock()
	q.advance()
	q.unlock()
}

// advance submits the waiting commands that have become ready. One pass is
// enough, because a command depends only on earlier ones.
func (q *Queue) advance() {
	var previous *command
	var inherited error
	for c := q.waiting.head; c != nil; {
		next := c.next
		ready, failure := false, inherited
		if failure == nil {
			ready, failure = q.ready(c)
		}
		if failure == nil && (!ready || c.afterAll && previous != nil) {
			if c.beforeAll {
				return
			}
			previous, c = c, next
			continue
		}
		q.waiting.removeAfter(previous)
		if failure != nil {
			q.end(c, failure)
		} else {
			failure = q.submit(c)
		}
		if c.beforeAll {
			q.barriersWaiting--
			if failure != nil {
				inherited = errDependency
			}
		}
		q.changed.Broadcast()
		c = next
	}
}

// submit gives a ready command to the driver. If that fails, the command ends.
func (q *Queue) submit(c *command) error {
	q.markLastIfWanted()
	if err := q.issue(c); err != nil {
		// A part of the command may be running, and needs its memory until it stops.
		q.drain()
		err = q.deviceFailed(c.name(), err)
		q.end(c, err)
		return err
	}
	if c.launch.code != nil {
		stats.launches.Add(1)
	}
	q.submitted++
	c.position = q.submitted
	q.running.push(c)
	if c.event != nil && c.event.timed {
		q.mark(&c.event.times[endTime])
	}
	watched, due := c.prints || c.ticket <= q.watchedTicket, c.position%pollInterval == 0
	if watched || due || c.blocking || c.event != nil {
		if q.retireIfIdle(); c.done {
			return nil
		}
	}
	if c.event != nil {
		c.event.submitted(c.position)
	}
	if watched {
		q.watch(c.position)
	}
	if due {
		q.poll(c.position)
	}
	return nil
}

func (q *Queue) issue(c *command) error {
	for _, e := range c.waits {
		if e.queue != q && e.status.Load() != Complete {
			if err := e.marker.Load().holdBack(q); err != nil {
				return err
			}
		}
	}
	for i := range c.uses {
		if err := c.uses[i].fetch(q); err != nil {
			return err
		}
	}
	if c.prints {
		var err error
		if c.printf, err = q.printer.lend(q.device); err == nil {
			err = c.printf.empty(q.driver)
		}
		if err != nil {
			return err
		}
	}
	if c.event != nil && c.event.timed {
		c.event.times[submitTime] = q.now()
		q.mark(&c.event.times[startTime])
	}
	if c.operation != nil {
		if err := c.operation.submit(q.driver, c.printf.address); err != nil {
			return err
		}
	}
	if err := c.printf.fetchPreview(q.driver); err != nil {
		return err
	}
	for i := range c.uses {
		c.uses[i].commit()
	}
	return nil
}

// deviceFailed names the work that failed, and sees that the application hears of it.
func (q *Queue) deviceFailed(what string, cause error) error {
	err := &Error{CodeOf(deviceError(cause)), fmt.Errorf("%s on %s: %w", what, q.device.info.Name, cause)}
	if q.unreported == nil {
		q.unreported = err
	}
	q.later(func() { q.context.report(err) })
	return err
}

// end completes or fails a command that is in no list.
func (q *Queue) end(c *command, failure error) {
	if c.printf.address != 0 {
		// What a CPU kernel printed before its fault helps to find that. A GPU's preview may be stale.
		if failure == nil || q.device.info.HostMemory {
			if err := c.printf.print(q.device); err != nil {
				failure = q.deviceFailed(c.name(), err)
			}
		}
		q.printer.takeBack(c.printf)
	}
	c.done, c.failure = true, failure
	if e := c.event; e != nil {
		e.end(int32(CodeOf(failure)), failure)
		if failure == nil && tracer() != nil {
			tracer().command(c)
		}
	}
	if !c.blocking {
		q.ended.push(c)
	}
}

// throttle holds back an application that enqueues faster than the device runs.
func (q *Queue) throttle() {
	if q.running.length > maxBacklog {
		q.waitFor(q.submitted - maxBacklog/2)
	}
	// The caller may be the one whom the waiting commands wait for: as the
	// setter of a user event, or as a callback that holds up another queue.
	const pause, patience = 200 * time.Microsecond, 100
	for range patience {
		if q.waiting.length <= maxBacklog || q.context.unsetEvents.Load() > 0 {
			return
		}
		q.unlock()
		time.Sleep(pause)
		q.lock()
	}
}

// waitForAll waits for the commands enqueued so far.
func (q *Queue) waitForAll() {
	for last := q.tickets; q.waiting.head != nil && q.waiting.head.ticket <= last; {
		q.step(q.submitted)
	}
	q.waitFor(q.submitted)
}
