// Each kind of callback, with calls back into OpenCL, and extension functions.
#include <stdatomic.h>

#include "host.h"

#include <CL/cl_ext.h>

static atomic_int calls;
static void *expected;

static void await_calls(int count) {
	while (calls < count)
		usleep(100);
	EXPECT(atomic_exchange(&calls, 0), count);
}

static void on_object(void *handle, void *data) {
	CHECK(handle == expected && data == &calls);
	calls++;
}

static void on_build(cl_program program, void *data) {
	cl_build_status status;
	OK(clGetProgramBuildInfo(program, data, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL));
	calls += status == CL_BUILD_SUCCESS ? 1 : 10;
}

static void builds(session s) {
	const char *sources[] = {"kernel void k() {}", "kernel void k() { nonsense }", "void f(void); kernel void k() { f(); }"};
	cl_program programs[3];
	for (int i = 0; i < 3; i++)
		programs[i] = CREATE(clCreateProgramWithSource, s.context, 1, &sources[i], NULL);
	OK(clBuildProgram(programs[0], 0, NULL, NULL, on_build, s.device));
	await_calls(1);
	EXPECT(clBuildProgram(programs[1], 0, NULL, NULL, on_build, s.device), CL_BUILD_PROGRAM_FAILURE);
	await_calls(10);
	OK(clCompileProgram(programs[2], 0, NULL, NULL, 0, NULL, NULL, on_build, s.device));
	await_calls(1);
	cl_int code;
	cl_program linked = clLinkProgram(s.context, 0, NULL, NULL, 1, &programs[2], on_build, s.device, &code);
	EXPECT(code, CL_LINK_PROGRAM_FAILURE);
	await_calls(10);
	OK(clReleaseProgram(linked));
	for (int i = 0; i < 3; i++)
		OK(clReleaseProgram(programs[i]));
}

static void on_event(cl_event event, cl_int status, void *next) {
	OK(clReleaseEvent(event));
	if (next != NULL)
		OK(clSetUserEventStatus(next, -77));
	calls += status == CL_COMPLETE ? 1 : status == -77 ? 10 : 100;
}

static void events(session s) {
	cl_event launched, user = CREATE(clCreateUserEvent, s.context);
	OK(clSetEventCallback(user, CL_COMPLETE, on_event, NULL));
	launch(s, "spin", 1000, &launched);
	OK(clSetEventCallback(launched, CL_COMPLETE, on_event, user));
	OK(clFlush(s.queue));
	await_calls(11);
}

static void on_svm_free(cl_command_queue queue, cl_uint count, void **pointers, void *context) {
	CHECK(count == 1 && pointers[0] == expected);
	clSVMFree(context, pointers[0]);
	calls++;
}

typedef struct {
	int value, *data;
} native_arguments;

static void native(void *block) {
	native_arguments *a = block;
	a->data[3] = a->value;
}

static void host_commands(session s) {
	void *memory = expected = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 64, 0);
	OK(clEnqueueSVMFree(s.queue, 1, &memory, on_svm_free, s.context, 0, NULL, NULL));
	memory = NULL; // the list is copied
	OK(clFinish(s.queue));
	await_calls(1);

	cl_device_exec_capabilities can;
	OK(clGetDeviceInfo(s.device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof can, &can, NULL));
	if (can & CL_EXEC_NATIVE_KERNEL) {
		native_arguments a = {42, NULL};
		const void *place = &a.data;
		OK(clEnqueueNativeKernel(s.queue, native, &a, sizeof a, 1, &s.buffer, &place, 0, NULL, NULL));
		EXPECT(read_word(s, 3), 42);
	}
}

static void extension_functions(session s) {
	cl_platform_id platform = find_gocl();
	CHECK(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunctionINTEL") == NULL);
	clHostMemAllocINTEL_fn allocate = clGetExtensionFunctionAddressForPlatform(platform, "clHostMemAllocINTEL");
	clEnqueueMemcpyINTEL_fn copy = clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueMemcpyINTEL");
	clMemFreeINTEL_fn release = clGetExtensionFunctionAddressForPlatform(platform, "clMemFreeINTEL");
	char *text = CREATE(allocate, s.context, NULL, 16, 0);
	OK(copy(s.queue, CL_TRUE, text, "gocl", 5, 0, NULL, NULL));
	OK(strcmp(text, "gocl"));
	OK(release(s.context, text));
	REFUSE(CL_INVALID_PIPE_SIZE, clCreatePipe, s.context, 0, 0, 4, NULL);
}

static void test(cl_device_id device) {
	session s = open_session(device);
	builds(s);
	events(s);
	host_commands(s);
	extension_functions(s);

	cl_mem buffer = expected = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
	OK(clSetMemObjectDestructorCallback(buffer, (void (*)(cl_mem, void *))on_object, &calls));
	OK(clReleaseMemObject(buffer));
	await_calls(1);
	expected = s.context;
	OK(clSetContextDestructorCallback(s.context, (void (*)(cl_context, void *))on_object, &calls));
	close_session(s);
	await_calls(1);
}

int main(void) { on_each_device(test); }
