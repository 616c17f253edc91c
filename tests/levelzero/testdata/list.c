// Events, and immediate command lists, each run by a thread.
#include "standin.h"

#include <signal.h>
#include <unistd.h>

// One lock guards every event and every list's commands.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

struct pool {
  struct object object;
  uint32_t count;
  bool taken[];
};

struct event {
  struct object object;
  enum { RESET, PROMISED, SIGNALLED } state;
  int waiters;
};

struct command {
  struct command *next;
  enum { BARRIER, COPY, FILL, STAMP, KERNEL_LAUNCH, TO_IMAGE, FROM_IMAGE } verb;
  struct event *signal, *awaited;
  char *dst;
  const char *src;
  size_t size, rows, dst_pitch, src_pitch, pattern_size;
  char pattern[128];
  struct launch *launch;
  struct image *image;
  ze_image_region_t region;
  void *staging;
};

struct list {
  struct object object;
  pthread_t thread;
  struct command *first, *last;
  bool in_order, needs_barrier, closing, computes;
  bool has_dependencies;  // a barrier has come since the host last copied for the list
  int patterns;           // of fills, each of which keeps an allocation until the list ends
  atomic_bool appending;
};

static void run(struct command *c) {
  switch (c->verb) {
    case COPY:
      for (size_t row = 0; row < c->rows; row++)
        memcpy(driver_address(c->dst + row * c->dst_pitch, c->size), driver_address(c->src + row * c->src_pitch, c->size), c->size);
      break;
    case FILL: {
      char *dst = memcpy(driver_address(c->dst, c->size), c->pattern, c->pattern_size);
      for (size_t done = c->pattern_size; done < c->size; done *= 2)
        memcpy(dst + done, dst, done < c->size - done ? done : c->size - done);
      break;
    }
    case STAMP: *(uint64_t *)driver_address(c->dst, 8) = ticks(); break;
    case KERNEL_LAUNCH: run_launch(c->launch); break;
    case TO_IMAGE:
    case FROM_IMAGE: copy_pixels(c->image, &c->region, c->dst, c->verb == TO_IMAGE); break;
    case BARRIER: break;
  }
  free(c->staging);
}

static void *serve(void *argument) {
  struct list *list = argument;
  pthread_mutex_lock(&lock);
  while (!list->closing) {
    struct command *c = list->first;
    if (!c || hung || (c->awaited && c->awaited->state != SIGNALLED)) {
      pthread_cond_wait(&changed, &lock);
      continue;
    }
    pthread_mutex_unlock(&lock);
    run(c);
    pthread_mutex_lock(&lock);
    if (c->awaited) c->awaited->waiters--;
    if (c->signal && !hung) {
      c->signal->state = SIGNALLED;
      pthread_cond_broadcast(&changed);
    }
    list->first = c->next;
    free(c);
  }
  pthread_mutex_unlock(&lock);
  return NULL;
}

// Real lists would run unordered commands in any order; here they are a misuse.
static ze_result_t append(ze_command_list_handle_t handle, struct command command, ze_event_handle_t signal,
                          uint32_t waits, ze_event_handle_t *awaited) {
  struct list *list = LIVE(handle, LIST);
  REQUIRE(!atomic_exchange(&list->appending, true) && waits <= 1);
  REQUIRE(list->in_order || !list->needs_barrier || command.verb == BARRIER);
  REQUIRE(list->computes || command.verb == BARRIER || command.verb == COPY || command.verb == STAMP);
  list->needs_barrier = command.verb != BARRIER;
  list->has_dependencies |= command.verb == BARRIER && (!list->in_order || signal || waits);
  for (const char **side = (const char *[]){command.dst, command.src}, **end = side + 2; side < end; side++) {
    REQUIRE(HAS_64_BIT_OFFSETS || !list->computes || allocation_size(*side) < 1ull << 32);
    if (*side) move_to_card(*side);
  }
  struct command *c = memcpy(malloc(sizeof command), &command, sizeof command);
  pthread_mutex_lock(&lock);
  if (signal) {
    c->signal = LIVE(signal, EVENT);
    REQUIRE(c->signal->state == RESET);
    c->signal->state = PROMISED;
  }
  if (waits) {
    c->awaited = LIVE(*awaited, EVENT);
    REQUIRE(c->awaited->state != RESET);
    c->awaited->waiters++;
  }
  *(list->first ? &list->last->next : &list->first) = c;
  list->last = c;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  list->appending = false;
  return 0;
}

