package icd

import "gocl/cl"

func clCreateUserEvent(context *cl.Context) (*cl.Event, error) { return context.NewUserEvent() }

func clSetUserEventStatus(event *cl.Event, status int32) error { return event.SetStatus(status) }

func clWaitForEvents(events []*cl.Event) error { return cl.Wait(events...) }

func clRetainEvent(event *cl.Event) error { return event.Retain() }

func clReleaseEvent(event *cl.Event) error { return event.Release() }

func clGetEventInfo(event *cl.Event, param uint32, out answer) error {
	return out.write(event.Info(param))
}

func clGetEventProfilingInfo(event *cl.Event, param uint32, out answer) error {
	return out.write(event.ProfilingInfo(param))
}

func clSetEventCallback(event *cl.Event, trigger int32, notify callback, userData uintptr) error {
	if notify == 0 {
		return isNull("pfn_notify")
	}
	return event.AddCallback(trigger, func(status int32) { notify.call(event.Handle(), uintptr(status), userData, 0) })
}
