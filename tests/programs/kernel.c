// Usage: kernel FILE OPTIONS NAME...
//
// Runs kernels of a file, each over 128 work-items in groups of 64, on the first platform. They take three
// buffers of 128 words, of which the last is read-only, 64 words of local memory, and the number 4.
// ON_GPU in the environment makes it ask for a GPU.
#include "host.h"

static cl_program build_file(cl_context context, const char *path, const char *options) {
	char *source = NULL;
	size_t room = 0;
	FILE *file = fopen(path, "r");
	CHECK(file != NULL && getdelim(&source, &room, 0, file) > 0);
	cl_program program = CREATE(clCreateProgramWithSource, context, 1, (const char **)&source, NULL);
	OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
	return program;
}

int main(int argc, char **argv) {
	CHECK(argc > 2);
	cl_platform_id platform;
	cl_device_id device;
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, getenv("ON_GPU") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, NULL));
	cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
	cl_command_queue queue = CREATE(clCreateCommandQueue, context, device, 0);
	cl_program program = build_file(context, argv[1], argv[2]);
	for (int name = 3; name < argc; name++) {
		cl_kernel kernel = CREATE(clCreateKernel, program, argv[name]);
		int zeros[128] = {0}, n = 4;
		for (int i = 0; i < 3; i++) {
			cl_mem buffer = CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR | (i == 2 ? CL_MEM_READ_ONLY : 0), sizeof zeros, zeros);
			OK(clSetKernelArg(kernel, i, sizeof buffer, &buffer));
		}
		OK(clSetKernelArg(kernel, 3, 256, NULL));
		OK(clSetKernelArg(kernel, 4, sizeof n, &n));
		fprintf(stderr, "running %s\n", argv[name]);
		OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){128}, &(size_t){64}, 0, NULL, NULL));
		OK(clFinish(queue));
	}
	return 0;
}
