// Modules and kernels, which the executor builds and runs. A zebin runs from its SPIR-V.
#include "standin.h"

#include <dlfcn.h>
#include <elf.h>
#include <spawn.h>
#include <unistd.h>

struct module {
  struct object object;
  uint64_t program;  // zero for a zebin with no SPIR-V, which cannot run
  uint32_t *words;
  size_t count;
  uint8_t *zebin, *device_copy;  // of the whole file, if it is one
  bool few_registers, has_atomics;
  size_t local_bytes;
  atomic_int kernels;
};

struct log {
  struct object object;
  char text[MAX_TEXT];
};

struct kernel {
  struct object object;
  struct module *module;
  struct request request;
  struct parameter *parameters;  // a size of zero: not set yet
  uint64_t declared_size[MAX_PARAMETERS];
  bool written[MAX_PARAMETERS];  // of an image
  bool prints;                   // through the driver
  bool sized;                    // the code requires a group size
  atomic_int launches;
};

struct launch {
  struct kernel *kernel;
  struct request request;
  struct parameter parameters[];
};

static int executor;

static void start_executor(void) {
  Dl_info self;
  char path[MAX_TEXT], place[32];
  snprintf(place, sizeof place, "%p", (void *)arena);
  int ends[2];
  REQUIRE(dladdr(start_executor, &self) && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
  snprintf(path, sizeof path, "%.*s/ze-executor", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
  enum { SPARE_FD = 200 };
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, arena_fd, SPARE_FD);
  posix_spawn_file_actions_adddup2(&actions, ends[1], SOCKET_FD);
  posix_spawn_file_actions_adddup2(&actions, SPARE_FD, ARENA_FD);
  pid_t pid;
  REQUIRE(posix_spawn(&pid, path, &actions, NULL, (char *[]){path, place, NULL}, environ) == 0);
  close(ends[1]);
  executor = ends[0];
}

static struct reply ask(const struct request *request, const void *payload, size_t size) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  struct reply reply;
  pthread_mutex_lock(&lock);
  if (!executor) start_executor();
  REQUIRE(send_all(executor, request, sizeof *request) && send_all(executor, payload, size) &&
          receive_all(executor, &reply, sizeof reply));
  pthread_mutex_unlock(&lock);
  return reply;
}

static Elf64_Shdr section_at(const uint8_t *zebin, size_t index) {
  enum { MACHINE_INTELGT = 205 };
  Elf64_Ehdr header;
  Elf64_Shdr section = {0};
  memcpy(&header, zebin, sizeof header);
  REQUIRE(!memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == MACHINE_INTELGT);
  if (index < header.e_shnum) memcpy(&section, zebin + header.e_shoff + index * sizeof section, sizeof section);
  return section;
}

// Returns an empty section if there is none of the type.
static Elf64_Shdr find_section(const uint8_t *zebin, uint32_t type) {
  for (size_t i = 1;; i++) {
    Elf64_Shdr section = section_at(zebin, i);
    if (section.sh_type == type || section.sh_type == SHT_NULL) return section;
  }
}

static const uint8_t *find_spirv(const uint8_t *zebin, size_t *size) {
  REQUIRE(*size >= sizeof(Elf64_Ehdr));
  Elf64_Shdr section = find_section(zebin, 0xff000009);
  *size = section.sh_size;
  return zebin + section.sh_offset;
}

enum { EXT_INST = 12, ENTRY_POINT = 15, EXECUTION_MODE = 16, FUNCTION = 54, FUNCTION_PARAMETER = 55 };
enum { TYPE_INT = 21, TYPE_FLOAT = 22, TYPE_IMAGE = 25, TYPE_SAMPLER = 26, TYPE_POINTER = 32 };
#define EACH_INSTRUCTION(w, module) for (uint32_t *w = (module)->words + 5; w < (module)->words + (module)->count; w += *w >> 16)
#define OPCODE(w) (*(w) & 0xffff)

enum { CAPABILITY = 17, TYPE_VECTOR = 23, TYPE_ARRAY = 28, CONSTANT = 43, VARIABLE = 59, FIRST_ATOMIC = 227, LAST_ATOMIC = 242 };
enum { WORKGROUP = 4, PRIVATE = 7, INT64_ATOMICS = 12, SUBGROUP_SIZE = 35 };

