package schedule

import (
	"sync"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/internal/logging"
)

// Graph is what the queues have in common whose commands may follow each other.
type Graph struct {
	// UnsetEvents counts the host events that the application has yet to set.
	UnsetEvents atomic.Int32
	// hostEvents guards the state of all host events.
	hostEvents monitor
	// runningCallbacks counts the events whose callbacks are being called, on all threads.
	runningCallbacks atomic.Int32
}

// Init comes before any other use.
func (g *Graph) Init() { g.hostEvents.init() }

// Owner is what a Queue needs of its user.
type Owner interface {
	// NewMarker returns a command for a timeline that does nothing, and has an event.
	NewMarker(*Timeline) *Command
	// Report tells the application of a failure. It is called without a lock.
	Report(error)
}

// Queue orders commands on one device. Set its first three fields, and call Open.
type Queue struct {
	Graph      *Graph
	Device     hw.Device
	Owner      Owner
	OutOfOrder atomic.Bool
	// Main has all the commands of an in-order queue.
	Main     Timeline
	info     *hw.Info
	priority hw.Priority

	// unreported is a failure that no call has returned yet. Until one has, all commands fail.
	unreported atomic.Pointer[error]

	// sides are the other timelines, made on first use under sidesMu.
	sidesMu             sync.Mutex
	sides               [sideCount]atomic.Pointer[Timeline]
	hasSides, abandoned atomic.Bool
	// turn counts the independent small launches since the last barrier, or since the main timeline was idle.
	turn atomic.Uint32
	// fence ends after the last barrier. The main timeline's lock guards it.
	fence *Event
}

// Open makes the driver's first queue.
func (q *Queue) Open(priority hw.Priority) error {
	q.info, q.priority = q.Device.Info(), priority
	return q.Main.open(q)
}

// Close releases a queue that has no commands.
func (q *Queue) Close() {
	for t := range q.timelines {
		for _, m := range t.markers {
			m.Drop()
		}
		logging.Failure("closing a queue", t.Driver.Close())
	}
}

// InOrder reports whether each command follows the one before.
func (q *Queue) InOrder() bool { return !q.OutOfOrder.Load() }

// Now reads the clock of Event.Times.
func (q *Queue) Now() time.Duration {
	now, err := q.Device.Now()
	logging.Failure("reading the device's clock", err)
	return now
}

// timelines yields the main timeline first.
func (q *Queue) timelines(yield func(*Timeline) bool) {
	if !yield(&q.Main) || !q.hasSides.Load() {
		return
	}
	for i := range q.sides {
		if t := q.sides[i].Load(); t != nil && !yield(t) {
			return
		}
	}
}

// eachTimeline calls visit with each timeline locked in turn. The caller holds no lock.
func (q *Queue) eachTimeline(visit func(*Timeline)) {
	for t := range q.timelines {
		t.lock()
		visit(t)
		t.unlock()
	}
}

// Finish waits for the commands enqueued so far, and returns a failure that no call has returned before.
func (q *Queue) Finish() error {
	q.eachTimeline((*Timeline).waitForAll)
	if q.unreported.Load() != nil {
		if failure := q.unreported.Swap(nil); failure != nil {
			return *failure
		}
	}
	return nil
}

// Abandon waits for the commands that need nothing more of the host, and sees to it that the others end unasked.
func (q *Queue) Abandon() {
	q.Main.lock()
	q.abandoned.Store(true)
	q.setFence(nil) // it holds the queue
	q.Main.unlock()
	q.eachTimeline(func(t *Timeline) {
		t.waitForDevices()
		t.watchAll()
	})
}

// WaitForSubmitted waits for the commands that the driver has.
func (q *Queue) WaitForSubmitted() { q.eachTimeline(func(t *Timeline) { t.waitFor(t.submitted) }) }

// WaitForMatching waits on the timelines that have a matching command. The others may be waiting for the caller.
func (q *Queue) WaitForMatching(match func(Work) bool) {
	q.eachTimeline(func(t *Timeline) {
		if t.pending.contains(match) {
			t.waitForAll()
		} else if t.running.contains(match) {
			t.waitFor(t.submitted)
		}
	})
}

// WatchAll has the commands enqueued so far retired as they end, though nobody asks.
func (q *Queue) WatchAll() { q.eachTimeline((*Timeline).watchAll) }

// WatchNextBatch is WatchAll after a wait for the commands already watched, unless a running one may wait for the caller.
func (q *Queue) WatchNextBatch(mayAwaitHost func(Work) bool) {
	q.eachTimeline(func(t *Timeline) {
		if !t.running.contains(mayAwaitHost) {
			t.waitFor(t.watchedUntil)
		}
		t.watchAll()
	})
}

// HoldUntilDone keeps an object until the commands enqueued so far have ended, and reports whether there are any.
func (q *Queue) HoldUntilDone(h Holder) (busy bool) {
	q.eachTimeline(func(t *Timeline) {
		if t.pending.head != nil || t.running.tail != nil {
			h.Hold()
			t.pinned, busy = append(t.pinned, pinnedObject{h, t.enqueued}), true
			t.unpin()
		}
	})
	return busy
}