#define EVENTS ze_event_handle_t signal, uint32_t waits, ze_event_handle_t *awaited
#define APPEND(...) append(list, (struct command){__VA_ARGS__}, signal, waits, awaited)

static ze_result_t barrier(ze_command_list_handle_t list, EVENTS) { return APPEND(.verb = BARRIER); }

// Intel's driver has the host do small copies to a card, once the list has run empty.
static void check_upload(struct list *list, const void *dst, const void *src, size_t size) {
  bool pinned = memory_type(src) == ZE_MEMORY_TYPE_HOST && size <= 50 << 10 && !list->has_dependencies;
  bool pageable = memory_type(src) == ZE_MEMORY_TYPE_UNKNOWN && size <= 4 << 20;
  if (!IS_DISCRETE || memory_type(dst) != ZE_MEMORY_TYPE_DEVICE || !(pinned || pageable)) return;
  list->has_dependencies = false;
  pthread_mutex_lock(&lock);
  if (list->first || hung) log_line("the host waits for an upload");
  pthread_mutex_unlock(&lock);
}

// Like Intel's driver, this reads ordinary host memory at once if there is no event to wait for.
static ze_result_t copy(ze_command_list_handle_t list, void *dst, const void *src, size_t size, EVENTS) {
  check_upload(LIVE(list, LIST), dst, src, size);
  void *staging = !waits && !allocation_size(src) && allocation_size(dst) ? memcpy(malloc(size), src, size) : NULL;
  return APPEND(.verb = COPY, .dst = dst, .src = staging ? staging : src, .size = size, .rows = 1, .staging = staging);
}

static struct image *claim(ze_image_handle_t handle, const ze_image_region_t *region) {
  struct image *image = LIVE(handle, IMAGE_OBJECT);
  check_region(image, region);
  image->users++;
  return image;
}

static ze_result_t to_image(ze_command_list_handle_t list, ze_image_handle_t image, const void *src,
                            const ze_image_region_t *region, EVENTS) {
  log_line("load");
  return APPEND(.verb = TO_IMAGE, .image = claim(image, region), .region = *region, .dst = (char *)src);
}

static ze_result_t from_image(ze_command_list_handle_t list, void *dst, ze_image_handle_t image,
                              const ze_image_region_t *region, EVENTS) {
  log_line("store");
  return APPEND(.verb = FROM_IMAGE, .image = claim(image, region), .region = *region, .dst = dst);
}

static ze_result_t copy_region(ze_command_list_handle_t list, void *dst, const ze_copy_region_t *to, uint32_t dst_pitch,
                               uint32_t dst_slice, const void *src, const ze_copy_region_t *from, uint32_t src_pitch,
                               uint32_t src_slice, EVENTS) {
  REQUIRE(!memcmp(to, from, sizeof *to) && !to->originX && !to->originY && !to->originZ && to->depth <= 1);
  REQUIRE(to->width <= dst_pitch && to->width <= src_pitch);
  return APPEND(.verb = COPY, .dst = dst, .src = src, .size = to->width, .rows = to->height, .dst_pitch = dst_pitch,
                .src_pitch = src_pitch);
}

static ze_result_t fill(ze_command_list_handle_t list, void *dst, const void *pattern, size_t pattern_size, size_t size, EVENTS) {
  struct command c = {.verb = FILL, .dst = dst, .size = size, .pattern_size = pattern_size};
  REQUIRE(pattern_size <= sizeof c.pattern && !(pattern_size & (pattern_size - 1)));
  REQUIRE(size > 0 && size % pattern_size == 0);
  // The old release stores longer patterns as whole words.
  REQUIRE(model.year > 22 || pattern_size == 1 || ((uintptr_t)dst | size) % 4 == 0);
  enum { TOO_MANY_PATTERNS = 1000 };
  REQUIRE(pattern_size == 1 || ++((struct list *)LIVE(list, LIST))->patterns < TOO_MANY_PATTERNS);
  memcpy(c.pattern, pattern, pattern_size);
  return append(list, c, signal, waits, awaited);
}

static ze_result_t stamp(ze_command_list_handle_t list, uint64_t *dst, EVENTS) {
  REQUIRE(allocation_size(dst));
  return APPEND(.verb = STAMP, .dst = (char *)dst);
}