// Takes a scalar, a vector, an array or a pointer to one, or an array's length. gocl writes no structures.
static size_t size_of(const struct module *module, uint32_t id) {
  EACH_INSTRUCTION(w, module) {
    if (OPCODE(w) == CONSTANT && w[2] == id) return w[3];
    if (OPCODE(w) < TYPE_INT || OPCODE(w) > TYPE_POINTER || w[1] != id) continue;
    if (OPCODE(w) == TYPE_POINTER) return size_of(module, w[3]);
    if (OPCODE(w) <= TYPE_FLOAT) return w[2] / 8;
    return size_of(module, w[2]) * (OPCODE(w) == TYPE_ARRAY ? size_of(module, w[3]) : w[3]);
  }
  return 0;
}

static void examine(struct module *module) {
  EACH_INSTRUCTION(w, module) {
    REQUIRE(HAS_64_BIT_ATOMICS || OPCODE(w) != CAPABILITY || w[1] != INT64_ATOMICS);
    if (OPCODE(w) == EXECUTION_MODE && w[2] == SUBGROUP_SIZE) {
      REQUIRE(w[3] == 16 || w[3] == 32 || (w[3] == 8 && HAS_SIMD_8));
      log_line("sub-groups of %u", w[3]);
    }
    if (OPCODE(w) == VARIABLE && w[3] == WORKGROUP) module->local_bytes += size_of(module, w[1]);
    module->has_atomics |= OPCODE(w) >= FIRST_ATOMIC && OPCODE(w) <= LAST_ATOMIC;
  }
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t *desc,
                                 ze_module_handle_t *out, ze_module_build_log_handle_t *log_out) {
  (void)LIVE(context, CONTEXT);
  REQUIRE(IS(desc, MODULE_DESC) && desc->pBuildFlags && log_out);
  log_line("%s %zu %s", desc->format == ZE_MODULE_FORMAT_NATIVE ? "native" : "spirv", desc->inputSize, desc->pBuildFlags);
  struct request request = {.verb = BUILD, .size = desc->inputSize};
  const uint8_t *code = desc->format == ZE_MODULE_FORMAT_NATIVE ? find_spirv(desc->pInputModule, &request.size) : desc->pInputModule;
  snprintf(request.text, sizeof request.text, "%s", desc->pBuildFlags);
  struct reply reply = request.size ? ask(&request, code, request.size) : (struct reply){0};
  struct log *log = new_object(LOG, sizeof *log);
  snprintf(log->text, sizeof log->text, "%s", reply.log);
  *log_out = (void *)log;
  if (reply.failed) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  struct module *module = new_object(MODULE, sizeof *module);
  module->program = reply.program;
  module->words = memcpy(malloc(request.size + 1), code, request.size);
  module->count = request.size / 4;
  if (desc->format != ZE_MODULE_FORMAT_NATIVE) examine(module);
  module->few_registers = strstr(desc->pBuildFlags, "-cl-intel-128-GRF-per-thread");
  if (desc->format == ZE_MODULE_FORMAT_NATIVE) {
    module->zebin = memcpy(malloc(desc->inputSize), desc->pInputModule, desc->inputSize);
    module->device_copy = allocate_own(desc->inputSize);
    memcpy(driver_address(module->device_copy, desc->inputSize), module->zebin, desc->inputSize);
  }
  *out = (void *)module;
  return 0;
}

static ze_result_t destroy_module(ze_module_handle_t handle) {
  struct module *module = LIVE(handle, MODULE);
  REQUIRE(module->kernels == 0);
  if (module->program) ask(&(struct request){.verb = RELEASE, .program = module->program}, NULL, 0);
  if (module->zebin) free_own(module->device_copy);
  free(module->zebin);
  free(module->words);
  end_object(module, MODULE);
  return 0;
}

// The variables have their first values, but no kernel sees them: those run from SPIR-V, in the executor.
static ze_result_t get_global(ze_module_handle_t handle, const char *name, size_t *size, void **address) {
  struct module *module = LIVE(handle, MODULE);
  REQUIRE(module->zebin);
  Elf64_Shdr table = find_section(module->zebin, SHT_SYMTAB);
  const char *names = (char *)module->zebin + section_at(module->zebin, table.sh_link).sh_offset;
  for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol;
    memcpy(&symbol, module->zebin + table.sh_offset + at, sizeof symbol);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || strcmp(names + symbol.st_name, name)) continue;
    *size = symbol.st_size;
    *address = module->device_copy + section_at(module->zebin, symbol.st_shndx).sh_offset + symbol.st_value;
    return 0;
  }
  return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
}

static ze_result_t get_log(ze_module_build_log_handle_t handle, size_t *size, char *text) {
  struct log *log = LIVE(handle, LOG);
  if (text) snprintf(text, *size, "%s", log->text);
  *size = strlen(log->text) + 1;
  return 0;
}

