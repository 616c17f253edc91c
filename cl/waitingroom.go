package cl

// waitingRoom holds a timeline's commands that are not yet submitted, in the
// order of their tickets. It knows which of them are worth a look, so that the
// cost of an event's end does not grow with the number that wait for others.
type waitingRoom struct {
	commandList
	// barrier is the first command that all later ones follow. Those, from unseen on, get no look until it has left.
	barrier, unseen *command
	// heldBy has, for each event, the commands that it held back at their first look.
	heldBy map[*Event][]*sleeper
	// roused may have become ready; printing lacked only a printf buffer.
	roused, printing sleeperQueue
	// doubtful says that submitted work has failed, which no command that follows it expects.
	doubtful bool
}

// sleeper stands for a command that has had a look. Lists keep it after the command has left, and been reused.
type sleeper struct {
	command *command
	// obstacles counts its entries in heldBy.
	obstacles int
}

type sleeperQueue []*sleeper

// pop returns the first command that has not left, or nil.
func (q *sleeperQueue) pop() *command {
	for len(*q) > 0 {
		c := (*q)[0].command
		if *q = (*q)[1:]; c != nil {
			return c
		}
	}
	return nil
}

func (w *waitingRoom) enter(c *command) {
	if w.push(c); w.unseen == nil {
		w.unseen = c
	}
}

func (w *waitingRoom) leave(c *command) {
	if c == w.unseen {
		w.unseen = c.next
	}
	if c == w.barrier {
		w.barrier = nil
	}
	if c.sleeper != nil {
		c.sleeper.command, c.sleeper = nil, nil
	}
	wasFirst := c == w.head
	switch w.remove(c); {
	case w.head == nil: // and events that never end are forgotten
		*w = waitingRoom{}
	case wasFirst && w.head.afterAll && w.head.sleeper != nil:
		w.roused = append(w.roused, w.head.sleeper)
	}
}

// keep notes what holds back a command that a look has found not ready.
func (w *waitingRoom) keep(c *command) {
	if s := c.sleeper; s != nil {
		if s.obstacles == 0 && c.prints {
			w.printing = append(w.printing, s)
		}
		return
	}
	s := &sleeper{command: c}
	c.sleeper, w.unseen = s, c.next
	if c.beforeAll {
		w.barrier = c
	}
	if w.heldBy == nil {
		w.heldBy = map[*Event][]*sleeper{}
	}
	for _, e := range c.waits {
		if !e.letsGo(c.timeline) {
			w.heldBy[e] = append(w.heldBy[e], s)
			s.obstacles++
		}
	}
	w.roused = append(w.roused, s) // an event may have changed since the look
}

// hear takes note of an event that has failed, or lets its followers go.
func (w *waitingRoom) hear(e *Event) {
	for _, s := range w.heldBy[e] {
		if s.obstacles--; s.obstacles == 0 || e.status.Load() < 0 {
			w.roused = append(w.roused, s)
		}
	}
	delete(w.heldBy, e)
}

// nextToLookAt returns nil if no command may have become ready.
func (w *waitingRoom) nextToLookAt(canPrint bool) *command {
	if w.doubtful {
		w.doubtful = false
		for c := w.head; c != w.unseen; c = c.next {
			w.roused = append(w.roused, c.sleeper)
		}
	}
	c := w.roused.pop()
	if c == nil && canPrint {
		c = w.printing.pop()
	}
	if c == nil && w.barrier == nil {
		c = w.unseen
	}
	return c
}
