package cl

import (
	"fmt"
	"unsafe"

	"gocl/cl/internal/schedule"
	"gocl/internal/contain"
)

// Native runs f on the host, as a command, with the addresses of some buffers.
func (q *Queue) Native(f func(addresses []unsafe.Pointer), buffers []*Mem, s Sync) error {
	if f == nil {
		return Errorf(InvalidValue, "user_func is null")
	}
	if !q.device.info.HostMemory {
		return Errorf(InvalidOperation, "%s cannot run native kernels", q.device.info.Name)
	}
	start := q.newCommand(CommandNativeKernel)
	addresses := make([]unsafe.Pointer, len(buffers))
	for i, buffer := range buffers {
		if err := start.checkBuffer("an entry of mem_list", buffer); err != nil {
			return q.enqueue(start, err, s)
		}
		address, err := start.use(buffer, hostSpace, span{0, buffer.size}, reads|writes)
		if err != nil {
			return q.enqueue(start, err, s)
		}
		addresses[i] = dataAt(address, 0).pointer
	}
	return q.onHost(start, func() { f(addresses) }, s)
}

// onHost is tryOnHost for a function that cannot fail.
func (q *Queue) onHost(start *command, f func(), s Sync) error {
	return q.tryOnHost(start, func() error { f(); return nil }, s)
}

// tryOnHost enqueues a function as two commands: start waits for the
// dependencies, and another, which the application sees, for the function.
func (q *Queue) tryOnHost(start *command, f func() error, s Sync) error {
	if err := start.prepare(Sync{Wait: s.Wait, Event: new(*Event)}); err != nil {
		start.Discard()
		return err
	}
	returned := q.context.newHostEvent(start.kind)
	finish := q.newCommand(start.kind)
	finish.held = append(finish.held, start.held...)
	for _, o := range finish.held {
		o.holdAgain()
	}
	finish.Follow(&returned.state)
	finish.addEvent()
	event := finish.event

	finish.effects = append(finish.effects, start.effects...)
	first := &start.event.state
	first.AddCallback(Complete, func(failed bool) {
		failure := first.Failure()
		contain.Go(func() {
			defer returned.drop()
			if !failed {
				if event.profiled || tracer() != nil {
					event.state.HostStart.Store(int64(q.schedule.Now()))
				}
				if failure = contain.Call(f); failure != nil {
					failure = schedule.NewDeviceFailure(fmt.Errorf("%s: %w", commandName(event.kind), failure))
					q.context.report(deviceError(failure))
				}
			}
			returned.state.SetResult(failure)
		})
	})
	return finish.commit(&start.Command, s)
}
