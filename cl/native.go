package cl

import (
	"unsafe"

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

// onHost enqueues a function as two commands: start waits for the
// dependencies, and another, which the application sees, for the function.
func (q *Queue) onHost(start *command, f func(), s Sync) error {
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

	// Neither call can fail: the events are held, and the arguments valid.
	_ = start.event.AddCallback(Complete, func(status int32) {
		contain.Go(func() {
			defer returned.drop()
			if status == Complete {
				if event.profiled || tracer() != nil {
					event.state.HostStart.Store(int64(q.schedule.Now()))
				}
				if err := contain.Call(func() error { f(); return nil }); err != nil {
					q.context.report(err)
					status = int32(OutOfResources)
				}
			}
			_ = returned.SetStatus(status)
		})
	})
	return finish.commit(&start.Command, s)
}
