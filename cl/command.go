package cl

import (
	"sync"

	"gocl/hw"
)

// operation is what a command gives the driver.
type operation interface {
	// submit may be called many times, for a command buffer. printf is the buffer for kernels that print.
	submit(q hw.Queue, printf hw.Address) error
}

// command is one entry of a queue or a command buffer. Commands are pooled, and
// have room for each common operation, so that an enqueue allocates nothing.
type command struct {
	queue    *Queue
	timeline *timeline
	kind     uint32
	// operation is nil for a command that only orders others or moves memory objects.
	operation operation
	uses      []use
	effects   []effect
	held      []*Object
	prints    bool
	// meetsHost says that a kernel may wait for the host; followsPointers, that it may use any shared memory.
	meetsHost, followsPointers bool
	// indirect says that the application has told of shared memory that a kernel uses beside its arguments.
	indirect bool
	// afterAll makes a command of an out-of-order queue follow all earlier
	// ones; beforeAll makes all later ones follow it.
	afterAll, beforeAll bool

	waits []*Event
	event *Event

	// The timeline's lock guards the rest.
	previous, next *command
	sleeper        *sleeper
	// ticket is the place in the order of enqueueing; position, that on the timeline, or zero before submission.
	ticket, position uint64
	printf           printfBuffer
	// blocking says that the enqueueing thread waits for done, and recycles the command itself.
	blocking, done bool
	failure        error

	transfer transfer
	fill     fill
	launch   launch
}

var commandPool = sync.Pool{New: func() any { return new(command) }}

func (q *Queue) newCommand(kind uint32) *command {
	c, _ := commandPool.Get().(*command)
	c.queue, c.timeline, c.kind = q, &q.main, kind
	return c
}

// hold keeps an object until the command ends.
func (c *command) hold(o *Object) error {
	err := o.hold()
	if err == nil {
		c.held = append(c.held, o)
	}
	return err
}

// recycle drops what the command holds. The caller holds no lock.
func (c *command) recycle() {
	for _, o := range c.held {
		o.drop()
	}
	clear(c.held)
	clear(c.uses)
	clear(c.effects)
	clear(c.waits)
	clear(c.launch.pointers)
	c.launch.pointers = c.launch.pointers[:0]
	c.held, c.uses, c.effects, c.waits = c.held[:0], c.uses[:0], c.effects[:0], c.waits[:0]
	c.queue, c.timeline, c.operation, c.event, c.failure = nil, nil, nil, nil, nil
	c.prints, c.afterAll, c.beforeAll, c.blocking, c.done = false, false, false, false, false
	c.meetsHost, c.followsPointers, c.indirect = false, false, false
	c.position, c.printf = 0, printfBuffer{}
	c.transfer.host, c.fill.host = [2]Data{}, Data{}
	c.launch.code, c.launch.plan = nil, nil
	commandPool.Put(c)
}

// name describes the command in messages and traces.
func (c *command) name() string {
	if c.launch.code != nil {
		return "kernel " + c.launch.code.Name
	}
	return commandName(c.kind)
}

// commandList is a first-in, first-out list.
type commandList struct {
	head, tail *command
	length     int
}

func (l *commandList) push(c *command) {
	c.previous, c.next = l.tail, nil
	if l.tail == nil {
		l.head = c
	} else {
		l.tail.next = c
	}
	l.tail = c
	l.length++
}

func (l *commandList) contains(match func(*command) bool) bool {
	for c := l.head; c != nil; c = c.next {
		if match(c) {
			return true
		}
	}
	return false
}

func (l *commandList) pop() *command {
	c := l.head
	l.remove(c)
	return c
}

func (l *commandList) remove(c *command) {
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
