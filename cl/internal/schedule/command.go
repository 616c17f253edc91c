package schedule

// Work is what a command does. All but Recycle are called under the timeline's lock.
type Work interface {
	// Name describes the work in messages.
	Name() string
	// Issue gives the work to the timeline's driver, and calls Command.Start between its preparations and itself.
	Issue() error
	// End is told how the command ended, issued or not, and returns the result for its dependants.
	End(failure error) error
	// Recycle is the last call. The Command has been reset, and may be used again.
	Recycle()
}

// Holder is an object that lives until each Hold has had its Drop. Drop is called without a lock.
type Holder interface {
	Hold()
	Drop()
	// Referenced reports whether the application can still name the object.
	Referenced() bool
}

// Command is one entry of a queue.
type Command struct {
	Work     Work
	Timeline *Timeline
	// Event is nil if nobody can ask for the command's state.
	Event *Event
	// AfterAll makes a command of an out-of-order queue follow all earlier
	// ones; BeforeAll makes all later ones follow it.
	AfterAll, BeforeAll bool
	// Prints says that the command needs one of its timeline's printf buffers.
	Prints bool
	// IsKernel makes the command the likelier cause of a fault.
	IsKernel bool

	waits []*Event
	held  []Holder

	// The timeline's lock guards the rest.
	previous, next *Command
	entry          *pendingEntry
	// sequence is the place in the order of enqueueing; position, that on the timeline, or zero before submission.
	sequence, position uint64
	// blocking says that the enqueueing thread waits for done, and recycles the command itself.
	blocking, done bool
	failure        error
}

// Follow makes the command wait for a live event. The caller holds no lock.
func (c *Command) Follow(e *Event) {
	if e.status.Load() != Complete {
		e.owner.Hold()
		c.waits, c.held = append(c.waits, e), append(c.held, e.owner)
		e.addFollower(c.Timeline)
	}
}

// Start marks the beginning of the time that the command's event reports. It serves a Work.
func (c *Command) Start() {
	if e := c.Event; e != nil && e.timed {
		e.Times[SubmitTime] = c.Timeline.queue.Now()
		c.Timeline.mark(&e.Times[StartTime])
	}
}

// Discard drops what a command holds, once it has ended or if it is never enqueued. The caller holds no lock.
func (c *Command) Discard() {
	if len(c.held) > 0 { // as it is for any that waits
		for _, h := range c.held {
			h.Drop()
		}
		clear(c.held)
		clear(c.waits)
	}
	c.waits, c.held = c.waits[:0], c.held[:0]
	c.Timeline, c.Event, c.failure, c.position = nil, nil, nil, 0
	c.AfterAll, c.BeforeAll, c.Prints, c.IsKernel, c.blocking, c.done = false, false, false, false, false, false
	c.Work.Recycle()
}

// commandList is a first-in, first-out list.
type commandList struct {
	head, tail *Command
	length     int
}

func (l *commandList) push(c *Command) {
	c.previous, c.next = l.tail, nil
	if l.tail == nil {
		l.head = c
	} else {
		l.tail.next = c
	}
	l.tail = c
	l.length++
}

func (l *commandList) contains(match func(Work) bool) bool {
	for c := l.head; c != nil; c = c.next {
		if match(c.Work) {
			return true
		}
	}
	return false
}

func (l *commandList) pop() *Command {
	c := l.head
	l.remove(c)
	return c
}

func (l *commandList) remove(c *Command) {
	if c.previous == nil {
		l.head = c.next
	} else {
		c.previous.next = c.next
	}
	if c.next == nil {
		l.tail = c.previous
	} else {
		c.next.previous = c.previous
	}
	c.previous, c.next = nil, nil
	l.length--
}
