// Usage: binary save|load FOLDER
//
// One process saves a program's binary for each device, and another runs it.
#include "host.h"

static const char *folder;

static FILE *open_file(const char *mode) {
	static int device_number;
	char path[4096];
	snprintf(path, sizeof path, "%s/%d.bin", folder, device_number++);
	FILE *file = fopen(path, mode);
	CHECK(file != NULL);
	return file;
}

static void save(cl_device_id device) {
	cl_program program = build(CREATE(clCreateContext, NULL, 1, &device, NULL, NULL),
		"__kernel void CopyBuffer(__global unsigned int *src, __global unsigned int *dst) {\n"
		"	int id = (int)get_global_id(0);\n"
		"	dst[id] = src[id];\n"
		"}\n");
	size_t size;
	OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
	void *binary = malloc(size);
	OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
	FILE *file = open_file("wb");
	CHECK(fwrite(binary, 1, size, file) == size && fclose(file) == 0);
}

static void run(cl_context context, cl_device_id device, cl_kernel kernel) {
	cl_uint from[ITEMS], to[ITEMS];
	for (int i = 0; i < ITEMS; i++)
		from[i] = i * 2654435761u;
	cl_mem src = CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, sizeof from, from);
	cl_mem dst = CREATE(clCreateBuffer, context, 0, sizeof to, NULL);
	cl_command_queue queue = CREATE(clCreateCommandQueue, context, device, 0);
	size_t items = ITEMS;
	OK(clSetKernelArg(kernel, 0, sizeof src, &src));
	OK(clSetKernelArg(kernel, 1, sizeof dst, &dst));
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
	OK(clEnqueueReadBuffer(queue, dst, CL_TRUE, 0, sizeof to, to, 0, NULL, NULL));
	OK(memcmp(from, to, sizeof to));
}

static void load(cl_device_id device) {
	static unsigned char bytes[1 << 20];
	const unsigned char *binary = bytes;
	size_t size = fread(bytes, 1, sizeof bytes, open_file("rb"));
	cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
	cl_int status = 1;
	cl_program program = CREATE(clCreateProgramWithBinary, context, 1, &device, &size, &binary, &status);
	OK(status);
	OK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	run(context, device, CREATE(clCreateKernel, program, "CopyBuffer"));

	REFUSE(CL_INVALID_KERNEL_NAME, clCreateKernel, program, "WrongName");
	REFUSE(CL_INVALID_PROGRAM, clCreateKernel, NULL, "CopyBuffer");
	REFUSE(CL_INVALID_PROGRAM, clCreateKernel, (cl_program)context, "CopyBuffer");
	run(context, device, clCreateKernel(program, "CopyBuffer", NULL));
	CHECK(clCreateKernel(program, "WrongName", NULL) == NULL);
}

int main(int argc, char **argv) {
	EXPECT(argc, 3);
	folder = argv[2];
	on_each_device(strcmp(argv[1], "save") == 0 ? save : load);
}
