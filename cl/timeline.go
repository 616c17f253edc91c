package cl

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"gocl/hw"
	"gocl/internal/contain"
)

// This file finds out when submitted commands end. Events of the driver cost
// time, so it makes them only for someone who waits, and now and then to keep
// the backlog short. All its methods need the timeline's lock.

// pollInterval is the number of commands between checks for those that have ended.
const pollInterval = 64

// timeline is a queue of the driver, and the commands on it, whose positions count from one.
type timeline struct {
	queue *Queue
	monitor

	waiting waitingRoom
	tickets uint64
	printer printer
	track   track
	// pinned has the objects that must outlive some waiting commands, oldest first.
	pinned []pinnedObject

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

func (t *timeline) open(q *Queue) error {
	driver, err := q.device.driver.NewQueue()
	t.queue, t.driver = q, driver
	t.idler, _ = driver.(hw.Idler)
	t.init()
	return err
}

func (t *timeline) close() {
	for _, m := range t.markers {
		m.drop()
	}
	t.printer.close(t.queue.device)
	logFailure("closing a queue", t.driver.Close())
}

func (t *timeline) now() time.Duration {
	now, err := t.queue.device.driver.Now()
	logFailure("reading the device's clock", err)
	return now
}

// waitFor waits until the commands up to a position have ended.
func (t *timeline) waitFor(position uint64) {
	for t.retired < position {
		t.step(position)
	}
}

// step waits for some progress towards a position, or for any change if that
// is not a running command's. It lets go of the lock meanwhile.
func (t *timeline) step(position uint64) {
	if position <= t.retired || t.waiter {
		t.sleep()
		return
	}
	if t.catchUp() {
		return
	}
	var first *marker
	if len(t.markers) > 0 {
		first = t.markers[0]
	}
	end := t.submitted
	t.waiter = true
	t.mu.Unlock()
	var err error
	if first != nil {
		err = first.wait()
	} else {
		err = t.driver.Finish()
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

// poll retires the commands that have ended, and looks at least as far as a position.
func (t *timeline) poll(position uint64) {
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
func (t *timeline) retireIfIdle() {
	if t.idler == nil || t.waiter || !t.idler.Idle() {
		return
	}
	if t.poll(0); len(t.markers) == 0 && t.retired < t.submitted {
		t.retire(t.submitted, t.driver.Finish())
		t.progressed()
	}
}

func (t *timeline) progressed() {
	if t.waiting.head != nil {
		t.later(func() { t.poke(nil) })
	}
	if turn := &t.queue.spread.turn; t.retired == t.submitted && t == &t.queue.main && turn.Load() != 0 {
		turn.Store(0)
	}
	t.changed.Broadcast()
}

// passMarker retires the first marker, which has completed.
func (t *timeline) passMarker(err error) {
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
		logFailure("reading an event's time", timeErr)
	}
	m.passed.Store(true)
	t.retire(m.position, err)
	m.drop()
}

// retire ends the commands up to a position. The driver does not say which of
// them failed, and later ones may have read its output, so a failure is that
// of all that are running.
func (t *timeline) retire(position uint64, err error) {
	if err != nil && (t.poisoned < t.submitted || t.poisoned <= t.retired) {
		t.poisoned, t.poison = t.submitted, t.deviceFailed(t.suspects(position), err, true)
	}
	for t.retired < position {
		c := t.running.pop()
		t.retired = c.position
		for _, e := range c.waits {
			if failure := e.stoppedWith(); failure != nil && t.poisoned < c.position {
				t.poisoned, t.poison = t.submitted, t.dependencyFailed(failure)
			}
		}
		var failure error
		if c.position <= t.poisoned {
			failure = t.poison
		}
		t.waiting.doubtful = t.waiting.doubtful || failure != nil
		t.end(c, failure)
	}
}

// suspects names the running kernels up to a position or, if there are none, the commands.
func (t *timeline) suspects(position uint64) string {
	const most = 4
	var kernels, others []string
	for c := t.running.head; c != nil && c.position <= position; c = c.next {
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

// mayAwaitHost reports whether a running kernel may be waiting for the application, through shared memory.
func (t *timeline) mayAwaitHost() bool {
	return t.running.contains(func(c *command) bool { return c.meetsHost })
}

// watch has the commands up to a position retired as they end, though nobody asks.
func (t *timeline) watch(position uint64) {
	if position <= t.retired {
		return
	}
	t.markerAfter(position)
	t.watchedUntil = max(t.watchedUntil, position)
	if !t.watching {
		t.watching = true
		contain.Go(t.keepWatch)
	}
}

func (t *timeline) keepWatch() {
	t.lock()
	for t.retired < t.watchedUntil || t.catchUp() {
		t.waitFor(t.watchedUntil)
	}
	t.watching = false
	t.unlock()
}

// watchAll watches all the commands enqueued so far.
func (t *timeline) watchAll() {
	t.watchedTicket = t.tickets
	t.watch(t.submitted)
}

// pinnedObject is held until the commands up to a ticket have ended.
type pinnedObject struct {
	*Object
	ticket uint64
}

// holdUntilDone keeps an object until the commands enqueued so far have ended, and reports whether there are any.
func (t *timeline) holdUntilDone(o *Object) bool {
	if t.waiting.head == nil && t.running.tail == nil {
		return false
	}
	o.holdAgain()
	t.pinned = append(t.pinned, pinnedObject{o, t.tickets})
	t.unpin()
	return true
}

// unpin hands the objects that no waiting command needs to the last running one.
func (t *timeline) unpin() {
	for ; len(t.pinned) > 0 && !t.isWaiting(t.pinned[0].ticket); t.pinned = t.pinned[1:] {
		if last, o := t.running.tail, t.pinned[0].Object; last != nil {
			last.held = append(last.held, o)
		} else {
			t.later(o.drop)
		}
	}
}
