package icd

import (
	"unsafe"

	"gocl/cl"
)

// These are the core's optional features that no device has.

func clCreatePipe(*cl.Context, uint64, uint32, uint32, unsafe.Pointer) (*cl.Mem, error) {
	return nil, cl.Absent("pipes")
}

func clGetPipeInfo(*cl.Mem, uint32, answer) error {
	return cl.Errorf(cl.InvalidMemObject, "pipe is not a pipe: no device supports them")
}

func clSetDefaultDeviceCommandQueue(*cl.Context, *cl.Device, handle) error {
	return cl.Absent("device-side queues")
}

func clSetProgramReleaseCallback(*cl.Program, callback, uintptr) error {
	return cl.Absent("destructors of program-scope variables")
}
