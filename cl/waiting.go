package cl

import "slices"

// This file waits for commands that are not yet submitted. The waiter itself
// sees to what they follow, because the goroutine that would may be busy in a
// callback. The timeline's methods need its lock, and let go of it meanwhile.

// waitForAll waits for the commands enqueued so far.
func (t *timeline) waitForAll() {
	for last := t.tickets; t.isWaiting(last); {
		t.awaitFirst()
	}
	t.waitFor(t.submitted)
}

// waitForDevices is waitForAll, but stops at a command that waits for a user event or a function on the host.
func (t *timeline) waitForDevices() {
	for last := t.tickets; t.isWaiting(last) && t.helpFirst(true); {
	}
	t.waitFor(t.submitted)
}

// isWaiting reports whether a command up to a ticket has yet to be submitted.
func (t *timeline) isWaiting(ticket uint64) bool {
	return t.waiting.head != nil && t.waiting.head.ticket <= ticket
}

// stepTo is step for a command that is at a position, or at zero while it waits.
func (t *timeline) stepTo(position uint64) {
	if position == 0 && t.waiting.head != nil && t.queue.inOrder() {
		t.awaitFirst()
	} else {
		t.step(position)
	}
}

// awaitFirst waits for some progress towards submitting the first waiting command.
func (t *timeline) awaitFirst() {
	if first := t.waiting.head.ticket; !t.helpFirst(false) && t.isWaiting(first) {
		t.step(t.submitted)
	}
}

// helpFirst waits for one thing that holds back the first waiting command, and
// reports whether it could. Only if it is patient does it go on to the waiting
// commands of an out-of-order queue, which it may not need.
func (t *timeline) helpFirst(patient bool) bool {
	waits := t.waiting.head.waits
	i := slices.IndexFunc(waits, func(e *Event) bool { return e.timeline != t && e.pending() })
	if i < 0 { // it lacks a printf buffer, or its wake-up is on the way
		t.waitFor(t.submitted)
		t.hurry()
		return true
	}
	e := waits[i]
	if e.queue == nil {
		return false
	}
	e.holdAgain()
	t.unlock()
	ended := e.help(patient)
	e.drop()
	t.lock()
	t.hurry()
	return ended
}

// hurry is advance that does not wait for the first command's wake-up.
func (t *timeline) hurry() {
	if first := t.waiting.head; first != nil {
		t.lookAt(first)
	}
	t.advance()
}

// help is helpFirst until a command's event has ended, which it reports. The caller holds no lock.
func (e *Event) help(patient bool) bool {
	t := e.timeline
	t.lock()
	defer t.unlock()
	for e.pending() {
		if e.position != 0 {
			t.step(e.position)
		} else if !patient && !e.queue.inOrder() || !t.helpFirst(patient) {
			break
		}
	}
	return !e.pending()
}
