// Children of fork, made at every stage of the parent's use of OpenCL, compute on the CPU.
#include "host.h"

#include <stdatomic.h>

static void in_child(void (*function)(void)) {
	pid_t child = fork();
	if (child == 0) {
		function();
		exit(0);
	}
	OK(wait_for(child));
}

static void nothing(void) {}

static void use_cpu(void) { compute_afresh(find_cpu()); }

static void before_any_call(void) {
	in_child(use_cpu);
	use_cpu();
}

static cl_platform_id platform;

static void use_platform(void) {
	cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
	cl_context context = CREATE(clCreateContextFromType, properties, CL_DEVICE_TYPE_CPU, NULL, NULL);
	cl_device_id device;
	cl_platform_id its_platform;
	OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL));
	OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof its_platform, &its_platform, NULL));
	CHECK(its_platform == platform);
	compute(open_in(context, device), 3);
}

static void after_listing(void) {
	platform = find_gocl();
	OK(chdir("/"));
	in_child(use_platform);
	in_child(nothing);
}

static session parent;

static void use_inherited(void) {
	EXPECT(clFinish(parent.queue), CL_INVALID_COMMAND_QUEUE);
	EXPECT(clReleaseMemObject(parent.buffer), CL_INVALID_MEM_OBJECT);
	REFUSE(CL_INVALID_CONTEXT, clCreateBuffer, parent.context, 0, 4, NULL);
	cl_uint count;
	EXPECT(clGetDeviceIDs(find_gocl(), CL_DEVICE_TYPE_GPU, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
	use_cpu();
	EXPECT(clFinish(parent.queue), CL_INVALID_COMMAND_QUEUE);
}

static void inherited_handles(void) {
	on_each_device(compute_afresh);
	parent = open_session(find_cpu());
	in_child(use_inherited);
	compute(parent, 1);
}

static atomic_int finished;

static void *keep_busy(void *unused) {
	while (!finished)
		use_cpu();
	return NULL;
}

static void while_busy(void) {
	find_gocl();
	pthread_t thread;
	OK(pthread_create(&thread, NULL, keep_busy, NULL));
	for (int i = 0; i < 10; i++)
		in_child(use_cpu);
	finished = 1;
	OK(pthread_join(thread, NULL));
}

// Kernels that have been created are compiled in the background, through the forks and the exit.
static void while_compiling(void) {
	enum { KERNELS = 40 };
	char source[KERNELS * 100], *end = source;
	for (int i = 0; i < KERNELS; i++)
		end += sprintf(end, "kernel void k%d(global float *x) { x[get_global_id(0)] = pow(sin(*x), tan(x[%d])); }", i, i);
	cl_kernel kernels[KERNELS];
	OK(clCreateKernelsInProgram(build(open_session(find_cpu()).context, source), KERNELS, kernels, NULL));
	for (int i = 0; i < 3; i++)
		usleep(3000), in_child(i == 1 ? use_cpu : nothing);
}

static void generations(void) {
	static int generation;
	if (generation != 2) // one passes the library on without using it
		use_cpu();
	if (generation++ < 5)
		in_child(generations);
	use_cpu();
}

SCENARIOS(SCENARIO(before_any_call), SCENARIO(after_listing), SCENARIO(inherited_handles), SCENARIO(while_busy),
          SCENARIO(while_compiling), SCENARIO(generations))
