package opencl

/*
#include <CL/cl.h>

// The extension's declarations change between headers, but these calls have kept their shapes.
static void *create_buffer(cl_platform_id p, cl_command_queue queue, cl_int *code) {
	return ((void *(*)(cl_uint, cl_command_queue *, void *, cl_int *))
		clGetExtensionFunctionAddressForPlatform(p, "clCreateCommandBufferKHR"))(1, &queue, NULL, code);
}

static cl_int record_launch(cl_platform_id p, void *buffer, cl_kernel kernel, cl_uint dimensions, size_t *global) {
	return ((cl_int (*)(void *, void *, void *, cl_kernel, cl_uint, size_t *, size_t *, size_t *, cl_uint, void *, void *, void *))
		clGetExtensionFunctionAddressForPlatform(p, "clCommandNDRangeKernelKHR"))(
			buffer, NULL, NULL, kernel, dimensions, NULL, global, NULL, 0, NULL, NULL, NULL);
}

static cl_int enqueue_buffer(cl_platform_id p, void *buffer) {
	return ((cl_int (*)(cl_uint, void *, void *, cl_uint, void *, void *))
		clGetExtensionFunctionAddressForPlatform(p, "clEnqueueCommandBufferKHR"))(0, NULL, buffer, 0, NULL, NULL);
}

static cl_int finalize_or_release(cl_platform_id p, void *buffer, int release) {
	return ((cl_int (*)(void *))
		clGetExtensionFunctionAddressForPlatform(p, release ? "clReleaseCommandBufferKHR" : "clFinalizeCommandBufferKHR"))(buffer);
}
*/
import "C"

import "unsafe"

// CommandBuffer is a finalised cl_command_buffer_khr.
type CommandBuffer struct {
	platform C.cl_platform_id
	id       unsafe.Pointer
}

// RecordLaunches records count launches of a kernel for a queue of the
// context, whose device must have cl_khr_command_buffer.
func (c Context) RecordLaunches(q Queue, k Kernel, global []int, count int) (CommandBuffer, error) {
	var platform C.cl_platform_id
	code := C.clGetDeviceInfo(c.Device.id, C.CL_DEVICE_PLATFORM, C.size_t(unsafe.Sizeof(platform)), unsafe.Pointer(&platform), nil)
	b := CommandBuffer{platform: platform}
	if code == C.CL_SUCCESS {
		b.id = C.create_buffer(platform, q.id, &code)
	}
	if code != C.CL_SUCCESS {
		return b, check("clCreateCommandBufferKHR", code)
	}
	for i := 0; i < count && code == C.CL_SUCCESS; i++ {
		code = C.record_launch(platform, b.id, k.id, C.cl_uint(len(global)), sizes(global))
	}
	if code == C.CL_SUCCESS {
		code = C.finalize_or_release(platform, b.id, 0)
	}
	if code != C.CL_SUCCESS {
		b.Release()
	}
	return b, check("recording a command buffer", code)
}

// Enqueue replays the commands on their queue.
func (b CommandBuffer) Enqueue() error {
	return check("clEnqueueCommandBufferKHR", C.enqueue_buffer(b.platform, b.id))
}

// Release drops the reference to the command buffer.
func (b CommandBuffer) Release() { C.finalize_or_release(b.platform, b.id, 1) }
