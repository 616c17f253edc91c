// A stand-in libamdhip64. It is compiled against AMD's headers, which so vouch
// for the symbols, arguments, constants and layouts that the driver uses.
#define _GNU_SOURCE
#define __HIP_PLATFORM_AMD__
#include <stdbool.h>

#include <hip/hip_runtime_api.h>

#define OK hipSuccess
#define INVALID hipErrorInvalidValue
#define NO_MEMORY hipErrorOutOfMemory
#define NOT_READY hipErrorNotReady
#define FAULT hipErrorIllegalAddress
#define INLINE_BYTES 0 // as in ROCm 5.6 to 6.2
#define EVENTS_NEED_STREAM true
#define BATCHES false

#ifndef FAMILY
#define FAMILY "gfx90a:sramecc+:xnack-"
#endif

#ifndef VERSION
#define VERSION 60241134
#endif

// Without the kernel's support, managed memory is fine-grained host memory, and advice is ignored.
#ifndef HMM
#define HMM true
#endif

#include "machine.h"

// Device 0, which is current on a new thread, is too old to be used.
enum { OLD_GPU, GPU, MAX_SHARED = 64 << 10 };

static __thread int current;

static bool is_current(void) { return current == GPU; }

hipError_t hipInit(unsigned flags) { return flags == 0 ? OK : INVALID; }

const char *hipGetErrorName(hipError_t error) {
  return error == NO_MEMORY ? "hipErrorOutOfMemory" : error == FAULT ? "hipErrorIllegalAddress" : "hipErrorUnknown";
}

hipError_t hipRuntimeGetVersion(int *version) { return *version = VERSION, OK; }
hipError_t hipGetDeviceCount(int *count) { return *count = 2, OK; }
hipError_t hipGetDevice(int *device) { return *device = current, OK; }

hipError_t hipSetDevice(int device) {
  REQUIRE(device == OLD_GPU || device == GPU);
  threads_taken += (device == GPU) - is_current();
  current = device;
  return OK;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
  memcpy(uuid->bytes, "0123456789abcdef", sizeof uuid->bytes);
  return OK;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *p, int device) {
  *p = (hipDeviceProp_t){
      .name = "Stand-in", .totalGlobalMem = MEMORY_BYTES, .sharedMemPerBlock = MAX_SHARED, .warpSize = 64,
      .maxThreadsPerBlock = 1024, .maxThreadsDim = {1024, 512, 64}, .maxGridSize = {INT32_MAX, 65535, 65534},
      .clockRate = 1500000, .memoryBusWidth = 4096, .major = 9, .multiProcessorCount = 20, .l2CacheSize = 4 << 20,
      .pciDomainID = 2, .pciBusID = 3, .pciDeviceID = 4, .ECCEnabled = 1, .managedMemory = HMM,
  };
  p->concurrentManagedAccess = HMM;
  strcpy(p->gcnArchName, device == GPU ? FAMILY : "gfx803");
  return OK;
}

hipError_t hipMalloc(void **out, size_t size) { return allocate(out, size, DEVICE); }

hipError_t hipHostMalloc(void **out, size_t size, unsigned flags) {
  REQUIRE((flags & ~hipHostMallocNonCoherent) == (hipHostMallocPortable | hipHostMallocMapped));
  int status = allocate(out, size, PINNED);
  ENTER;
  if (status == OK)
    holder(*out)->coarse = flags & hipHostMallocNonCoherent;
  return status;
}

hipError_t hipMemAdvise(const void *at, size_t size, hipMemoryAdvise advice, int device) {
  ENTER;
  struct object *o = holder(at);
  REQUIRE(o && o->kind == MANAGED && o->base == at && o->size == size && advice == hipMemAdviseSetCoarseGrain && device == GPU);
  o->coarse = HMM;
  return OK;
}

// PCIe carries only some atomics, so that the others are lost on fine-grained memory.
static hipError_t check_atomics(const char *at) {
  ENTER;
  struct object *o = holder(at);
  REQUIRE(!o || o->kind == DEVICE || o->coarse);
  return OK;
}

hipError_t hipMallocManaged(void **out, size_t size, unsigned flags) {
  REQUIRE(flags == hipMemAttachGlobal);
  return allocate(out, size, MANAGED);
}

hipError_t hipFree(void *base) { return release(base, false); }
hipError_t hipHostFree(void *base) { return release(base, true); }
hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total) { return memory_info(free_bytes, total); }
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char v, size_t n, hipStream_t s) { return fill(s, to, v, 1, n); }
hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short v, size_t n, hipStream_t s) { return fill(s, to, v, 2, n); }
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int v, size_t n, hipStream_t s) { return fill(s, to, v, 4, n); }

hipError_t hipMemPrefetchAsync(const void *at, size_t size, int device, hipStream_t stream) {
  REQUIRE(device == GPU || device == hipCpuDeviceId);
  return prefetch(at, size, device, stream);
}

hipError_t hipMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch, size_t width, size_t rows,
                            hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(kind == hipMemcpyDefault);
  return copy(stream, dst, dst_pitch, src, src_pitch, width, rows);
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(kind == hipMemcpyDefault);
  return copy(stream, dst, size, src, size, size, 1);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *out, unsigned flags) { return create_stream(out, flags == hipStreamNonBlocking); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy(stream, STREAM); }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) { return wait_event(stream, event, flags); }

hipError_t hipEventCreateWithFlags(hipEvent_t *out, unsigned flags) {
  // The host sees what kernels wrote to coarse-grained memory only after such an event.
  REQUIRE((flags & ~hipEventDisableTiming) == hipEventReleaseToSystem);
  return create_event(out, !(flags & hipEventDisableTiming));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) { return record_event(event, stream); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy(event, EVENT); }
hipError_t hipEventQuery(hipEvent_t event) { return query_event(event); }
hipError_t hipEventElapsedTime(float *ms, hipEvent_t from, hipEvent_t to) { return elapsed(ms, from, to); }

hipError_t hipModuleLoadData(hipModule_t *out, const void *image) {
  if (strncmp(image, "\177ELF", 4) != 0)
    return hipErrorInvalidImage;
#if EMULATED
  return create_module(out, describe_code(image), 0, MAX_SHARED);
#endif
  return create_module(out, (const char *)image + 64, 0, MAX_SHARED);
}

hipError_t hipModuleGetFunction(hipFunction_t *out, hipModule_t module, const char *name) { return get_function(out, module, name); }
hipError_t hipModuleUnload(hipModule_t module) { return destroy(module, MODULE); }

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned x, unsigned y,
                                 unsigned z, unsigned shared, hipStream_t stream, void **parameters, void **extra) {
  REQUIRE((uint64_t)gx * x <= UINT32_MAX && (uint64_t)gy * y <= UINT32_MAX && (uint64_t)gz * z <= UINT32_MAX);
  REQUIRE(EMULATED || check_atomics(*(char **)((char *)parameters[0] + FIRST_ARGUMENT)) == OK);
  return launch(function, (uint32_t[]){gx, gy, gz, x, y, z, shared}, stream, parameters, extra);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return begin_capture(stream, mode == hipStreamCaptureModeRelaxed);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *out) { return end_capture(stream, out); }

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *out, hipGraph_t graph, unsigned long long flags) {
  return instantiate(out, graph, flags);
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) { return launch_graph(graph, stream); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy(graph, GRAPH); }
hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return destroy(graph, EXECUTABLE); }
