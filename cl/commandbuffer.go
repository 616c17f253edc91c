package cl

import (
	"slices"
	"sync"
	"unsafe"

	"gocl/hw"
)

// CommandBuffer is a list of commands that is recorded once and enqueued many
// times. They run in the order of recording, which satisfies any sync points.
type CommandBuffer struct {
	Object
	queue      *Queue
	properties []uint64

	// mu guards the list until it is final, and afterwards the commands' argument blocks.
	mu       sync.Mutex
	commands []*command
	final    bool
	// These sum up the commands.
	uses              []use
	prints, meetsHost bool
	// recording is the driver's own form of the list, if it has one.
	recording hw.Recording
	launches  uint64
}

// SyncPoint names a command of a CommandBuffer.
type SyncPoint uint32

// NewCommandBuffer returns an empty command buffer for the queue's device.
func (q *Queue) NewCommandBuffer(properties Properties) (*CommandBuffer, error) {
	kept, err := properties.parse(InvalidValue, func(name, value uint64) error {
		if name != CommandBufferFlagsKHR || value != 0 {
			return Errorf(InvalidValue, "a command buffer has no property %#x with the value %#x", name, value)
		}
		return nil
	})
	if err == nil {
		err = q.hold()
	}
	if err != nil {
		return nil, err
	}
	b := &CommandBuffer{queue: q, properties: kept}
	b.init(b)
	return b, nil
}

func (*CommandBuffer) invalid() Code { return InvalidCommandBufferKHR }

// abandon sees that the objects that the commands hold do not linger once the last run has ended.
func (b *CommandBuffer) abandon() { b.queue.context.eachTimeline((*timeline).watchAll) }

func (b *CommandBuffer) destroy() {
	if b.recording != nil {
		logFailure("closing a recording", b.recording.Close())
	}
	for _, c := range b.commands {
		c.recycle()
	}
	b.queue.drop()
}

// Info answers clGetCommandBufferInfoKHR.
func (b *CommandBuffer) Info(param uint32) (any, error) {
	switch param {
	case CommandBufferNumQueuesKHR:
		return uint32(1), nil
	case CommandBufferQueuesKHR:
		return []*Queue{b.queue}, nil
	case CommandBufferContextKHR:
		return b.queue.context, nil
	case CommandBufferReferenceCountKHR:
		return b.references(), nil
	case CommandBufferPropertiesArrayKHR:
		return slices.Clone(b.properties), nil
	case CommandBufferStateKHR:
		if b.isFinal() {
			return uint32(CommandBufferStateExecutableKHR), nil
		}
		return uint32(CommandBufferStateRecordingKHR), nil
	}
	return nil, unknownQuery("a command buffer", param)
}

func (b *CommandBuffer) isFinal() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.final
}

var errFinal = Errorf(InvalidOperation, "the command buffer has been finalized")

// record adds the command that build makes.
func (b *CommandBuffer) record(wait []SyncPoint, build func(*command) error) (SyncPoint, error) {
	c := b.queue.newCommand(CommandCommandBufferKHR)
	err := build(c)
	b.mu.Lock()
	for _, point := range wait {
		if point == 0 || int(point) > len(b.commands) {
			err = Errorf(InvalidSyncPointWaitListKHR, "%d is not a sync point of the command buffer", point)
		}
	}
	if b.final {
		err = errFinal
	}
	if err == nil {
		b.commands = append(b.commands, c)
	}
	point := SyncPoint(len(b.commands))
	b.mu.Unlock()
	if err != nil {
		c.recycle()
		return 0, err
	}
	return point, nil
}

// Finalize ends the recording.
func (b *CommandBuffer) Finalize() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.final {
		return errFinal
	}
	b.final = true
	seen := map[use]bool{}
	for _, c := range b.commands {
		b.prints, b.meetsHost = b.prints || c.prints, b.meetsHost || c.meetsHost
		b.launches += flagIf(c.launch.code != nil, 1)
		for _, u := range c.uses {
			if !seen[u] {
				seen[u], b.uses = true, append(b.uses, u)
			}
		}
	}
	// A recording could not follow the printf buffer, which changes from run to run.
	if recorder, ok := b.queue.device.driver.(hw.Recorder); ok && !b.prints && len(b.commands) > 1 {
		recording, err := recorder.Capture(func(q hw.Queue) error { return b.submitEach(q, 0) })
		if logFailure("capturing a command buffer", err); err == nil {
			b.recording = recording
		}
	}
	return nil
}

