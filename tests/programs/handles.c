// Passes null, released and wrong-type handles, and sizes that overflow.
#include <stdint.h>

#include "host.h"

typedef cl_int counter(void *);
typedef cl_int query(void *, cl_uint, size_t, void *, size_t *);

typedef struct {
	void *handle;
	cl_int invalid;
	counter *retain, *release;
	query *info;
	cl_uint reference_count;
} object;

#define OBJECT(handle, Type, invalid, reference_count) \
	{handle, invalid, (counter *)clRetain##Type, (counter *)clRelease##Type, (query *)clGet##Type##Info, reference_count}

static void refuses(const object *o, void *handle) {
	cl_uint count;
	EXPECT(o->retain(handle), o->invalid);
	EXPECT(o->release(handle), o->invalid);
	EXPECT(o->info(handle, o->reference_count, sizeof count, &count, NULL), o->invalid);
}

static void inside_arguments(session s, cl_kernel kernel) {
	cl_event not_event = (cl_event)s.buffer;
	cl_mem released = CREATE(clCreateBuffer, s.context, 0, 64, NULL), garbage = (cl_mem)0x12345678;
	OK(clReleaseMemObject(released));
	int word;
	EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &released), CL_INVALID_MEM_OBJECT);
	EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &garbage), CL_INVALID_MEM_OBJECT);
	EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &s.queue), CL_INVALID_MEM_OBJECT);
	EXPECT(clEnqueueReadBuffer(s.queue, released, CL_TRUE, 0, 4, &word, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
	EXPECT(clEnqueueMarkerWithWaitList(s.queue, 1, &not_event, NULL), CL_INVALID_EVENT_WAIT_LIST);
	EXPECT(clEnqueueMarkerWithWaitList(s.queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
	EXPECT(clEnqueueWaitForEvents(s.queue, 1, &not_event), CL_INVALID_EVENT);
	EXPECT(clWaitForEvents(1, &not_event), CL_INVALID_EVENT);
	EXPECT(clBuildProgram(s.program, 1, (cl_device_id *)&garbage, NULL, NULL, NULL), CL_INVALID_DEVICE);
	REFUSE(CL_INVALID_DEVICE, clCreateCommandQueue, s.context, (cl_device_id)s.context, 0);
	EXPECT(clGetPlatformInfo((cl_platform_id)s.device, CL_PLATFORM_NAME, 0, NULL, NULL), CL_INVALID_PLATFORM);
}

static void overflowing_sizes(session s, cl_kernel kernel) {
	int word;
	size_t zero[] = {0, 0, 0}, one[] = {1, 1, 1}, vast[] = {1, SIZE_MAX / 2 + 2, 1}, last[] = {SIZE_MAX}, two[] = {2};
	EXPECT(clEnqueueReadBuffer(s.queue, s.buffer, CL_TRUE, SIZE_MAX - 1, 4, &word, 0, NULL, NULL), CL_INVALID_VALUE);
	EXPECT(clEnqueueCopyBuffer(s.queue, s.buffer, s.buffer, 8, 0, SIZE_MAX - 3, 0, NULL, NULL), CL_INVALID_VALUE);
	EXPECT(clEnqueueReadBufferRect(s.queue, s.buffer, CL_TRUE, vast, zero, one, 2, 0, 0, 0, &word, 0, NULL, NULL), CL_INVALID_VALUE);
	EXPECT(clEnqueueNDRangeKernel(s.queue, kernel, 1, last, two, NULL, 0, NULL, NULL), CL_INVALID_GLOBAL_OFFSET);
	EXPECT(clEnqueueNDRangeKernel(s.queue, kernel, -1, NULL, two, NULL, 0, NULL, NULL), CL_INVALID_WORK_DIMENSION);
	EXPECT(clSetKernelArg(kernel, -1, 4, &word), CL_INVALID_ARG_INDEX);
	EXPECT(clSetKernelArg(kernel, 1, SIZE_MAX, &word), CL_INVALID_ARG_SIZE);
	REFUSE(CL_INVALID_BUFFER_SIZE, clCreateBuffer, s.context, 0, SIZE_MAX, NULL);
	cl_buffer_region region = {SIZE_MAX - 1023, 2048};
	REFUSE(CL_INVALID_VALUE, clCreateSubBuffer, s.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
	EXPECT(clGetDeviceInfo(s.device, CL_DEVICE_NAME, 1, &word, NULL), CL_INVALID_VALUE);
	// Even a pointer to nowhere only fails its call.
	CHECK(clGetDeviceInfo(s.device, CL_DEVICE_TYPE, 8, (void *)(1ul << 45), NULL) != CL_SUCCESS);
}

static void CL_CALLBACK do_nothing(void *args) { (void)args; }

// No copy of such a length could be allocated.
static void counts_beyond_memory(session s) {
	unsigned char bytes[64] = {0};
	const unsigned char *binary = bytes;
	const char *name = "a.h";
	size_t vast = (size_t)1 << 44;
	void *nothing = NULL;
	REFUSE(CL_INVALID_VALUE, clCreateProgramWithIL, s.context, bytes, vast);
	REFUSE(CL_INVALID_VALUE, clCreateProgramWithBinary, s.context, 1, &s.device, &vast, &binary, NULL);
	EXPECT(clEnqueueNativeKernel(s.queue, do_nothing, bytes, vast, 0, NULL, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
	EXPECT(clEnqueueMarkerWithWaitList(s.queue, -1, (cl_event *)&nothing, NULL), CL_INVALID_EVENT_WAIT_LIST);
	EXPECT(clEnqueueSVMFree(s.queue, -1, &nothing, NULL, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
	EXPECT(clCompileProgram(s.program, 0, NULL, NULL, -1, &s.program, &name, NULL, NULL), CL_INVALID_VALUE);
}

static void test(cl_device_id device) {
	session s = open_session(device);
	cl_kernel kernel = make_kernel(s, "add", 1);
	inside_arguments(s, kernel);
	overflowing_sizes(s, kernel);
	counts_beyond_memory(s);
	const object objects[] = {
		OBJECT(kernel, Kernel, CL_INVALID_KERNEL, CL_KERNEL_REFERENCE_COUNT),
		OBJECT(CREATE(clCreateUserEvent, s.context), Event, CL_INVALID_EVENT, CL_EVENT_REFERENCE_COUNT),
		OBJECT(CREATE(clCreateSampler, s.context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST), Sampler, CL_INVALID_SAMPLER, CL_SAMPLER_REFERENCE_COUNT),
		OBJECT(s.program, Program, CL_INVALID_PROGRAM, CL_PROGRAM_REFERENCE_COUNT),
		OBJECT(s.buffer, MemObject, CL_INVALID_MEM_OBJECT, CL_MEM_REFERENCE_COUNT),
		OBJECT(s.queue, CommandQueue, CL_INVALID_COMMAND_QUEUE, CL_QUEUE_REFERENCE_COUNT),
		OBJECT(s.context, Context, CL_INVALID_CONTEXT, CL_CONTEXT_REFERENCE_COUNT),
	};
	for (const object *o = objects; o < objects + LENGTH(objects); o++) {
		refuses(o, NULL);
		refuses(o, device);
		refuses(o, find_gocl());
#ifdef DIRECT // a loader itself reads what a handle points to
		refuses(o, (void *)8);
		refuses(o, (char *)o->handle + 1);
#endif
		for (const object *other = objects; other < objects + LENGTH(objects); other++)
			if (other != o)
				refuses(o, other->handle);
		OK(o->release(o->handle));
		refuses(o, o->handle);
	}
	compute_afresh(device);
}

int main(void) { on_each_device(test); }
