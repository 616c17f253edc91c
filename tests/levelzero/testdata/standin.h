// A Level Zero driver with no hardware, for the real loader to load through
// ZE_ENABLE_ALT_DRIVERS. It ends the process at any misuse.
//
//   STANDIN_DEVICE   "PCI-id architecture.release.revision fp64 [year]"; the year, 22, 24 or 26 (the default),
//                    chooses the release of Intel's driver to behave like: 22.43, 24.35 or 26.27
//   STANDIN_VENDORS  the OCL_ICD_VENDORS of the process that runs kernels
//   STANDIN_HANG     the number of the launch at which the device hangs
//   STANDIN_LOG      a file that gets a line for each new module and its sub-group size, copy of an image and list of the copy engine,
//                    and for whatever is allowed but would be slow or wrong on a GPU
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
enum kind { DEAD, CONTEXT, LIST, POOL, EVENT, MODULE, LOG, KERNEL, IMAGE_OBJECT, SAMPLER_OBJECT, KINDS };
struct object {
  // Newer loaders keep a pointer at the start of a driver's objects.
  void *loader;
  enum kind kind;
};
void *new_object(enum kind kind, size_t size);
void end_object(void *object, enum kind kind);
#define LIVE(handle, wanted) (REQUIRE((handle) && ((struct object *)(handle))->kind == (wanted)), (void *)(handle))

struct model {
  uint32_t id, ip;
  int fp64, year;
};
extern struct model model;
extern atomic_bool hung;
enum { TIMESTAMP_BITS = 32 };
#define MAX_GROUP (ARCHITECTURE < 12 ? 256u : 1024u)
#define MAX_PLAIN_ALLOCATION ((1ull << 32) - 8192)
enum { MAX_LOCAL = 64 << 10 };
uint64_t ticks(void);
enum { COPY_ENGINE, COMPUTE_ENGINE };
#define ARCHITECTURE (model.ip >> 22)
#define RELEASE_OF(architecture, release) (model.ip >> 14 == ((architecture) << 8 | (release)))
#define IS_DISCRETE (RELEASE_OF(12, 55) || RELEASE_OF(12, 56) || RELEASE_OF(12, 60) || RELEASE_OF(20, 1))
#define HAS_HOST_ATOMICS (!IS_DISCRETE || ARCHITECTURE >= 20)
#define HAS_64_BIT_ATOMICS (!RELEASE_OF(9, 3) && !RELEASE_OF(9, 4) && !RELEASE_OF(11, 1) && !RELEASE_OF(11, 2))
// Elsewhere, the driver's own kernels reach an allocation by an offset of 32 bits.
#define HAS_64_BIT_OFFSETS (RELEASE_OF(12, 60) || ARCHITECTURE >= 20)
#define HAS_SIMD_8 (!RELEASE_OF(12, 60) && ARCHITECTURE < 20)
#define HAS_IMAGES (!RELEASE_OF(12, 60))
enum { MAX_IMAGE = 16384, MAX_IMAGE_3D = 2048, MAX_LAYERS = 2048 };
// Adds a line to STANDIN_LOG.
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

// memory.c
void open_arena(void);
extern char *arena;
extern int arena_fd;
// Checks that a range in the arena is allocated, and returns where the driver reaches it.
char *driver_address(const void *address, size_t size);
size_t allocation_size(const void *address);
ze_memory_type_t memory_type(const void *address);
// A discrete GPU's driver moves shared memory to the card, whole, as a command that may use it is appended.
// It moves it back when the host faults on it. NULL stands for every allocation.
void move_to_card(const void *address);
void install_fault_handler(void);
// Counts the unfinished launches that have an allocation as an argument.
void count_users(const void *address, int change);
// These give device memory to the driver itself.
void *allocate_own(size_t size);
void free_own(void *address);

// image.c
struct image {
  struct object object;
  struct image_value value;
  size_t pixel_size, extent[3];
  atomic_int users;  // unfinished commands
};

struct sampler {
  struct object object;
  struct sampler_value value;
};

void check_region(const struct image *image, const ze_image_region_t *region);
void copy_pixels(struct image *image, const ze_image_region_t *region, char *memory, bool to_image);

// module.c
struct launch;
bool local_memory_fits(ze_kernel_handle_t kernel);
struct launch *capture_launch(ze_kernel_handle_t kernel, const ze_group_count_t *groups, bool signals);
void run_launch(struct launch *launch);
