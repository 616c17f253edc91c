package schedule

import "gocl/internal/logging"

// This file lets the independent commands of an out-of-order queue overlap, by
// routing them over timelines. Work that fills the device stays on the main one,
// as do markers and barriers, which events tie to the others.

// Class says what a command can overlap with.
type Class int

// The classes. All but the first are also indices of side timelines.
const (
	// Exclusive work fills the device.
	Exclusive Class = iota - 1
	// A GPU copies in both directions while it computes.
	Upload
	Download
	// Launches that are too small to fill the device take turns on the main timeline and the remaining sides.
	SmallLaunch
	sideCount = int(SmallLaunch) + 7
)

// Route gives a command of an out-of-order queue its timeline, and the dependencies
// that markers and barriers mean across timelines. It comes before the command follows wait.
func (q *Queue) Route(c *Command, class Class, wait []*Event) {
	switch {
	case c.AfterAll:
		q.followSides(c)
	case class == Exclusive || q.abandoned.Load(): // which has no fence
	case class == SmallLaunch:
		c.Timeline = q.timelineForSmallLaunch(wait)
	default:
		c.Timeline = q.side(class)
	}
	if c.Timeline != &q.Main {
		q.followFence(c)
	}
}

// side returns a side timeline, or the main one if the driver has no more queues.
func (q *Queue) side(index Class) *Timeline {
	q.sidesMu.Lock()
	defer q.sidesMu.Unlock()
	t := q.sides[index].Load()
	if t == nil {
		t = new(Timeline)
		if err := t.open(q); err != nil {
			logging.Failure("making a queue for overlapping commands", err)
			return &q.Main
		}
		q.sides[index].Store(t)
		q.hasSides.Store(true)
	}
	return t
}

// timelineForSmallLaunch keeps a chain of launches on one timeline, where its order costs nothing.
func (q *Queue) timelineForSmallLaunch(wait []*Event) *Timeline {
	for _, e := range wait {
		if t := e.timeline; t != nil && t.queue == q && t != q.sides[Upload].Load() && t != q.sides[Download].Load() {
			return t
		}
	}
	choices := min(1+sideCount-int(SmallLaunch), q.info.ComputeUnits)
	if turn := Class((q.turn.Add(1) - 1) % uint32(choices)); turn > 0 {
		return q.side(SmallLaunch + turn - 1)
	}
	return &q.Main
}

// followSides makes a command follow all that is unfinished on the side timelines. The caller holds no lock.
func (q *Queue) followSides(c *Command) {
	for t := range q.timelines {
		if t == &q.Main {
			continue
		}
		var last *Event
		t.lock()
		t.poll(0)
		if t.pending.head != nil || t.retired < t.submitted {
			last = t.placeMarker(true)
		}
		t.unlock()
		c.followHeld(last)
	}
}

// followFence makes a command on a side timeline follow the last barrier. The caller holds no lock.
func (q *Queue) followFence(c *Command) {
	var fence *Event
	q.Main.lock()
	if q.fence != nil && q.fence.Pending() {
		fence = q.fence
		fence.owner.Hold()
	}
	q.Main.unlock()
	c.followHeld(fence)
}

// followHeld is Follow for an event that may be nil, and drops the caller's hold of it.
func (c *Command) followHeld(e *Event) {
	if e != nil {
		c.Follow(e)
		e.owner.Drop()
	}
}

// placeMarker adds a marker of the scheduler's own, and returns its event, held.
func (t *Timeline) placeMarker(afterAll bool) *Event {
	c := t.queue.Owner.NewMarker(t)
	e := c.Event
	c.AfterAll, e.Wanted = afterAll, true
	e.owner.Hold()
	_ = t.place(c) // a failure reaches the event's followers
	return e
}

// placeFence follows a barrier, which may have no event, on the main timeline.
func (q *Queue) placeFence() {
	q.turn.Store(0)
	if !q.abandoned.Load() { // or nobody would drop it
		q.setFence(q.Main.placeMarker(false))
	}
}

func (q *Queue) setFence(e *Event) {
	if q.fence != nil {
		q.Main.later(q.fence.owner.Drop)
	}
	q.fence = e
}
