package stream

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"gocl/hw"
)

// recorder is a device whose library has graphs.
type recorder struct{ *device }

// recording is a list of steps. Most recordings are one graph; a command that
// needs the host's help is replayed as it was submitted, between two graphs.
type recording struct {
	device *device
	// mu is for the graphs, which the vendors do not guard.
	mu     sync.Mutex
	steps  []func(*queue) error
	graphs []uintptr
}

// capture is the hw.Queue that builds a recording.
type capture struct {
	queue     *queue
	recording *recording
	active    bool
}

func (r recorder) Capture(submit func(hw.Queue) error) (hw.Recording, error) {
	if err := r.open(); err != nil {
		return nil, err
	}
	q, err := r.newQueue(0)
	if err != nil {
		return nil, err
	}
	c := &capture{queue: q, recording: &recording{device: r.device}}
	if err := errors.Join(submit(c), c.endGraph(), q.Close()); err != nil {
		return nil, errors.Join(err, c.recording.Close())
	}
	return c.recording, nil
}

// inGraph adds a command to the current graph.
func (c *capture) inGraph(command func(*queue) error) error {
	if q := c.queue; !c.active {
		if err := q.context.Call(&q.api.BeginCapture, q.stream, captureRelaxed); err != nil {
			return err
		}
		c.active = true
	}
	return command(c.queue)
}

// betweenGraphs keeps a command to be submitted at each replay.
func (c *capture) betweenGraphs(command func(*queue) error) error {
	err := c.endGraph()
	c.recording.steps = append(c.recording.steps, command)
	return err
}

func (c *capture) endGraph() error {
	if !c.active {
		return nil
	}
	c.active = false
	q, r := c.queue, c.recording
	var graph uintptr
	if err := q.context.Call(&q.api.EndCapture, q.stream, uintptr(unsafe.Pointer(&graph))); err != nil {
		return err
	}
	executable, err := q.context.Create(&q.api.GraphInstantiate, graph, 0)
	if err == nil {
		r.graphs = append(r.graphs, executable)
		r.steps = append(r.steps, func(q *queue) error {
			defer q.noteWork()
			return q.context.Call(&q.api.GraphLaunch, executable, q.stream)
		})
	}
	return errors.Join(err, q.context.Call(&q.api.GraphDestroy, graph))
}

func (c *capture) Copy(original *hw.Copy) error {
	kept := *original
	command := func(q *queue) error { return q.Copy(&kept) }
	if q := c.queue; q.pageable(kept.Dst) || q.pageable(kept.Src) || q.isMirrored(kept.Dst.Address) || q.isMirrored(kept.Src.Address) {
		return c.betweenGraphs(command)
	}
	return c.inGraph(command)
}

func (c *capture) Fill(dst hw.Address, pattern []byte, size uint64) error {
	kept := slices.Clone(shortest(pattern))
	command := func(q *queue) error { return q.Fill(dst, kept, size) }
	if len(kept) > widestSet || c.queue.isMirrored(dst) {
		return c.betweenGraphs(command)
	}
	return c.inGraph(command)
}

func (c *capture) Launch(l *hw.Launch) error {
	p, err := c.queue.programOf(l)
	if err != nil {
		return err
	}
	return c.inGraph(func(q *queue) error { return q.launch(p, l) })
}

var errNotRecordable = errors.New("a recording holds only copies, fills and launches")

func (*capture) Record(bool) (hw.Event, error) { return nil, errNotRecordable }

func (*capture) Await(hw.Event) error { return errNotRecordable }

func (*capture) Finish() error { return errNotRecordable }

func (*capture) Close() error { return errNotRecordable }

func (r *recording) Replay(on hw.Queue) error {
	q, ok := on.(*queue)
	if !ok || q.device != r.device {
		return errors.New("the queue is not one of the recording's device")
	}
	q.feeder.endBurst()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, step := range r.steps {
		if err := step(q); err != nil {
			return err
		}
	}
	return nil
}

func (r *recording) Close() error {
	var err error
	for _, graph := range r.graphs {
		err = errors.Join(err, r.device.context.Call(&r.device.api.GraphExecDestroy, graph))
	}
	return err
}
