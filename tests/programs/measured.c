// A program for gocl profile and gocl compare, on the first platform, whichever that is.
// Its argument is the length of the heavy kernel's loop, in thousands.
#include "host.h"

static const char source[] =
	"kernel void light(global uint *data) { data[get_global_id(0)]++; }\n"
	"kernel void heavy(global uint *data, int turns) {\n"
	"	uint x = get_global_id(0), sum = 0;\n"
	"	for (int i = 0; i < turns; i++)\n"
	"		sum += data[(x = x * 1664525 + 1013904223) >> 21] / (x | 1);\n"
	"	data[2048 + get_global_id(0)] = sum;\n"
	"}\n";

enum { LAUNCHES = 600 };

int main(int argc, char **argv) {
	cl_platform_id platform;
	session s;
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
	s.context = CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
	s.queue = CREATE(clCreateCommandQueueWithProperties, s.context, s.device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0});
	s.program = build(s.context, source);
	s.buffer = CREATE(clCreateBuffer, s.context, 0, ITEMS * sizeof(int), NULL);
	cl_kernel light = CREATE(clCreateKernel, s.program, "light"), heavy = make_kernel(s, "heavy", 1000 * atoi(argv[argc - 1]));
	OK(clSetKernelArg(light, 0, sizeof s.buffer, &s.buffer));
	fill(s, 0);
	for (int i = 0; i < LAUNCHES; i++)
		enqueue(s, light, NULL);
	EXPECT(read_word(s, 5), LAUNCHES);

	cl_event event;
	OK(clEnqueueNDRangeKernel(s.queue, heavy, 1, NULL, &(size_t){ITEMS / 4}, NULL, 0, NULL, &event));
	int *mapped = CREATE(clEnqueueMapBuffer, s.queue, s.buffer, CL_TRUE, CL_MAP_READ, 0, sizeof(int), 1, &event, NULL);
	EXPECT(*mapped, LAUNCHES);
	OK(clWaitForEvents(1, &event));
	OK(clReleaseEvent(event));
	OK(clEnqueueUnmapMemObject(s.queue, s.buffer, mapped, 0, NULL, NULL));
	close_session(s);
}
