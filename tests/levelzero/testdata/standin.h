// A Level Zero driver with no hardware, for the real loader to load through
// ZE_ENABLE_ALT_DRIVERS. It ends the process at any misuse.
//
//   STANDIN_DEVICE   "PCI-id architecture.release.revision fp64"; the version 0.0.0 poses
//                    as an old driver, with no IP version, in-order lists or long patterns
//   STANDIN_VENDORS  the OCL_ICD_VENDORS of the process that runs kernels
//   STANDIN_HANG     the number of the launch at which the device hangs
//   STANDIN_LOG      a file to which each new module adds its format and options
#pragma once
#define _GNU_SOURCE
#include <level_zero/ze_ddi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol.h"

#define REQUIRE(condition) ((condition) ? (void)0 : misuse(__func__, #condition))
#define IS(pointer, type) ((pointer) && (pointer)->stype == ZE_STRUCTURE_TYPE_##type)
_Noreturn void misuse(const char *function, const char *rule);

// Objects are never freed, so that a use after their end shows.
enum kind { DEAD, CONTEXT, LIST, POOL, EVENT, MODULE, LOG, KERNEL, KINDS };
struct object {
  // Newer loaders keep a pointer at the start of a driver's objects.
  void *loader;
  enum kind kind;
};
void *new_object(enum kind kind, size_t size);
void end_object(void *object, enum kind kind);
#define LIVE(handle, wanted) (REQUIRE((handle) && ((struct object *)(handle))->kind == (wanted)), (void *)(handle))

struct pose {
  uint32_t id, ip;
  int fp64;
};
extern struct pose pose;
extern atomic_bool hung;
enum { TIMESTAMP_BITS = 32 };
#define MAX_GROUP (pose.ip ? 1024u : 256u)
#define MAX_PLAIN_ALLOCATION (1ull << 32)
uint64_t ticks(void);
size_t max_pattern(void);

// memory.c
void open_arena(void);
extern char *arena;
extern int arena_fd;
// Checks that a range in the arena is allocated, and returns where the driver reaches it.
char *reach(const void *address, size_t size);
size_t allocation_size(const void *address);

// module.c
struct launch;
struct launch *capture_launch(ze_kernel_handle_t kernel, const ze_group_count_t *groups);
void run_launch(struct launch *launch);
