package cl

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"gocl/hw"
)

// This file finds out when submitted commands end. Events of the driver cost
// time, so it makes them only for someone who waits, and now and then to keep
// the backlog short. All its methods need the queue's lock.

// pollInterval is the number of commands between checks for those that have ended.
const pollInterval = 64

// timeline is a queue of the driver, and the commands on it, whose positions count from one.
type timeline struct {
	driver  hw.Queue
	idler   hw.Idler
	running commandList
	// The commands up to these positions have been submitted, have ended, have
	// a marker after them, and were running when the device reported a failure.
	submitted, retired, marked, poisoned uint64
	poison                               error
	markers                              []*marker

	// waiter says that a thread is waiting in the driver. It alone retires commands meanwhile.
	waiter bool
	// A goroutine is watching while commands up to watchedUntil are running.
	// Those up to watchedTicket get the same once they are submitted.
	watching                    bool
	watchedUntil, watchedTicket uint64
}

// marker is an event of the driver. Its methods need no lock.
type marker struct {
	queue *Queue
	// position is that of the last command before it.
	position uint64
	// event is nil if the work before the marker was waited for instead, with the result failure.
	event   hw.Event
	failure error
	// stamp receives the marker's time.
	stamp *time.Duration
	holds atomic.Int32
	// passed says that the queue has seen the marker complete.
	passed atomic.Bool
}

func (m *marker) hold() *marker {
	m.holds.Add(1)
	return m
}

func (m *marker) drop() {
	if m.holds.Add(-1) == 0 && m.event != nil {
		m.event.Release()
	}
}

func (m *marker) wait() error {
	if m.event == nil {
		return m.failure
	}
	return m.event.Wait()
}

func (m *marker) done() (bool, error) {
	if m.event == nil {
		return true, m.failure
	}
	done, err := m.event.Done()
	return done || err != nil, err
}

// holdBack makes the later work of a locked queue on the same device follow the marker.
func (m *marker) holdBack(q *Queue) error {
	if m == nil || m.event == nil || m.queue == q {
		return nil
	}
	return q.driver.Await(m.event)
}

// mark puts a marker after the work submitted so far. It is timed if stamp is not nil.
func (q *Queue) mark(stamp *time.Duration) *marker {
	event, err := q.driver.Record(stamp != nil)
	if err != nil {
		logFailure("recording an event", err)
		return q.drain()
	}
	return q.addMarker(&marker{event: event, stamp: stamp})
}

// drain waits, under the lock, for the work submitted so far. It is for when the driver has failed.
func (q *Queue) drain() *marker { return q.addMarker(&marker{failure: q.driver.Finish()}) }

func (q *Queue) addMarker(m *marker) *marker {
	m.queue, m.position, q.marked = q, q.submitted, q.submitted
	q.markers = append(q.markers, m.hold())
	return m
}

// markerAfter returns the first marker after a running command, and makes one if need be.
func (q *Queue) markerAfter(position uint64) *marker {
	if q.marked < position {
		return q.mark(nil)
	}
	first, _ := slices.BinarySearchFunc(q.markers, position, func(m *marker, p uint64) int { return int(m.position - p) })
	return q.markers[first]
}

// markLastIfWanted comes before a submission, so that whoever waits for the last command does not wait for this one too.
func (q *Queue) markLastIfWanted() {
	if last := q.running.tail; last != nil && last.event != nil && q.marked < last.position && last.event.references() > 0 {
		q.mark(nil)
	}
}

func (q *Queue) now() time.Duration {
	now, err := q.device.driver.Now()
	logFailure("reading the device's clock", err)
	return now
}

// waitFor waits until the commands up to a position have ended.
func (q *Queue) waitFor(position uint64) {
	for q.retired < position {
		q.step(position)
	}
}