static ze_result_t destroy_log(ze_module_build_log_handle_t log) {
  end_object(log, LOG);
  return 0;
}

static void declare_parameter(struct kernel *k, uint32_t type) {
  enum { READ_ONLY = 0 };
  REQUIRE(k->request.size < MAX_PARAMETERS);
  size_t i = k->request.size++;
  EACH_INSTRUCTION(w, k->module) {
    if ((OPCODE(w) == TYPE_INT || OPCODE(w) == TYPE_FLOAT) && w[1] == type) k->declared_size[i] = w[2] / 8;
    if ((OPCODE(w) == TYPE_IMAGE || OPCODE(w) == TYPE_SAMPLER) && w[1] == type) {
      k->parameters[i].kind = OPCODE(w) == TYPE_IMAGE ? IMAGE : SAMPLER;
      k->declared_size[i] = sizeof(void *);
      k->written[i] = OPCODE(w) == TYPE_IMAGE && w[9] != READ_ONLY;
    }
    if (OPCODE(w) == TYPE_POINTER && w[1] == type && w[2] != PRIVATE) {
      k->parameters[i].kind = w[2] == WORKGROUP ? LOCAL_SIZE : BY_ADDRESS;
      k->declared_size[i] = w[2] == WORKGROUP ? 0 : 8;
    }
  }
}

static bool declare_parameters(struct kernel *k) {
  enum { LOCAL_SIZE_MODE = 17, PRINTF = 184 };
  uint32_t entry = 0, function = 0;
  EACH_INSTRUCTION(w, k->module) {
    if (OPCODE(w) == ENTRY_POINT && !strcmp((char *)&w[3], k->request.text)) entry = w[2];
    if (OPCODE(w) == EXECUTION_MODE && w[1] == entry && w[2] == LOCAL_SIZE_MODE) k->sized = true;
    if (OPCODE(w) == FUNCTION) function = w[2];
    if (OPCODE(w) == EXT_INST && function == entry && w[4] == PRINTF) k->prints = true;
    if (OPCODE(w) == FUNCTION_PARAMETER && function == entry) declare_parameter(k, w[1]);
  }
  return entry;
}

static ze_result_t create_kernel(ze_module_handle_t handle, const ze_kernel_desc_t *desc, ze_kernel_handle_t *out) {
  REQUIRE(IS(desc, KERNEL_DESC));
  struct kernel *k = new_object(KERNEL, sizeof *k);
  k->module = LIVE(handle, MODULE);
  k->parameters = calloc(MAX_PARAMETERS, sizeof *k->parameters);
  k->request = (struct request){.verb = LAUNCH, .program = k->module->program};
  snprintf(k->request.text, sizeof k->request.text, "%s", desc->pKernelName);
  if (k->module->program && !declare_parameters(k)) {
    end_object(k, KERNEL);
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  }
  k->module->kernels++;
  *out = (void *)k;
  return 0;
}

static ze_result_t destroy_kernel(ze_kernel_handle_t handle) {
  struct kernel *k = LIVE(handle, KERNEL);
  REQUIRE(k->launches == 0 || hung);
  k->module->kernels--;
  free(k->parameters);
  end_object(k, KERNEL);
  return 0;
}

static ze_result_t set_argument(ze_kernel_handle_t handle, uint32_t index, size_t size, const void *value) {
  struct kernel *k = LIVE(handle, KERNEL);
  REQUIRE(index < k->request.size && size > 0 && (!k->declared_size[index] || size == k->declared_size[index]));
  struct parameter *p = &k->parameters[index];
  REQUIRE(p->kind == LOCAL_SIZE ? !value : (value || p->kind == BY_ADDRESS) && size <= MAX_VALUE);
  void *previous = p->address;
  p->size = size;
  p->address = NULL;
  if (value) memcpy(p->value, value, size);
  // A null buffer is a null value. The old release refuses other unknown addresses, and later ones keep the last buffer resident.
  if (p->kind == BY_ADDRESS && value && !allocation_size(p->address)) {
    if (model.year == 22) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
    REQUIRE(!previous);
  }
  return 0;
}

static ze_result_t set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  struct kernel *k = LIVE(handle, KERNEL);
  // From Xe2 on, this compiler takes twice the registers wherever it may.
  bool halved = ARCHITECTURE >= 20 && !k->sized && !k->module->few_registers;
  if (!x || !y || !z || (uint64_t)x * y * z > MAX_GROUP >> halved) return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  memcpy(k->request.local, (uint64_t[]){x, y, z}, sizeof k->request.local);
  return 0;
}