func (b *CommandBuffer) submitEach(q hw.Queue, printf hw.Address) error {
	for _, c := range b.commands {
		if c.operation != nil {
			if err := c.operation.submit(q, printf); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *CommandBuffer) submit(q hw.Queue, printf hw.Address) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	stats.launches.Add(b.launches)
	if b.recording != nil {
		return b.recording.Replay(q)
	}
	return b.submitEach(q, printf)
}

// Enqueue runs the commands on a queue of the same device, or on the buffer's own if none is given.
func (b *CommandBuffer) Enqueue(queues []*Queue, s Sync) error {
	q := b.queue
	if len(queues) == 1 {
		q = queues[0]
	}
	switch {
	case !b.isFinal():
		return Errorf(InvalidOperation, "the command buffer has not been finalized")
	case len(queues) > 1:
		return Errorf(InvalidValue, "the command buffer has one queue, not %d", len(queues))
	case q == nil:
		return Errorf(InvalidCommandQueue, "queues[0] is not a queue")
	case q.context != b.queue.context:
		return b.queue.context.owns("queues[0]", q.context)
	case q.device != b.queue.device:
		return Errorf(InvalidDevice, "queues[0] is not for the command buffer's device")
	}
	c := q.newCommand(CommandCommandBufferKHR)
	c.operation, c.uses, c.prints, c.meetsHost = b, append(c.uses, b.uses...), b.prints, b.meetsHost
	return q.enqueue(c, c.hold(&b.Object), s)
}

// Barrier records a barrier.
func (b *CommandBuffer) Barrier(wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(*command) error { return nil })
}

// Launch records Queue.Launch, with the kernel's present arguments.
func (b *CommandBuffer) Launch(kernel *Kernel, r NDRange, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error {
		if err := c.setLaunch(kernel, &r); err != nil {
			return err
		}
		return c.hold(&kernel.Object)
	})
}

// Copy records Queue.Copy.
func (b *CommandBuffer) Copy(src, dst *Mem, srcOffset, dstOffset, size uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.copyRange(src, dst, srcOffset, dstOffset, size) })
}

// CopyRect records Queue.CopyRect.
func (b *CommandBuffer) CopyRect(src, dst *Mem, from, to Rect, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.copyRect(src, dst, from, to, region) })
}

// Fill records Queue.Fill.
func (b *CommandBuffer) Fill(buffer *Mem, pattern Data, offset, size uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.fillRange(buffer, pattern, offset, size) })
}

// CopyImage records Queue.CopyImage.
func (b *CommandBuffer) CopyImage(src, dst *Mem, from, to, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.copyImage(src, dst, from, to, region) })
}

// CopyImageToBuffer records Queue.CopyImageToBuffer.
func (b *CommandBuffer) CopyImageToBuffer(src, dst *Mem, origin, region [3]uint64, offset uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.imageWithBuffer(src, origin, region, reads, dst, offset) })
}

// CopyBufferToImage records Queue.CopyBufferToImage.
func (b *CommandBuffer) CopyBufferToImage(src, dst *Mem, offset uint64, origin, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.imageWithBuffer(dst, origin, region, writes, src, offset) })
}

// FillImage records Queue.FillImage.
func (b *CommandBuffer) FillImage(image *Mem, color Data, origin, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.fillImage(image, color, origin, region) })
}

// CopySVM records Queue.CopySVM.
func (b *CommandBuffer) CopySVM(dst, src unsafe.Pointer, size uint64, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.copyShared(Raw(dst, size), Raw(src, size)) })
}

// FillSVM records Queue.FillSVM.
func (b *CommandBuffer) FillSVM(dst, pattern Data, wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(c *command) error { return c.fillShared(dst, pattern) })
}
