// Adds two vectors on every device of every platform, and checks the sums. It
// is a plain OpenCL program, which knows nothing of gocl.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000003, MAX_LISTED = 64 };

static const char *source =
	"kernel void add(global const float *a, global const float *b, global float *sum) {\n"
	"	size_t i = get_global_id(0);\n"
	"	sum[i] = a[i] + b[i];\n"
	"}\n";

static float a[COUNT], b[COUNT], sum[COUNT];

static void check(const char *step, cl_int code) {
	if (code != CL_SUCCESS) {
		fprintf(stderr, "%s failed with error %d; GOCL_LOG=info says why\n", step, code);
		exit(1);
	}
}

static void add_on(cl_device_id device) {
	cl_int code;
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
	check("clCreateContext", code);
	cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
	check("clCreateCommandQueue", code);
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
	check("clCreateProgramWithSource", code);
	check("clBuildProgram", clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "add", &code);
	check("clCreateKernel", code);

	float *arrays[] = {a, b, sum};
	cl_mem buffers[3];
	for (int i = 0; i < 3; i++) {
		buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, arrays[i], &code);
		check("clCreateBuffer", code);
		check("clSetKernelArg", clSetKernelArg(kernel, i, sizeof buffers[i], &buffers[i]));
	}
	size_t size = COUNT;
	check("clEnqueueNDRangeKernel", clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
	check("clEnqueueReadBuffer", clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL));

	for (int i = 0; i < 3; i++)
		clReleaseMemObject(buffers[i]);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
}

static int count_wrong_sums(cl_device_id device) {
	for (int i = 0; i < COUNT; i++)
		a[i] = i * 0.25f, b[i] = 1.0f / (i + 1), sum[i] = -1;
	add_on(device);
	int wrong = 0;
	for (int i = 0; i < COUNT; i++)
		wrong += sum[i] != a[i] + b[i];
	return wrong;
}

int main(void) {
	cl_platform_id platforms[MAX_LISTED];
	cl_uint platform_count, failures = 0;
	check("clGetPlatformIDs", clGetPlatformIDs(MAX_LISTED, platforms, &platform_count));
	for (cl_uint p = 0; p < platform_count && p < MAX_LISTED; p++) {
		char platform[256], name[256];
		cl_device_id devices[MAX_LISTED];
		cl_uint count;
		check("clGetPlatformInfo", clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof platform, platform, NULL));
		check("clGetDeviceIDs", clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count));
		for (cl_uint d = 0; d < count && d < MAX_LISTED; d++) {
			check("clGetDeviceInfo", clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
			int wrong = count_wrong_sums(devices[d]);
			printf("%s on %s: %d sums, %d wrong\n", platform, name, COUNT, wrong);
			failures += wrong != 0;
		}
	}
	return failures != 0;
}
