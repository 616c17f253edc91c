// A kernel that faults fails its command and those that wait for it, and the
// context's callback names it.
#include "host.h"

#include <stdatomic.h>

static atomic_int named;

static void notify(const char *message, const void *data, size_t size, void *name) { named += strstr(message, name) != NULL; }

static session open_watched(cl_device_id device, char *name) {
	return open_in(CREATE(clCreateContext, NULL, 1, &device, notify, name), device);
}

static cl_int status_of(cl_event event) {
	cl_int status;
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
	return status;
}

static void fault(session s) {
	cl_command_queue other = CREATE(clCreateCommandQueue, s.context, s.device, 0);
	cl_event wild, dependant;
	named = 0;
	launch(s, "wild", 1, &wild);
	OK(clEnqueueMarkerWithWaitList(other, 1, &wild, &dependant));
	EXPECT(clWaitForEvents(1, &dependant), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	CHECK(status_of(wild) < 0 && status_of(dependant) < 0);
	while (named == 0)
		usleep(100);
}

// The output stays invalid until it is overwritten. The device goes on working, whether a worker or the caller met the fault.
static void wild_store_on_cpu(void) {
	session s = open_watched(find_cpu(), "wild");
	for (int round = 0; round < 3; round++) {
		fault(s);
		clFinish(s.queue);
		int word;
		for (int retry = 0; retry < 3; retry++)
			EXPECT(clEnqueueReadBuffer(s.queue, s.buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL), CL_OUT_OF_RESOURCES);
		fill(s, 0);
		for (int i = 0; i < 30; i++)
			launch(s, "wild", 0, NULL);
		compute(s, round);
	}
}

static void wild_store_on_gpu(void) {
	cl_device_id gpu;
	if (clGetDeviceIDs(find_gocl(), CL_DEVICE_TYPE_GPU, 1, &gpu, NULL) != CL_SUCCESS)
		exit(SKIPPED);
	fault(open_watched(gpu, "wild"));
	compute_afresh(find_cpu());
}

static void bad_host_pointer_on(cl_device_id device) {
	session s = open_session(device);
	void *unmapped = (void *)(1ul << 45);
	CHECK(clEnqueueReadBuffer(s.queue, s.buffer, CL_TRUE, 0, 64, unmapped, 0, NULL, NULL) != CL_SUCCESS);
	CHECK(clEnqueueWriteBuffer(s.queue, s.buffer, CL_TRUE, 0, 64, unmapped, 0, NULL, NULL) != CL_SUCCESS);
	clFinish(s.queue);
	compute(s, 1);
}

static void bad_host_pointer(void) { on_each_device(bad_host_pointer_on); }

static void exhaust(cl_device_id device) {
	session s = open_watched(device, "add"), large = s;
	cl_mem halves[2];
	size_t items = ITEMS;
	for (size_t i = 0; i < LENGTH(halves); i++) {
		large.buffer = halves[i] = CREATE(clCreateBuffer, s.context, 0, 32 << 20, NULL);
		launch(large, "third", 0, NULL);
	}
	named = 0;
	EXPECT(clEnqueueNDRangeKernel(s.queue, make_kernel(s, "add", 1), 1, NULL, &items, NULL, 0, NULL, NULL), CL_MEM_OBJECT_ALLOCATION_FAILURE);
	EXPECT(named, 1);
	OK(clReleaseMemObject(halves[0]));
	compute(s, 1);
}

static void exhausted_memory(void) {
	setenv("GOCL_MEMORY", "64", 1);
	on_each_device(exhaust);
}

// Private memory far beyond any thread's stack works.
static void large_frame(void) {
	session s = open_session(find_cpu());
	s.program = build(s.context,
		"kernel void deep(global int *data, int n) {\n"
		"	int own[60000];\n"
		"	for (int i = 0; i < 60000; i += n) own[i] = i + get_global_id(0);\n"
		"	data[get_global_id(0)] = own[data[get_global_id(0)]];\n"
		"}\n");
	fill(s, 59000);
	launch(s, "deep", 1000, NULL);
	EXPECT(read_word(s, 77), 59077);
}

// Running off a private array, to either side of the stack, fails only the command.
static void stack_overrun(void) {
	session s = open_watched(find_cpu(), "overrun");
	s.program = build(s.context,
		"kernel void overrun(global int *data, int step) {\n"
		"	volatile int own[16];\n"
		"	for (long i = 0; i != data[0]; i += step) own[i] = 0;\n"
		"}\n");
	for (int step = -1; step <= 1; step += 2) {
		cl_event event;
		fill(s, -step);
		launch(s, "overrun", step, &event);
		EXPECT(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
		clFinish(s.queue);
	}
	while (named < 2)
		usleep(100);
	compute_afresh(s.device);
}

SCENARIOS(SCENARIO(wild_store_on_cpu), SCENARIO(wild_store_on_gpu), SCENARIO(bad_host_pointer), SCENARIO(exhausted_memory),
	SCENARIO(large_frame), SCENARIO(stack_overrun))
