// Allocations. Addresses are never reused, and device memory has no access rights here.
#include "standin.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

char *arena;
int arena_fd;
static char *alias;  // of the arena, with every right

struct block {
  char *base;
  size_t size;  // zero once freed
  ze_memory_type_t type;
  bool on_card;
  int users;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Each half of the arena lists its blocks by address.
static struct half {
  struct block *blocks;
  size_t count, used;
} halves[2];

void open_arena(void) {
  arena_fd = memfd_create("stand-in", MFD_CLOEXEC);
  REQUIRE(ftruncate(arena_fd, ARENA_BYTES) == 0);
  // The place must be free in a new executor too, and Go's heap may lie anywhere here.
  for (arena = (char *)0x200000000000; !map_arena(arena, arena_fd); arena += ARENA_BYTES)
    REQUIRE(arena < (char *)0x400000000000);
  REQUIRE(mprotect(arena, DEVICE_BYTES, PROT_NONE) == 0);
  alias = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, arena_fd, 0);
  REQUIRE(alias != MAP_FAILED);
}

static bool in_arena(const char *address) { return address >= arena && address < arena + ARENA_BYTES; }

// Returns the last block that starts at or before an address in the arena. The caller holds the lock.
static struct block *find(const char *address) {
  struct half *h = &halves[address >= arena + DEVICE_BYTES];
  size_t low = 0, high = h->count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(h->blocks[middle].base <= address ? &low : &high) = middle;
  }
  REQUIRE(h->count > 0);
  return &h->blocks[low];
}

static struct block block_at(const char *address) {
  pthread_mutex_lock(&lock);
  struct block b = *find(address);
  pthread_mutex_unlock(&lock);
  return b;
}

size_t allocation_size(const void *address) { return in_arena(address) ? block_at(address).size : 0; }

char *driver_address(const void *pointer, size_t size) {
  char *address = (char *)pointer;
  if (!in_arena(address)) return address;
  struct block b = block_at(address);
  REQUIRE(address + size <= b.base + b.size);
  return alias + (address - arena);
}

ze_memory_type_t memory_type(const void *address) { return in_arena(address) ? block_at(address).type : ZE_MEMORY_TYPE_UNKNOWN; }

void count_users(const void *address, int change) {
  pthread_mutex_lock(&lock);
  if (in_arena(address)) find(address)->users += change;
  pthread_mutex_unlock(&lock);
}

static atomic_int shared_blocks;

void move_to_card(const void *address) {
  if (!IS_DISCRETE || !shared_blocks) return;
  pthread_mutex_lock(&lock);
  for (struct block *b = halves[1].blocks; b < halves[1].blocks + halves[1].count; b++) {
    if (b->type != ZE_MEMORY_TYPE_SHARED || b->on_card || (address && (size_t)((char *)address - b->base) >= b->size)) continue;
    b->on_card = true;
    REQUIRE(mprotect(b->base, b->size, PROT_NONE) == 0);
  }
  pthread_mutex_unlock(&lock);
}

static struct sigaction replaced;

static void on_fault(int number, siginfo_t *info, void *context) {
  if (!arena || memory_type(info->si_addr) != ZE_MEMORY_TYPE_SHARED) {
    if (replaced.sa_flags & SA_SIGINFO) replaced.sa_sigaction(number, info, context);
    else sigaction(SIGSEGV, &replaced, NULL);
    return;
  }
  pthread_mutex_lock(&lock);
  struct block *b = find(info->si_addr);
  REQUIRE(b->users == 0);  // or the next move to the card would undo what those launches write
  b->on_card = false;
  mprotect(b->base, b->size, PROT_READ | PROT_WRITE);
  pthread_mutex_unlock(&lock);
}

// Like Intel's, the handler lacks SA_ONSTACK.
void install_fault_handler(void) {
  static atomic_bool installed;
  if (IS_DISCRETE && !atomic_exchange(&installed, true))
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &replaced);
}

static void *allocate_block(ze_memory_type_t type, size_t size) {
  bool for_host = type != ZE_MEMORY_TYPE_DEVICE;
  char *base = NULL;
  pthread_mutex_lock(&lock);
  struct half *h = &halves[for_host];
  if (size <= 10ull << 30 && h->used + size < DEVICE_BYTES) {
    base = arena + for_host * DEVICE_BYTES + h->used;
    h->used += (size + 8191) & ~(size_t)4095;
    h->blocks = realloc(h->blocks, ++h->count * sizeof *h->blocks);
    h->blocks[h->count - 1] = (struct block){.base = base, .size = size, .type = type};
  }
  pthread_mutex_unlock(&lock);
  return base;
}

void *allocate_own(size_t size) { return allocate_block(ZE_MEMORY_TYPE_DEVICE, size); }

static ze_result_t allocate(ze_context_handle_t context, ze_memory_type_t type, const void *next, size_t size, size_t align,
                            void **out) {
  const ze_relaxed_allocation_limits_exp_desc_t *relaxed = next;
  (void)LIVE(context, CONTEXT);
  REQUIRE(!relaxed || (IS(relaxed, RELAXED_ALLOCATION_LIMITS_EXP_DESC) && relaxed->flags));
  REQUIRE(align <= 4096 && (align & (align - 1)) == 0);
  if (size == 0 || (size > MAX_PLAIN_ALLOCATION && !relaxed)) return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  *out = allocate_block(type, size);
  return *out ? 0 : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

static ze_result_t allocate_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc, size_t size,
                                   size_t align, ze_device_handle_t device, void **out) {
  REQUIRE(IS(desc, DEVICE_MEM_ALLOC_DESC) && device);
  return allocate(context, ZE_MEMORY_TYPE_DEVICE, desc->pNext, size, align, out);
}

static ze_result_t allocate_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *desc, size_t size,
                                 size_t align, void **out) {
  REQUIRE(IS(desc, HOST_MEM_ALLOC_DESC));
  return allocate(context, ZE_MEMORY_TYPE_HOST, desc->pNext, size, align, out);
}

static ze_result_t allocate_shared(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *desc,
                                   const ze_host_mem_alloc_desc_t *host, size_t size, size_t align,
                                   ze_device_handle_t device, void **out) {
  REQUIRE(IS(desc, DEVICE_MEM_ALLOC_DESC) && IS(host, HOST_MEM_ALLOC_DESC));
  install_fault_handler();
  shared_blocks++;
  return allocate(context, ZE_MEMORY_TYPE_SHARED, desc->pNext, size, align, out);
}

void free_own(void *address) {
  REQUIRE(in_arena(address));
  pthread_mutex_lock(&lock);
  struct block *b = find(address);
  REQUIRE(b->base == address && b->size > 0);
  fallocate(arena_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, b->base - arena, (b->size + 4095) & ~(size_t)4095);
  b->size = 0;
  pthread_mutex_unlock(&lock);
}

static ze_result_t free_memory(ze_context_handle_t context, void *address) {
  (void)LIVE(context, CONTEXT);
  free_own(address);
  return 0;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *t) {
  t->pfnAllocDevice = allocate_device;
  t->pfnAllocHost = allocate_host;
  t->pfnAllocShared = allocate_shared;
  t->pfnFree = free_memory;
  return 0;
}