// step waits for some progress towards a position, or for any change if that
// is not a running command's. It lets go of the lock meanwhile.
func (q *Queue) step(position uint64) {
	if position <= q.retired || q.waiter {
		q.sleep()
		return
	}
	if q.catchUp() {
		return
	}
	var first *marker
	if len(q.markers) > 0 {
		first = q.markers[0]
	}
	end := q.submitted
	q.waiter = true
	q.mu.Unlock()
	var err error
	if first != nil {
		err = first.wait()
	} else {
		err = q.driver.Finish()
	}
	q.mu.Lock()
	q.waiter = false
	if first != nil {
		q.passMarker(err)
	} else {
		q.retire(end, err)
	}
	q.progressed()
}

// poll retires the commands that have ended, and looks at least as far as a position.
func (q *Queue) poll(position uint64) {
	if q.marked < position && q.retired < position {
		q.mark(nil)
	}
	before := q.retired
	for !q.waiter && len(q.markers) > 0 {
		done, err := q.markers[0].done()
		if !done {
			break
		}
		q.passMarker(err)
	}
	if q.retired != before {
		q.progressed()
	}
}

// retireIfIdle retires all commands if the driver has done their work already, which needs no marker.
func (q *Queue) retireIfIdle() {
	if q.idler == nil || q.waiter || !q.idler.Idle() {
		return
	}
	if q.poll(0); len(q.markers) == 0 && q.retired < q.submitted {
		q.retire(q.submitted, q.driver.Finish())
		q.progressed()
	}
}

func (q *Queue) progressed() {
	if q.waiting.head != nil {
		q.later(q.poke)
	}
	q.changed.Broadcast()
}

// passMarker retires the first marker, which has completed.
func (q *Queue) passMarker(err error) {
	m := q.markers[0]
	q.markers[0] = nil
	if len(q.markers) == 1 {
		q.markers = q.markers[:0]
	} else {
		q.markers = q.markers[1:]
	}
	if m.stamp != nil && err == nil {
		var timeErr error
		*m.stamp, timeErr = m.event.Time()
		logFailure("reading an event's time", timeErr)
	}
	m.passed.Store(true)
	q.retire(m.position, err)
	m.drop()
}

// retire ends the commands up to a position. The driver does not say which of
// them failed, and later ones may have read its output, so a failure is that
// of all that are running.
func (q *Queue) retire(position uint64, err error) {
	if err != nil && (q.poisoned < q.submitted || q.poisoned <= q.retired) {
		q.poisoned, q.poison = q.submitted, q.deviceFailed(q.suspects(position), err)
	}
	for q.retired < position {
		c := q.running.pop()
		q.retired = c.position
		var failure error
		if c.position <= q.poisoned {
			failure = q.poison
		} else if slices.ContainsFunc(c.waits, (*Event).failed) {
			failure = errDependency
		}
		q.end(c, failure)
	}
}

// suspects names the running kernels up to a position or, if there are none, the commands.
func (q *Queue) suspects(position uint64) string {
	const most = 4
	var kernels, others []string
	for c := q.running.head; c != nil && c.position <= position; c = c.next {
		names := &others
		if c.launch.code != nil {
			names = &kernels
		}
		if name := c.name(); len(*names) < most && !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	if kernels == nil {
		kernels = others
	}
	return cmp.Or(strings.Join(kernels, " or "), "a transfer")
}

// watch has the commands up to a position retired as they end, though nobody asks.
func (q *Queue) watch(position uint64) {
	if position <= q.retired {
		return
	}
	q.markerAfter(position)
	q.watchedUntil = max(q.watchedUntil, position)
	if !q.watching {
		q.watching = true
		go func() { logFailure("watching a queue", contain(q.keepWatch)) }()
	}
}

func (q *Queue) keepWatch() {
	q.lock()
	for q.retired < q.watchedUntil || q.catchUp() {
		q.waitFor(q.watchedUntil)
	}
	q.watching = false
	q.unlock()
}

// watchAll watches all the commands enqueued so far.
func (q *Queue) watchAll() {
	q.watchedTicket = q.tickets
	q.watch(q.submitted)
}
