// Runs the stand-in driver's kernels on an OpenCL CPU device that reaches all of
// a process's memory. It is a process of its own, so that it can touch the device
// memory that the driver's user cannot.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol.h"

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void build(const struct request *r, const void *code, struct reply *reply) {
  cl_program program = clCreateProgramWithIL(context, code, r->size, &reply->failed);
  if (reply->failed) return;
  const char *exact = "-cl-fp32-correctly-rounded-divide-sqrt";
  reply->failed = clBuildProgram(program, 1, &device, strstr(r->text, exact) ? exact : "", NULL, NULL);
  reply->program = (uintptr_t)program;
  if (reply->failed) {
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof reply->log, reply->log, NULL);
    clReleaseProgram(program);
  }
}

static cl_mem new_image(const struct image_value *v, cl_int *status) {
  cl_image_desc desc = {.image_type = v->type, .image_width = v->width, .image_height = v->height, .image_depth = v->depth,
                        .image_array_size = v->layers};
  cl_mem_flags flags = CL_MEM_USE_HOST_PTR | (v->writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY);
  return clCreateImage(context, flags, &(cl_image_format){v->order, v->channel_type}, &desc, v->pixels, status);
}

// Only a mapping is sure to bring the pixels back to the arena.
static void end_image(cl_mem image, const struct image_value *v) {
  size_t origin[3] = {0}, region[3] = {v->width, v->height, v->depth}, row_pitch, slice_pitch;
  if (v->layers) region[v->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2] = v->layers;
  void *mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
  clEnqueueUnmapMemObject(queue, image, mapped, 0, NULL, NULL);
  clFinish(queue);
  clReleaseMemObject(image);
}

// An image or a sampler is made for one launch, and left in object.
static cl_int set_parameter(cl_kernel kernel, cl_uint index, const struct parameter *p, void **object) {
  const struct sampler_value *s = &p->sampler;
  cl_int status = 0;
  switch (p->kind) {
    case BY_VALUE: return clSetKernelArg(kernel, index, p->size, p->value);
    case BY_ADDRESS: return clSetKernelArgSVMPointer(kernel, index, p->address);
    case LOCAL_SIZE: return clSetKernelArg(kernel, index, p->size, NULL);
    case IMAGE: *object = new_image(&p->image, &status); break;
    case SAMPLER: *object = clCreateSampler(context, s->normalized, s->addressing, s->filter, &status); break;
  }
  return status ? status : clSetKernelArg(kernel, index, sizeof *object, object);
}

static cl_int launch(const struct request *r, const struct parameter *parameters) {
  cl_int status;
  cl_kernel kernel = clCreateKernel((cl_program)r->program, r->text, &status);
  if (status) return status;
  void *objects[MAX_PARAMETERS] = {0};
  for (cl_uint i = 0; i < r->size && !status; i++) status = set_parameter(kernel, i, &parameters[i], &objects[i]);
  cl_event done = NULL;
  if (!status) status = clEnqueueNDRangeKernel(queue, kernel, 3, r->offset, r->global, r->local, 0, NULL, &done);
  if (!status) status = clWaitForEvents(1, &done);
  if (done) clReleaseEvent(done);
  for (cl_uint i = 0; i < r->size; i++) {
    if (objects[i] && parameters[i].kind == IMAGE) end_image(objects[i], &parameters[i].image);
    if (objects[i] && parameters[i].kind == SAMPLER) clReleaseSampler(objects[i]);
  }
  clReleaseKernel(kernel);
  return status;
}

static int start(void) {
  if (getenv("STANDIN_VENDORS")) setenv("OCL_ICD_VENDORS", getenv("STANDIN_VENDORS"), 1);
  setenv("GOCL_DEVICES", "cpu", 1);
  unsetenv("GOCL_STATS");
  cl_platform_id platform;
  return !clGetPlatformIDs(1, &platform, NULL) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL) &&
         (context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)) &&
         (queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL));
}

int main(int argc, char **argv) {
  void *arena;
  if (argc != 2 || sscanf(argv[1], "%p", &arena) != 1 || !map_arena(arena, ARENA_FD)) {
    fputs("stand-in: the executor cannot map the arena\n", stderr);
    return 1;
  }
  if (!start()) {
    fputs("stand-in: the executor found no OpenCL CPU device\n", stderr);
    return 1;
  }
  for (struct request r; receive_all(SOCKET_FD, &r, sizeof r);) {
    struct reply reply = {0};
    size_t size = r.size * (r.verb == LAUNCH ? sizeof(struct parameter) : 1);
    void *payload = malloc(size + 1);
    if (!receive_all(SOCKET_FD, payload, size)) break;
    if (r.verb == BUILD) build(&r, payload, &reply);
    if (r.verb == LAUNCH) reply.failed = launch(&r, payload);
    if (r.verb == RELEASE) clReleaseProgram((cl_program)r.program);
    fflush(stdout);
    free(payload);
    send_all(SOCKET_FD, &reply, sizeof reply);
  }
  return 0;
}
