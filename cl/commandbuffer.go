package cl

import (
	"slices"
	"sync"
	"unsafe"
)

// CommandBuffer is a list of commands that is recorded once and enqueued many
// times. They run in the order of recording, which satisfies any sync points.
type CommandBuffer struct {
	Object
	queue      *Queue
	properties []uint64

	// flags and asserts are the values of the properties.
	flags, asserts uint64

	// mu guards the rest and, during a submission, the commands' argument blocks.
	mu       sync.Mutex
	commands []*recordedCommand
	mutables []*MutableCommand
	final    bool
	// sequence is what an enqueue runs. It is nil from an update until the next one.
	sequence *commandSequence
	// incomplete counts the launches that lack an argument.
	incomplete int
}

// recordedCommand is held by its buffer until an update replaces it, and by the sequences that have it.
type recordedCommand struct {
	Object
	*command
}

func (c *command) recorded() *recordedCommand {
	r := &recordedCommand{command: c}
	r.self = r
	r.holdAgain()
	return r
}

func (*recordedCommand) invalid() Code { return InvalidCommandBufferKHR }
func (r *recordedCommand) destroy()    { r.Discard() }

// SyncPoint names a command of a CommandBuffer.
type SyncPoint uint32

// NewCommandBuffer returns an empty command buffer for the queue's device.
func (q *Queue) NewCommandBuffer(properties Properties) (*CommandBuffer, error) {
	b := &CommandBuffer{queue: q}
	var err error
	b.properties, err = properties.parse(InvalidValue, func(name, value uint64) error {
		switch {
		case name == CommandBufferFlagsKHR && value&^(CommandBufferSimultaneousUseKHR|CommandBufferMutableKHR) == 0:
			b.flags = value
		case name == CommandBufferMutableDispatchAssertsKHR && value&^MutableDispatchAssertNoAdditionalWorkGroupsKHR == 0:
			b.asserts = value
		default:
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
	b.init(b)
	return b, nil
}

func (*CommandBuffer) invalid() Code { return InvalidCommandBufferKHR }

// abandon sees that the objects that the commands hold do not linger once the last run has ended.
func (b *CommandBuffer) abandon() { b.queue.context.watchAll() }

func (b *CommandBuffer) destroy() {
	if b.sequence != nil {
		b.sequence.drop()
	}
	for _, c := range b.commands {
		c.drop()
	}
	for _, m := range b.mutables {
		m.drop()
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
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.state(), nil
	}
	return nil, unknownQuery("a command buffer", param)
}

// state needs the lock.
func (b *CommandBuffer) state() uint32 {
	switch {
	case !b.final:
		return CommandBufferStateRecordingKHR
	case b.incomplete > 0:
		return CommandBufferStateFinalizedKHR
	}
	return CommandBufferStateExecutableKHR
}

var errFinal = Errorf(InvalidOperation, "the command buffer has been finalized")

// record adds the command that build makes.
func (b *CommandBuffer) record(wait []SyncPoint, build func(*command) error) (SyncPoint, error) {
	c := b.queue.newCommand(CommandCommandBufferKHR)
	return b.add(c, build(c), wait, nil)
}

// add takes over a command, the error from building it, and its handle if it has one.
func (b *CommandBuffer) add(c *command, err error, wait []SyncPoint, m *MutableCommand) (SyncPoint, error) {
	b.mu.Lock()
	for _, point := range wait {
		if point == 0 || int(point) > len(b.commands) {
			err = Errorf(InvalidSyncPointWaitListKHR, "%d is not a sync point of the command buffer", point)
		}
	}
	if b.final {
		err = errFinal
	}
	if err == nil && m != nil {
		m.index, b.mutables = len(b.commands), append(b.mutables, m)
		b.incomplete += min(m.kernel.unset, 1)
	}
	if err == nil {
		b.commands = append(b.commands, c.recorded())
	}
	point := SyncPoint(len(b.commands))
	b.mu.Unlock()
	if err != nil {
		c.Discard()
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
	if b.incomplete == 0 {
		b.sequence = b.newSequence()
		b.sequence.capture()
	}
	return nil
}

// currentSequence returns what an enqueue runs, held, or nil if the buffer is not executable.
func (b *CommandBuffer) currentSequence() *commandSequence {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state() != CommandBufferStateExecutableKHR {
		return nil
	}
	// A capture costs more than one run, so it waits until a run has passed without an update.
	if b.sequence == nil {
		b.sequence = b.newSequence()
	} else {
		b.sequence.capture()
	}
	b.sequence.holdAgain()
	return b.sequence
}

// Enqueue runs the commands on a queue of the same device, or on the buffer's own if none is given.
func (b *CommandBuffer) Enqueue(queues []*Queue, s Sync) error {
	q := b.queue
	if len(queues) == 1 {
		q = queues[0]
	}
	if err := b.hold(); err != nil {
		return err
	}
	defer b.drop()
	sequence := b.currentSequence()
	if sequence == nil {
		return Errorf(InvalidOperation, "the command buffer has not been finalized, or one of its kernels lacks an argument")
	}
	defer sequence.drop()
	switch {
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
	c.operation, c.uses, c.Prints, c.meetsHost = sequence, append(c.uses, sequence.uses...), sequence.prints, sequence.meetsHost
	return q.enqueue(c, firstError(c.hold(&sequence.Object), c.hold(&b.Object)), s)
}

// Barrier records a barrier.
func (b *CommandBuffer) Barrier(wait []SyncPoint) (SyncPoint, error) {
	return b.record(wait, func(*command) error { return nil })
}

// Launch records Queue.Launch, with the kernel's present arguments.
func (b *CommandBuffer) Launch(kernel *Kernel, r NDRange, wait []SyncPoint) (SyncPoint, error) {
	_, point, err := b.LaunchMutable(kernel, r, nil, wait)
	return point, err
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
