// Runs a kernel of package sampler on the host, a thread for each work-item of
// one group at a time. Sub-groups must not diverge at their operations.
//
// The argument is the entry's name. Standard input holds the argument block,
// whose two pointers are filled in here, and then the input. The output goes to
// standard output.
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Alignas(128) char dynamic[4096];

static void (*entry)(const void *);
static uint64_t block[BLOCK_BYTES / 8];
static pthread_barrier_t group, waves[GROUP_SIZE / WAVE + 1];
static uint32_t posted[GROUP_SIZE + WAVE];
static __thread uint32_t item, group_id;
static __thread char *stack_top;

#define HOOK(type, name, symbol, ...) \
  type name(__VA_ARGS__) __asm__("gocl." symbol); \
  type name(__VA_ARGS__)

HOOK(uint32_t, local_id, "local_id", int dimension) { return dimension ? 0 : item; }
HOOK(uint32_t, launch_group, "group_id", int dimension) { return dimension ? 0 : group_id; }
HOOK(uint32_t, lane, "lane", void) { return item % WAVE; }
HOOK(void, barrier, "barrier", void) { pthread_barrier_wait(&group); }
HOOK(void, wave_barrier, "sub_group_barrier", void) { pthread_barrier_wait(&waves[item / WAVE]); }

static const uint32_t *post(uint32_t value) {
  wave_barrier();
  posted[item] = value;
  wave_barrier();
  return posted + item - lane();
}

HOOK(uint32_t, shuffle, "shuffle", uint32_t value, uint32_t from) { return post(value)[from % WAVE]; }

HOOK(uint64_t, ballot, "ballot", bool holds) {
  const uint32_t *votes = post(holds);
  uint64_t mask = 0;
  for (int i = 0; i < WAVE; i++)
    mask |= (uint64_t)votes[i] << i;
  return mask;
}

extern char edata, end;

HOOK(bool, is_local, "is_local", char *p) { return p >= &edata && p < &end; }
HOOK(bool, is_private, "is_private", char *p) { return p > (char *)__builtin_frame_address(0) && p < stack_top; }
HOOK(float, rcp, "rcp.f32", float x) { return 1 / x; }
HOOK(float, rsqrt32, "rsqrt.f32", float x) { return 1 / sqrtf(x); }

// As rough as the hardware's.
HOOK(double, rsqrt64, "rsqrt.f64", double x) { return (1 + 0x1p-22) / sqrt(x); }

static void *run(void *index) {
  item = (uintptr_t)index;
  stack_top = __builtin_frame_address(0);
  for (group_id = 0; group_id < ITEMS / GROUP_SIZE; group_id++) {
    entry(block);
    barrier();
  }
  return NULL;
}

int main(int argc, char **argv) {
  uint32_t *out = calloc(ITEMS, 4), *in = aligned_alloc(128, INPUT_BYTES);
  entry = dlsym(dlopen(NULL, RTLD_NOW), argv[1]);
  if (!entry || !fread(block, BLOCK_BYTES, 1, stdin) || !fread(in, INPUT_BYTES, 1, stdin))
    return 1;
  block[FIRST_ARGUMENT / 8] = (uintptr_t)out;
  block[FIRST_ARGUMENT / 8 + 1] = (uintptr_t)in;

  pthread_t threads[GROUP_SIZE];
  pthread_barrier_init(&group, NULL, GROUP_SIZE);
  for (int first = 0; first < GROUP_SIZE; first += WAVE)
    pthread_barrier_init(&waves[first / WAVE], NULL, GROUP_SIZE - first < WAVE ? GROUP_SIZE - first : WAVE);
  for (uintptr_t i = 0; i < GROUP_SIZE; i++)
    pthread_create(&threads[i], NULL, run, (void *)i);
  for (int i = 0; i < GROUP_SIZE; i++)
    pthread_join(threads[i], NULL);
  return fwrite(out, 4, ITEMS, stdout) != ITEMS;
}
