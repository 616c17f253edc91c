package cl

import (
	"slices"
	"sync/atomic"
	"time"

	"gocl/hw"
)

// marker is an event of the driver. Its methods need no lock.
type marker struct {
	timeline *timeline
	// position is that of the last command before it.
	position uint64
	// event is nil if the work before the marker was waited for instead, with the result failure.
	event   hw.Event
	failure error
	// stamp receives the marker's time.
	stamp *time.Duration
	holds atomic.Int32
	// passed says that the timeline has seen the marker complete.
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

// holdBack makes the later work of a locked timeline on the same device follow the marker.
func (m *marker) holdBack(t *timeline) error {
	if m == nil || m.event == nil || m.timeline == t {
		return nil
	}
	return t.driver.Await(m.event)
}

// mark puts a marker after the work submitted so far. It is timed if stamp is not nil.
func (t *timeline) mark(stamp *time.Duration) *marker {
	event, err := t.driver.Record(stamp != nil)
	if err != nil {
		logFailure("recording an event", err)
		return t.drain()
	}
	return t.addMarker(&marker{event: event, stamp: stamp})
}

// drain waits, under the lock, for the work submitted so far. It is for when the driver has failed.
func (t *timeline) drain() *marker { return t.addMarker(&marker{failure: t.driver.Finish()}) }

func (t *timeline) addMarker(m *marker) *marker {
	m.timeline, m.position, t.marked = t, t.submitted, t.submitted
	t.markers = append(t.markers, m.hold())
	return m
}

// markerAfter returns the first marker after a running command, and makes one if need be.
func (t *timeline) markerAfter(position uint64) *marker {
	if t.marked < position {
		return t.mark(nil)
	}
	first, _ := slices.BinarySearchFunc(t.markers, position, func(m *marker, p uint64) int { return int(m.position - p) })
	return t.markers[first]
}

// markLastIfWanted comes before a submission, so that whoever waits for the last command does not wait for this one too.
func (t *timeline) markLastIfWanted() {
	if last := t.running.tail; last != nil && last.event != nil && t.marked < last.position && last.event.references() > 0 {
		t.mark(nil)
	}
}
