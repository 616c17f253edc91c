package opencl

// #include <CL/cl.h>
import "C"

import "unsafe"

// Queue is an in-order cl_command_queue.
type Queue struct{ id C.cl_command_queue }

// Event is a cl_event.
type Event struct{ id C.cl_event }

// NewQueue creates a queue on the context's device.
func (c Context) NewQueue() (Queue, error) {
	var code C.cl_int
	id := C.clCreateCommandQueue(c.id, c.Device.id, 0, &code)
	return Queue{id}, check("clCreateCommandQueue", code)
}

// Launch enqueues a kernel. A nil local size leaves the choice to the implementation.
func (q Queue) Launch(k Kernel, global, local []int) error { return q.launch(k, global, local, nil) }

// LaunchWithEvent is Launch with an event, which the caller releases.
func (q Queue) LaunchWithEvent(k Kernel, global, local []int) (Event, error) {
	var id C.cl_event
	err := q.launch(k, global, local, &id)
	return Event{id}, err
}

func (q Queue) launch(k Kernel, global, local []int, event *C.cl_event) error {
	return check("clEnqueueNDRangeKernel",
		C.clEnqueueNDRangeKernel(q.id, k.id, C.cl_uint(len(global)), nil, sizes(global), sizes(local), 0, nil, event))
}

// sizes relies on Go's int being as wide as size_t.
func sizes(s []int) *C.size_t { return (*C.size_t)(unsafe.Pointer(unsafe.SliceData(s))) }

// Finish waits for every command of the queue.
func (q Queue) Finish() error { return check("clFinish", C.clFinish(q.id)) }

// Release drops the reference to the queue.
func (q Queue) Release() { C.clReleaseCommandQueue(q.id) }

// Wait waits for the event's command.
func (e Event) Wait() error { return check("clWaitForEvents", C.clWaitForEvents(1, &e.id)) }

// Release drops the reference to the event.
func (e Event) Release() { C.clReleaseEvent(e.id) }
