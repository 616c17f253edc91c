package cl

import (
	"sync"
	"sync/atomic"

	"gocl/hw"
)

// This file lets the independent commands of an out-of-order queue overlap, by
// spreading them over timelines. Work that fills the device stays on the main
// one, as do markers and barriers, which events tie to the others.

// The side timelines of a queue. A GPU copies in both directions while it computes.
const (
	uploads = iota
	downloads
	// The rest take turns with the main timeline at launches too small to fill the device.
	firstForLaunches
	sideCount = firstForLaunches + 7
)

// spread is what an out-of-order queue has besides its main timeline.
type spread struct {
	// sides are made on first use, under mu.
	mu    sync.Mutex
	sides [sideCount]atomic.Pointer[timeline]
	// used is set once there is one.
	used atomic.Bool
	// turn counts the independent small launches since the last barrier, or since the main timeline was idle.
	turn atomic.Uint32
	// fence ends after the last barrier. The main timeline's lock guards it.
	fence *Event
}

// timelines yields the main timeline first.
func (q *Queue) timelines(yield func(*timeline) bool) {
	if !yield(&q.main) || !q.spread.used.Load() {
		return
	}
	for i := range q.spread.sides {
		if t := q.spread.sides[i].Load(); t != nil && !yield(t) {
			return
		}
	}
}

// eachTimeline calls visit with each timeline locked in turn. The caller holds no lock.
func (q *Queue) eachTimeline(visit func(*timeline)) {
	for t := range q.timelines {
		t.lock()
		visit(t)
		t.unlock()
	}
}

// side returns a side timeline, or the main one if the driver has no more queues.
func (q *Queue) side(index int) *timeline {
	s := &q.spread
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.sides[index].Load()
	if t == nil {
		t = new(timeline)
		if err := t.open(q); err != nil {
			logFailure("making a queue for overlapping commands", err)
			return &q.main
		}
		s.sides[index].Store(t)
		s.used.Store(true)
	}
	return t
}

// route gives a command its timeline, and the dependencies that markers and
// barriers mean across timelines. The caller holds no lock.
func (q *Queue) route(c *command, wait []*Event) {
	if c.afterAll {
		q.followSides(c)
	} else if c.timeline = q.timelineFor(c, wait); c.timeline != &q.main {
		q.followFence(c)
	}
}

func (q *Queue) timelineFor(c *command, wait []*Event) *timeline {
	d := q.device
	if q.references() == 0 { // it has no fence
		return &q.main
	}
	if p := c.launch.plan; p != nil && product(p.implicit.NumGroups) < uint64(d.info.ComputeUnits) {
		return q.timelineForSmallLaunch(wait)
	}
	if d.info.HostMemory { // its copies take the cores that its kernels would
		return &q.main
	}
	switch c.kind {
	case CommandWriteBuffer, CommandWriteBufferRect, CommandWriteImage, CommandMigrateMemObjects,
		CommandSVMMigrateMem, CommandMigratememIntel:
		return q.side(uploads)
	case CommandReadBuffer, CommandReadBufferRect, CommandReadImage, CommandMapBuffer, CommandMapImage:
		return q.side(downloads)
	case CommandSVMMemcpy, CommandMemcpyIntel:
		if a, ok := d.driver.Lookup(c.transfer.Dst.Address); ok && a.Kind != hw.HostMemory {
			return q.side(uploads)
		}
		return q.side(downloads)
	}
	return &q.main
}

// timelineForSmallLaunch keeps a chain of launches on one timeline, where its order costs nothing.
func (q *Queue) timelineForSmallLaunch(wait []*Event) *timeline {
	s := &q.spread
	for _, e := range wait {
		if e.queue == q && e.timeline != s.sides[uploads].Load() && e.timeline != s.sides[downloads].Load() {
			return e.timeline
		}
	}
	choices := min(1+sideCount-firstForLaunches, q.device.info.ComputeUnits)
	if turn := int((s.turn.Add(1) - 1) % uint32(choices)); turn > 0 {
		return q.side(firstForLaunches + turn - 1)
	}
	return &q.main
}

// followSides makes a command follow all that is unfinished on the side timelines.
func (q *Queue) followSides(c *command) {
	for t := range q.timelines {
		if t == &q.main {
			continue
		}
		var last *Event
		t.lock()
		if t.poll(0); t.waiting.head != nil || t.retired < t.submitted {
			last = t.placeMarker(true)
		}
		t.unlock()
		if last != nil {
			c.follow(last)
			_ = last.Release() // the command holds it
		}
	}
}

// followFence makes a command on a side timeline follow the last barrier.
func (q *Queue) followFence(c *command) {
	q.main.lock()
	fence := q.spread.fence
	if fence == nil || !fence.pending() {
		q.main.unlock()
		return
	}
	fence.holdAgain()
	q.main.unlock()
	c.follow(fence)
	fence.drop()
}

// follow is addDependency for a live event that the command does not hold yet.
func (c *command) follow(e *Event) {
	e.holdAgain()
	c.held = append(c.held, &e.Object)
	c.addDependency(e)
}

// placeMarker adds a marker of the runtime's own to a locked timeline, and returns a reference to its event.
func (t *timeline) placeMarker(afterAll bool) *Event {
	c := t.queue.newCommand(CommandMarker)
	c.timeline, c.afterAll = t, afterAll
	c.addEvent()
	e := c.event
	e.counts.Add(oneReference)
	_ = t.place(c) // a failure reaches the event's followers
	return e
}

// placeFence follows a barrier, with the main timeline locked. The fence is
// not the barrier's own event, whose references are the application's to count.
func (q *Queue) placeFence() {
	q.spread.turn.Store(0)
	if q.references() > 0 { // or nobody would drop it
		q.setFence(q.main.placeMarker(false))
	}
}

func (q *Queue) setFence(e *Event) {
	if old := q.spread.fence; old != nil {
		q.main.later(func() { _ = old.Release() }) // the reference is the queue's own
	}
	q.spread.fence = e
}

// dropFence lets the queue be destroyed, since the fence holds it.
func (q *Queue) dropFence() {
	q.main.lock()
	q.setFence(nil)
	q.main.unlock()
}
