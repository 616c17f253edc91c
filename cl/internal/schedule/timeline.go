package schedule

import (
	"gocl/hw"
	"gocl/internal/contain"
	"gocl/internal/logging"
)

// This file finds out when submitted commands end. Events of the driver cost
// time, so it makes them only for someone who waits, and now and then to keep
// the backlog short.

// pollInterval is the number of commands between checks for those that have ended.
const pollInterval = 64

// Timeline is a queue of the driver, and the commands on it, whose positions count from one.
type Timeline struct {
	// Driver serves a Work.
	Driver hw.Queue
	idler  hw.Idler
	queue  *Queue
	monitor

	pending  pendingList
	enqueued uint64
	// pinned has the objects that must outlive some pending commands, oldest first.
	pinned []pinnedObject

	running commandList
	// printing counts the running commands that print.
	printing int
	// The commands up to these positions have been submitted, have ended, have
	// a marker after them, and were running when failure came to light.
	submitted, retired, marked, failedUntil uint64
	failure                                 error
	markers                                 []*Marker

	// waiter says that a thread is waiting in the driver. It alone retires commands meanwhile.
	waiter bool
	// A goroutine is watching while commands up to watchedUntil are running.
	// Those up to watchedSequence get the same once they are submitted.
	watching                      bool
	watchedUntil, watchedSequence uint64
}

// pinnedObject is held until the commands up to a place in the order of enqueueing have ended.
type pinnedObject struct {
	Holder
	sequence uint64
}

func (t *Timeline) open(q *Queue) (err error) {
	if device, ok := q.Device.(hw.Prioritizer); ok && q.priority != 0 {
		t.Driver, err = device.NewPriorityQueue(q.priority)
	} else {
		t.Driver, err = q.Device.NewQueue()
	}
	t.idler, _ = t.Driver.(hw.Idler)
	t.queue = q
	t.init()
	return err
}

// waitFor waits until the commands up to a position have ended.
func (t *Timeline) waitFor(position uint64) {
	for t.retired < position {
		t.step(position)
	}
}

// step waits for some progress towards a position, or for any change if that
// is not a running command's. It releases the lock meanwhile.
func (t *Timeline) step(position uint64) {
	if position <= t.retired || t.waiter {
		t.sleep()
		return
	}
	if t.runDeferred() {
		return
	}
	var first *Marker
	if len(t.markers) > 0 {
		first = t.markers[0]
	}
	end := t.submitted
	t.waiter = true
	t.mu.Unlock()
	var err error
	if first != nil {
		err = first.Wait()
	} else {
		err = t.Driver.Finish()
	}
	t.mu.Lock()
	t.waiter = false
	if first != nil {
		t.passMarker(err)
	} else {
		t.retire(end, err)
	}
	t.progressed()
}

// poll retires the commands that have ended, and checks at least as far as a position.
func (t *Timeline) poll(position uint64) {
	if t.marked < position && t.retired < position {
		t.mark(nil)
	}
	before := t.retired
	for !t.waiter && len(t.markers) > 0 {
		done, err := t.markers[0].done()
		if !done {
			break
		}
		t.passMarker(err)
	}
	if t.retired != before {
		t.progressed()
	}
}

// retireIfIdle retires all commands if the driver has done their work already, which needs no marker.
func (t *Timeline) retireIfIdle() {
	if t.idler == nil || t.waiter || !t.idler.Idle() {
		return
	}
	t.poll(0)
	if len(t.markers) == 0 && t.retired < t.submitted {
		t.retire(t.submitted, t.Driver.Finish())
		t.progressed()
	}
}

func (t *Timeline) progressed() {
	if t.pending.head != nil {
		t.later(func() { t.notify(nil) })
	}
	if turn := &t.queue.turn; t.retired == t.submitted && t == &t.queue.Main && turn.Load() != 0 {
		turn.Store(0)
	}
	t.changed.Broadcast()
}

// passMarker retires the first marker, which has completed.
func (t *Timeline) passMarker(err error) {
	m := t.markers[0]
	t.markers[0] = nil
	if len(t.markers) == 1 {
		t.markers = t.markers[:0]
	} else {
		t.markers = t.markers[1:]
	}
	if m.stamp != nil && err == nil {
		var timeErr error
		*m.stamp, timeErr = m.event.Time()
		logging.Failure("reading an event's time", timeErr)
	}
	m.passed.Store(true)
	t.retire(m.position, err)
	m.Drop()
}

// retire ends the commands up to a position. The driver does not say which of
// them failed, and later ones may have read its output, so a failure is that
// of all that are running.
func (t *Timeline) retire(position uint64, err error) {
	if err != nil && (t.failedUntil < t.submitted || t.failedUntil <= t.retired) {
		t.failedUntil, t.failure = t.submitted, t.Fail(t.suspects(position), err)
	}
	for t.retired < position {
		c := t.running.pop()
		t.retired = c.position
		if c.Prints {
			t.printing--
		}
		for _, e := range c.waits {
			if failure := e.stoppedWith(); failure != nil && t.failedUntil < c.position {
				t.failedUntil, t.failure = t.submitted, t.dependencyFailed(failure)
			}
		}
		var failure error
		if c.position <= t.failedUntil {
			failure, t.pending.recheckAll = t.failure, true
		}
		t.end(c, failure)
	}
}

// watch has the commands up to a position retired as they end, though nobody asks.
func (t *Timeline) watch(position uint64) {
	if position <= t.retired {
		return
	}
	t.markerAfter(position)
	t.watchedUntil = max(t.watchedUntil, position)
	if !t.watching {
		t.watching = true
		contain.Go(t.keepWatching)
	}
}

func (t *Timeline) keepWatching() {
	t.lock()
	for t.retired < t.watchedUntil || t.runDeferred() {
		t.waitFor(t.watchedUntil)
	}
	t.watching = false
	t.unlock()
}

// watchAll watches all the commands enqueued so far.
func (t *Timeline) watchAll() {
	t.watchedSequence = t.enqueued
	t.watch(t.submitted)
}

// unpin hands the objects that no pending command needs to the last running one.
func (t *Timeline) unpin() {
	for ; len(t.pinned) > 0 && !t.hasPending(t.pinned[0].sequence); t.pinned = t.pinned[1:] {
		if last, h := t.running.tail, t.pinned[0].Holder; last != nil {
			last.held = append(last.held, h)
		} else {
			t.later(h.Drop)
		}
	}
}