static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel, const ze_group_count_t *groups, EVENTS) {
  if (!local_memory_fits(kernel)) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  return APPEND(.verb = KERNEL_LAUNCH, .launch = capture_launch(kernel, groups, signal));
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device, const ze_command_queue_desc_t *desc,
                               ze_command_list_handle_t *out) {
  enum { IN_ORDER = 2 };
  (void)LIVE(context, CONTEXT);
  REQUIRE(IS(desc, COMMAND_QUEUE_DESC) && desc->ordinal <= COMPUTE_ENGINE && desc->index == 0);
  REQUIRE(desc->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS && (desc->flags == 0 || (model.year > 24 && desc->flags == IN_ORDER)));
  struct list *list = new_object(LIST, sizeof *list);
  list->in_order = desc->flags == IN_ORDER;
  list->computes = desc->ordinal == COMPUTE_ENGINE;
  if (!list->computes) log_line("copy engine");
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  REQUIRE(pthread_create(&list->thread, NULL, serve, list) == 0);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  *out = (void *)list;
  return 0;
}

static ze_result_t destroy_list(ze_command_list_handle_t handle) {
  struct list *list = LIVE(handle, LIST);
  pthread_mutex_lock(&lock);
  REQUIRE(!list->first || hung);
  list->closing = true;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
  pthread_join(list->thread, NULL);
  end_object(list, LIST);
  return 0;
}

static ze_result_t create_pool(ze_context_handle_t context, const ze_event_pool_desc_t *desc, uint32_t count,
                               ze_device_handle_t *devices, ze_event_pool_handle_t *out) {
  (void)LIVE(context, CONTEXT);
  REQUIRE(IS(desc, EVENT_POOL_DESC) && desc->flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE && count == 1 && *devices);
  struct pool *pool = new_object(POOL, sizeof *pool + desc->count);
  pool->count = desc->count;
  *out = (void *)pool;
  return 0;
}

static ze_result_t create_event(ze_event_pool_handle_t handle, const ze_event_desc_t *desc, ze_event_handle_t *out) {
  struct pool *pool = LIVE(handle, POOL);
  REQUIRE(IS(desc, EVENT_DESC) && desc->index < pool->count && !pool->taken[desc->index]);
  REQUIRE(desc->signal & ZE_EVENT_SCOPE_FLAG_HOST);
  pool->taken[desc->index] = true;
  *out = new_object(EVENT, sizeof(struct event));
  return 0;
}

// Like Intel's driver, this looks for a hang only in a wait of over half a second.
static ze_result_t synchronize(ze_event_handle_t handle, uint64_t timeout) {
  enum { STEP = 100000, HANG_CHECK = 500000000 };
  struct event *event = LIVE(handle, EVENT);
  REQUIRE(timeout != UINT64_MAX);  // which would keep a core spinning
  for (uint64_t waited = 0;; waited += STEP) {
    pthread_mutex_lock(&lock);
    REQUIRE(event->state != RESET);
    bool done = event->state == SIGNALLED;
    pthread_mutex_unlock(&lock);
    if (done) return 0;
    if (hung && timeout > HANG_CHECK) return ZE_RESULT_ERROR_DEVICE_LOST;
    if (waited >= timeout) return ZE_RESULT_NOT_READY;
    usleep(STEP / 1000);
  }
}

static ze_result_t reset(ze_event_handle_t handle) {
  struct event *event = LIVE(handle, EVENT);
  pthread_mutex_lock(&lock);
  REQUIRE(event->state != PROMISED && event->waiters == 0);
  event->state = RESET;
  pthread_mutex_unlock(&lock);
  return 0;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *t) {
  t->pfnCreateImmediate = create_list;
  t->pfnDestroy = destroy_list;
  t->pfnAppendBarrier = barrier;
  t->pfnAppendMemoryCopy = copy;
  t->pfnAppendMemoryCopyRegion = copy_region;
  t->pfnAppendImageCopyFromMemory = to_image;
  t->pfnAppendImageCopyToMemory = from_image;
  t->pfnAppendMemoryFill = fill;
  t->pfnAppendWriteGlobalTimestamp = stamp;
  t->pfnAppendLaunchKernel = launch;
  return 0;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *t) {
  t->pfnCreate = create_pool;
  return 0;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *t) {
  t->pfnCreate = create_event;
  t->pfnHostSynchronize = synchronize;
  t->pfnHostReset = reset;
  return 0;
}
