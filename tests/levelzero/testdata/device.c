// Discovery, properties and the life of objects.
#include "standin.h"

#include <stdarg.h>
#include <time.h>

struct model model = {0x0bd5, 12 << 22 | 60 << 14 | 7, 1, 26};
atomic_bool hung;
static struct object the_driver, the_device, npu_driver, npu;
static bool has_npu;
static atomic_int alive[KINDS];

void misuse(const char *function, const char *rule) {
  fprintf(stderr, "stand-in: %s requires %s\n", function, rule);
  _Exit(70);
}

void log_line(const char *format, ...) {
  FILE *log = getenv("STANDIN_LOG") ? fopen(getenv("STANDIN_LOG"), "a") : NULL;
  if (!log) return;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(log, format, arguments);
  va_end(arguments);
  fputc('\n', log);
  fclose(log);
}

void *new_object(enum kind kind, size_t size) {
  struct object *object = calloc(1, size);
  object->kind = kind;
  alive[kind]++;
  return object;
}

void end_object(void *object, enum kind kind) {
  ((struct object *)LIVE(object, kind))->kind = DEAD;
  alive[kind]--;
}

// Counts what a user must have destroyed once it is idle. It may keep contexts, events,
// samplers, memory, and a list on each engine for its own transfers.
ZE_DLLEXPORT int standinLeaks(void) {
  return (alive[LIST] > 1 + IS_DISCRETE) + alive[MODULE] + alive[LOG] + alive[KERNEL] + alive[IMAGE_OBJECT];
}

enum { TICK_NS = 50 };

uint64_t ticks(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * 1000000000ull + now.tv_nsec) / TICK_NS % (1ull << TIMESTAMP_BITS);
}

// The loader calls this once for the whole process, so the flags also decide whether the host finds its NPU.
static ze_result_t init(ze_init_flags_t flags) {
  unsigned architecture, release, revision;
  const char *text = getenv("STANDIN_DEVICE");
  if (text) {
    REQUIRE(sscanf(text, "%x %u.%u.%u %d %d", &model.id, &architecture, &release, &revision, &model.fp64, &model.year) >= 5);
    model.ip = architecture << 22 | release << 14 | revision;
  }
  has_npu = flags != ZE_INIT_FLAG_GPU_ONLY;
  if (model.year <= 24) install_fault_handler();
  return 0;
}

// Answers a query that has a count, and says whether to fill in the items.
static bool counted(uint32_t *count, const void *items, uint32_t available) {
  REQUIRE(!items || *count >= available);
  *count = available;
  return items;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers) {
  if (counted(count, drivers, 1 + has_npu)) memcpy(drivers, (void *[]){&the_driver, &npu_driver}, *count * sizeof *drivers);
  return 0;
}

static ze_result_t get_version(ze_driver_handle_t driver, ze_api_version_t *version) {
  *version = ZE_MAKE_VERSION(1, model.year == 22 ? 3 : model.year == 24 ? 5 : 15);
  return 0;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *p) {
  p->driverVersion = 1;
  return 0;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count, ze_driver_extension_properties_t *p) {
  *count = 0;
  return 0;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices) {
  REQUIRE(driver == (void *)&the_driver || driver == (void *)&npu_driver);
  if (counted(count, devices, 1)) *devices = (void *)(driver == (void *)&the_driver ? &the_device : &npu);
  return 0;
}

static ze_result_t get_properties(ze_device_handle_t device, ze_device_properties_t *p) {
  if (device == (void *)&npu) {
    p->type = ZE_DEVICE_TYPE_VPU;
    return 0;
  }
  REQUIRE(device == (void *)&the_device && (IS(p, DEVICE_PROPERTIES) || IS(p, DEVICE_PROPERTIES_1_2)));
  struct { uint32_t stype; void *next; uint32_t version; } *ip = p->pNext;
  REQUIRE(!ip || (ip->stype == 0x1000f && !ip->next));
  if (ip && model.year > 22) ip->version = model.ip;
  *p = (ze_device_properties_t){
      .stype = p->stype, .pNext = ip, .type = ZE_DEVICE_TYPE_GPU, .vendorId = 0x8086, .deviceId = model.id,
      .flags = IS_DISCRETE ? 0 : ZE_DEVICE_PROPERTY_FLAG_INTEGRATED,
      .coreClockRate = 1000, .maxMemAllocSize = MAX_PLAIN_ALLOCATION, .numEUsPerSubslice = 8,
      .numSubslicesPerSlice = 3, .numSlices = 1, .numThreadsPerEU = 7, .timestampValidBits = TIMESTAMP_BITS,
      .timerResolution = IS(p, DEVICE_PROPERTIES_1_2) ? 1000000000 / TICK_NS : TICK_NS,
      .uuid = {{0x86, 0x80, model.id, model.id >> 8}}, .name = "Level Zero stand-in"};
  return 0;
}