static ze_result_t set_offset(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z) {
  struct kernel *k = LIVE(handle, KERNEL);
  memcpy(k->request.offset, (uint64_t[]){x, y, z}, sizeof k->request.offset);
  return 0;
}

static ze_result_t set_indirect_access(ze_kernel_handle_t kernel, ze_kernel_indirect_access_flags_t flags) {
  (void)LIVE(kernel, KERNEL);
  return 0;
}

// Replaces a handle by what the executor needs to know.
static void resolve(struct parameter *p, bool written) {
  if (p->kind == SAMPLER) p->sampler = ((struct sampler *)LIVE(p->address, SAMPLER_OBJECT))->value;
  if (p->kind != IMAGE) return;
  p->held = LIVE(p->address, IMAGE_OBJECT);
  REQUIRE(!written || p->held->value.writable);
  p->held->users++;
  p->image = p->held->value;
}

bool local_memory_fits(ze_kernel_handle_t handle) {
  struct kernel *k = LIVE(handle, KERNEL);
  size_t arguments = 0;
  for (size_t i = 0; i < k->request.size; i++)
    if (k->parameters[i].kind == LOCAL_SIZE) arguments += k->parameters[i].size;
  return k->module->local_bytes + (arguments + 1023) / 1024 * 1024 <= MAX_LOCAL;
}

struct launch *capture_launch(ze_kernel_handle_t handle, const ze_group_count_t *groups, bool signals) {
  struct kernel *k = LIVE(handle, KERNEL);
  REQUIRE(signals || !k->prints);  // Intel's driver keeps the output for whoever waits on the launch's event
  REQUIRE(k->module->program && k->request.local[0] && groups->groupCountX && groups->groupCountY && groups->groupCountZ);
  struct launch *l = malloc(sizeof *l + k->request.size * sizeof *k->parameters);
  l->kernel = k;
  l->request = k->request;
  for (size_t i = 0; i < k->request.size; i++) {
    REQUIRE(k->parameters[i].size);
    l->parameters[i] = k->parameters[i];
    resolve(&l->parameters[i], k->written[i]);
    if (k->parameters[i].kind != BY_ADDRESS) continue;
    count_users(k->parameters[i].address, 1);
    if (k->module->has_atomics && !HAS_HOST_ATOMICS && memory_type(k->parameters[i].address) == ZE_MEMORY_TYPE_HOST)
      log_line("atomics may meet host memory");
  }
  move_to_card(NULL);
  const uint32_t counts[] = {groups->groupCountX, groups->groupCountY, groups->groupCountZ};
  for (int i = 0; i < 3; i++) l->request.global[i] = counts[i] * l->request.local[i];
  k->launches++;
  return l;
}

// A kernel that fails hangs the device, as a fault does on the real one.
void run_launch(struct launch *l) {
  static atomic_int launches;
  const char *hang_at = getenv("STANDIN_HANG");
  if (++launches == (hang_at ? atoi(hang_at) : 0)) hung = true;
  int status = hung ? 0 : ask(&l->request, l->parameters, l->request.size * sizeof *l->parameters).failed;
  if (status) {
    fprintf(stderr, "stand-in: kernel %s failed with the status %d\n", l->request.text, status);
    hung = true;
  }
  for (size_t i = 0; i < l->request.size; i++) {
    if (l->parameters[i].held) l->parameters[i].held->users--;
    if (l->parameters[i].kind == BY_ADDRESS) count_users(l->parameters[i].address, -1);
  }
  l->kernel->launches--;
  free(l);
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *t) {
  t->pfnCreate = create_module;
  t->pfnDestroy = destroy_module;
  t->pfnGetGlobalPointer = get_global;
  return 0;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version, ze_module_build_log_dditable_t *t) {
  t->pfnGetString = get_log;
  t->pfnDestroy = destroy_log;
  return 0;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *t) {
  t->pfnCreate = create_kernel;
  t->pfnDestroy = destroy_kernel;
  t->pfnSetArgumentValue = set_argument;
  t->pfnSetGroupSize = set_group_size;
  t->pfnSetIndirectAccess = set_indirect_access;
  return 0;
}

ze_result_t zeGetKernelExpProcAddrTable(ze_api_version_t version, ze_kernel_exp_dditable_t *t) {
  t->pfnSetGlobalOffsetExp = set_offset;
  return 0;
}
