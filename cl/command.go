package cl

import (
	"sync"

	"gocl/cl/internal/schedule"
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
	schedule.Command
	queue *Queue
	kind  uint32
	// operation is nil for a command that only orders others or moves memory objects.
	operation operation
	uses      []use
	effects   []effect
	held      []*Object
	// meetsHost says that a kernel may wait for the host.
	meetsHost bool
	// indirect says that the application has told of shared memory that a kernel uses beside its arguments.
	indirect bool

	dependencies []*schedule.Event
	event        *Event
	printf       printfBuffer

	transfer transfer
	fill     fill
	launch   launch
}

var commandPool = sync.Pool{New: func() any { return new(command) }}

func (q *Queue) newCommand(kind uint32) *command {
	c, _ := commandPool.Get().(*command)
	c.Work, c.Timeline, c.queue, c.kind = c, &q.schedule.Main, q, kind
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

// Recycle is schedule.Work.Recycle.
func (c *command) Recycle() {
	for i, o := range c.held {
		c.held[i] = nil
		o.drop()
	}
	clear(c.uses)
	for i := range c.effects {
		c.effects[i].taint = nil
	}
	clear(c.dependencies)
	clear(c.launch.pointers)
	c.launch.pointers = c.launch.pointers[:0]
	c.held, c.uses, c.effects, c.dependencies = c.held[:0], c.uses[:0], c.effects[:0], c.dependencies[:0]
	c.queue, c.operation, c.event, c.printf = nil, nil, nil, printfBuffer{}
	c.meetsHost, c.indirect = false, false
	c.transfer.host, c.fill.host = [2]Data{}, Data{}
	c.launch.code, c.launch.plan = nil, nil
	commandPool.Put(c)
}

// Name describes the command in messages and traces.
func (c *command) Name() string {
	if c.launch.code != nil {
		return "kernel " + c.launch.code.Name
	}
	return commandName(c.kind)
}
