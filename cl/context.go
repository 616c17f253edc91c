package cl

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"gocl/cl/internal/gl"
	"gocl/cl/internal/schedule"
	"gocl/hw"
	"gocl/internal/logging"
)

// Context is a set of devices that share memory objects, programs and events.
type Context struct {
	Object
	devices     []*Device
	properties  []uint64
	notify      func(message string)
	destructors destructors

	// spaces has a device for each distinct memory. The entry for hostSpace is
	// nil if no device runs in the host's memory.
	spaces []*Device
	shared sharedHeap
	// addressable has the replicas of the buffers whose addresses the application knows.
	addressable sharedHeap
	taints      taintLock

	graph schedule.Graph
	// gl is nil unless the context shares objects with OpenGL.
	gl *gl.Context

	queuesMu     sync.Mutex
	queues       []*Queue
	deviceQueues deviceQueues
	// abandoned counts the bytes that only commands hold, since they were last attended to.
	abandoned atomic.Uint64
}

const hostSpace = 0

// NewContext returns a context of the given devices. notify, if not nil, is
// told of each failure of a device, on any thread, in place of standard error. A ContextPlatform property
// must be the platform's Handle.
func (p *Platform) NewContext(devices []*Device, properties Properties, notify func(message string)) (*Context, error) {
	kept, graphics, err := p.contextProperties(properties)
	if err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		return nil, Errorf(InvalidValue, "devices is empty")
	}
	c := &Context{properties: kept, notify: notify, spaces: []*Device{nil}}
	for i, d := range devices {
		if d == nil || d.platform != p || d.counts.Load() == 0 {
			return nil, Errorf(InvalidDevice, "devices[%d] is not a device of the platform", i)
		}
		if !slices.Contains(c.devices, d) {
			c.devices = append(c.devices, d)
		}
	}
	if err := claimAll(c.devices); err != nil {
		return nil, err
	}
	for _, d := range c.devices {
		d.holdAgain()
		if d.info.HostMemory {
			c.spaces[hostSpace] = d.root
		} else if !slices.Contains(c.spaces, d.root) {
			c.spaces = append(c.spaces, d.root)
		}
	}
	c.init(c)
	c.graph.Init()
	if c.gl, err = graphics.share(); err != nil {
		_ = c.Release() // its one reference
		return nil, err
	}
	return c, nil
}

// NewContextFromType is NewContext for all the devices of some types.
func (p *Platform) NewContextFromType(types uint64, properties Properties, notify func(message string)) (*Context, error) {
	if _, _, err := p.contextProperties(properties); err != nil {
		return nil, err
	}
	devices, err := p.Devices(types)
	if err != nil {
		return nil, err
	}
	return p.NewContext(devices, properties, notify)
}

func (p *Platform) contextProperties(properties Properties) (kept []uint64, graphics glProperties, err error) {
	kept, err = properties.parse(InvalidProperty, func(name, value uint64) error {
		switch {
		case name == ContextPlatform && (value == 0 || value != uint64(p.Handle())):
			return Errorf(InvalidPlatform, "the platform in properties is not gocl")
		case name == ContextInteropUserSync && value > True:
			return Errorf(InvalidProperty, "CL_CONTEXT_INTEROP_USER_SYNC is %d, not a boolean", value)
		case name != ContextPlatform && name != ContextInteropUserSync && !graphics.take(name, value):
			return unknownProperty(InvalidProperty, name)
		}
		return nil
	})
	return kept, graphics, err
}

func (*Context) invalid() Code { return InvalidContext }

func (c *Context) destroy() {
	c.shared.clear()
	if c.gl != nil {
		c.gl.Close()
	}
	c.destructors.run()
	yieldAll(c.devices)
	for _, d := range c.devices {
		d.drop()
	}
}

// Devices returns the context's devices.
func (c *Context) Devices() []*Device { return slices.Clone(c.devices) }

// AddDestructor has f called when the context is destroyed.
func (c *Context) AddDestructor(f func()) error { return c.destructors.add(f) }

// Info answers clGetContextInfo.
func (c *Context) Info(param uint32) (any, error) {
	switch param {
	case ContextReferenceCount:
		return c.references(), nil
	case ContextNumDevices:
		return uint32(len(c.devices)), nil
	case ContextDevices:
		return c.Devices(), nil
	case ContextProperties:
		return slices.Clone(c.properties), nil
	}
	return nil, unknownQuery("a context", param)
}

// indexOf returns a device's place in the context.
func (c *Context) indexOf(d *Device) (int, error) {
	i := slices.Index(c.devices, d)
	if i < 0 {
		return 0, Errorf(InvalidDevice, "the device is not one of the context's")
	}
	return i, nil
}

func (c *Context) spaceOf(d *Device) int {
	if d.info.HostMemory {
		return hostSpace
	}
	return slices.Index(c.spaces, d.root)
}

// owns checks that the argument called name belongs to the context.
func (c *Context) owns(name string, owner *Context) error {
	if owner != c {
		return Errorf(InvalidContext, "%s belongs to another context", name)
	}
	return nil
}

func (c *Context) maxAllocation() uint64 {
	var limit uint64
	for _, d := range c.devices {
		limit = max(limit, d.info.MaxAllocation)
	}
	return limit
}

// report tells the application of a failure on a device. One that has cost data must not go unseen.
func (c *Context) report(err error) {
	logFailure("a command", err)
	if c.notify != nil {
		c.notify(err.Error())
	} else if schedule.DeviceFailureIn(err) != nil {
		_, _ = fmt.Fprintln(logging.Stderr, "gocl:", err) // nobody is left to tell of a failure
	}
}

// eachQueue calls visit for all the queues. The caller holds no lock.
func (c *Context) eachQueue(visit func(*schedule.Queue)) {
	c.queuesMu.Lock()
	queues := slices.DeleteFunc(slices.Clone(c.queues), func(q *Queue) bool { return q.hold() != nil })
	c.queuesMu.Unlock()
	for _, q := range queues {
		visit(&q.schedule)
		q.drop()
	}
}

// allocate returns memory. If there is none, it lets the submitted
// commands end, which may free some, and tries again. The caller holds no lock.
func (c *Context) allocate(source allocator, kind hw.MemoryKind, size uint64) (hw.Address, error) {
	address, err := source.Allocate(kind, size)
	if errors.Is(err, hw.ErrOutOfMemory) {
		c.eachQueue((*schedule.Queue).WaitForSubmitted)
		address, err = source.Allocate(kind, size)
	}
	return address, deviceError(err)
}

// abandonedLimit is how much released memory may linger because nobody has asked whether its commands ended.
const abandonedLimit = 64 << 20

// noteAbandoned bounds the memory of an application that releases buffers and
// never waits. Past the limit, it waits for the batch before, and has this one watched.
func (c *Context) noteAbandoned(size uint64) {
	if c.abandoned.Add(size) < abandonedLimit {
		return
	}
	c.abandoned.Store(0)
	c.eachQueue(func(q *schedule.Queue) {
		q.WatchNextBatch(func(w schedule.Work) bool { return w.(*command).meetsHost })
	})
}

// watchAll sees that released objects do not linger once their commands have ended.
func (c *Context) watchAll() { c.eachQueue((*schedule.Queue).WatchAll) }
