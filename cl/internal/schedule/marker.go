package schedule

import (
	"slices"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/internal/logging"
)

// Marker is an event of the driver. Its methods need no lock.
type Marker struct {
	timeline *Timeline
	// position is that of the last command before it.
	position uint64
	// event is nil if the work before the marker was waited for instead, with the result failure.
	event   hw.Event
	failure error
	// stamp receives the marker's time.
	stamp  *time.Duration
	holds  atomic.Int32
	passed atomic.Bool
}

func (m *Marker) hold() *Marker {
	m.holds.Add(1)
	return m
}

// Drop gives up what Timeline.Mark returned.
func (m *Marker) Drop() {
	if m.holds.Add(-1) == 0 && m.event != nil {
		m.event.Release()
	}
}

// Passed reports whether the marker's timeline has seen it complete.
func (m *Marker) Passed() bool { return m.passed.Load() }

// Wait blocks until the work before the marker has ended.
func (m *Marker) Wait() error {
	if m.event == nil {
		return m.failure
	}
	return m.event.Wait()
}

func (m *Marker) done() (bool, error) {
	if m.event == nil {
		return true, m.failure
	}
	done, err := m.event.Done()
	return done || err != nil, err
}

// Await makes the timeline's later work follow a marker, by waiting if that is another device's. It serves a Work.
func (t *Timeline) Await(m *Marker) error {
	switch {
	case m == nil || m.timeline == t:
		return nil
	case m.timeline.queue.Device != t.queue.Device:
		return m.Wait()
	case m.event == nil:
		return nil
	}
	return t.Driver.Await(m.event)
}

// Mark returns a marker after the work given to the driver so far. It serves a Work.
func (t *Timeline) Mark() *Marker { return t.mark(nil).hold() }

// mark puts a marker after the work submitted so far. It is timed if stamp is not nil.
func (t *Timeline) mark(stamp *time.Duration) *Marker {
	event, err := t.Driver.Record(stamp != nil)
	if err != nil {
		logging.Failure("recording an event", err)
		return t.drain()
	}
	return t.addMarker(&Marker{event: event, stamp: stamp})
}

// drain waits, under the lock, for the work submitted so far. It is for when the driver has failed.
func (t *Timeline) drain() *Marker { return t.addMarker(&Marker{failure: t.Driver.Finish()}) }

func (t *Timeline) addMarker(m *Marker) *Marker {
	m.timeline, m.position, t.marked = t, t.submitted, t.submitted
	t.markers = append(t.markers, m.hold())
	return m
}

// markerAfter returns the first marker after a running command, and makes one if need be.
func (t *Timeline) markerAfter(position uint64) *Marker {
	if t.marked < position {
		return t.mark(nil)
	}
	first, _ := slices.BinarySearchFunc(t.markers, position, func(m *Marker, p uint64) int { return int(m.position - p) })
	return t.markers[first]
}

// markLastIfWanted comes before a submission, so that whoever waits for the last command does not wait for this one too.
func (t *Timeline) markLastIfWanted() {
	if c := t.running.tail; c != nil && c.Event != nil && t.marked < c.position && (c.Event.Wanted || c.Event.owner.Referenced()) {
		t.mark(nil)
	}
}