static ze_result_t get_compute(ze_device_handle_t device, ze_device_compute_properties_t *p) {
  REQUIRE(device == (void *)&the_device && IS(p, DEVICE_COMPUTE_PROPERTIES));
  *p = (ze_device_compute_properties_t){p->stype, NULL, MAX_GROUP, MAX_GROUP, MAX_GROUP, MAX_GROUP,
                                        UINT32_MAX, UINT32_MAX, UINT32_MAX, MAX_LOCAL, 2 + HAS_SIMD_8, {16, 32, 8 * HAS_SIMD_8}};
  return 0;
}

static ze_result_t get_module(ze_device_handle_t device, ze_device_module_properties_t *p) {
  REQUIRE(IS(p, DEVICE_MODULE_PROPERTIES));
  p->maxArgumentsSize = 4 * MAX_PARAMETERS;
  p->spirvVersionSupported = ZE_MAKE_VERSION(1, 2);
  p->flags = ZE_DEVICE_MODULE_FLAG_FP16 | (HAS_64_BIT_ATOMICS ? ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS : 0) |
             (model.fp64 ? ZE_DEVICE_MODULE_FLAG_FP64 : 0);
  return 0;
}

// The engine that only copies comes first, to catch a user that takes ordinal 0.
static ze_result_t get_engines(ze_device_handle_t device, uint32_t *count, ze_command_queue_group_properties_t *p) {
  for (int i = 0; counted(count, p, 2) && i < 2; i++) {
    REQUIRE(IS(p + i, COMMAND_QUEUE_GROUP_PROPERTIES));
    p[i].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY | (i ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
    p[i].maxMemoryFillPatternSize = i ? SIZE_MAX : 1;
    p[i].numQueues = 1;
  }
  return 0;
}

static ze_result_t get_memories(ze_device_handle_t device, uint32_t *count, ze_device_memory_properties_t *p) {
  if (!counted(count, p, 1)) return 0;
  REQUIRE(IS(p, DEVICE_MEMORY_PROPERTIES));
  p->totalSize = 10ull << 30;
  return 0;
}

static ze_result_t get_access(ze_device_handle_t device, ze_device_memory_access_properties_t *p) {
  REQUIRE(IS(p, DEVICE_MEMORY_ACCESS_PROPERTIES));
  p->hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW | (HAS_HOST_ATOMICS ? ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC : 0);
  p->deviceAllocCapabilities = p->sharedSingleDeviceAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC;
  return 0;
}

static ze_result_t get_caches(ze_device_handle_t device, uint32_t *count, ze_device_cache_properties_t *p) {
  if (!counted(count, p, 1)) return 0;
  REQUIRE(IS(p, DEVICE_CACHE_PROPERTIES));
  p->cacheSize = 1 << 20;
  return 0;
}

static ze_result_t get_images(ze_device_handle_t device, ze_device_image_properties_t *p) {
  REQUIRE(IS(p, DEVICE_IMAGE_PROPERTIES));
  *p = (ze_device_image_properties_t){.stype = p->stype};
  if (HAS_IMAGES) *p = (ze_device_image_properties_t){p->stype, NULL, MAX_IMAGE, MAX_IMAGE, MAX_IMAGE_3D, 0, MAX_LAYERS, 16, 128, 128};
  return 0;
}

static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *p) {
  REQUIRE(IS(p, PCI_EXT_PROPERTIES));
  p->address.device = 2;
  return model.year > 22 ? 0 : ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

static ze_result_t get_status(ze_device_handle_t device) { return hung && model.year > 22 ? ZE_RESULT_ERROR_DEVICE_LOST : 0; }

static ze_result_t get_timestamps(ze_device_handle_t device, uint64_t *host, uint64_t *own) {
  *host = 0;
  *own = ticks();
  return 0;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  REQUIRE(driver == (void *)&the_driver && IS(desc, CONTEXT_DESC));
  pthread_once(&once, open_arena);
  *context = new_object(CONTEXT, sizeof(struct object));
  return 0;
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *t) {
  t->pfnInit = init;
  return 0;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *t) {
  t->pfnGet = get_drivers;
  t->pfnGetApiVersion = get_version;
  t->pfnGetProperties = get_driver_properties;
  t->pfnGetExtensionProperties = get_extensions;
  return 0;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *t) {
  t->pfnGet = get_devices;
  t->pfnGetProperties = get_properties;
  t->pfnGetComputeProperties = get_compute;
  t->pfnGetModuleProperties = get_module;
  t->pfnGetCommandQueueGroupProperties = get_engines;
  t->pfnGetMemoryProperties = get_memories;
  t->pfnGetMemoryAccessProperties = get_access;
  t->pfnGetCacheProperties = get_caches;
  t->pfnGetImageProperties = get_images;
  t->pfnPciGetPropertiesExt = get_pci;
  t->pfnGetStatus = get_status;
  t->pfnGetGlobalTimestamps = get_timestamps;
  return 0;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *t) {
  t->pfnCreate = create_context;
  return 0;
}
