// A make-believe GPU behind the stand-in libraries. It refuses whatever the
// vendors' documents forbid, and makes missing synchronisation show: work runs
// late on a thread of its own, and the host cannot touch device memory.
//
// Its one kernel writes the launch's groups, group size and dynamic local bytes,
// as seven 32-bit words, to the address in its first argument.
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// The including file defines these from its vendor's header: OK, INVALID,
// NO_MEMORY, NOT_READY and FAULT, and declares whether the GPU is current. It also
// defines its library's quirks:
//
//   INLINE_BYTES          the largest pageable source that it copies without waiting for the stream
//   EVENTS_NEED_STREAM    whether an event points to the stream that last recorded it
//   BATCHES               whether work stays in the host until someone asks about it
static bool is_current(void);

#define MEMORY_BYTES ((size_t)512 << 20)
#define FIRST_ARGUMENT 168

#ifdef EMULATED
#include "emulator.h"
#else
#define EMULATED false
#define new_memory(size) mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
#define ask_emulator(request) ((void)0)
#endif

enum kind { DEVICE = 1, PINNED, MANAGED, STREAM, EVENT, MODULE, GRAPH, EXECUTABLE, TEXTURE };

struct command {
  struct command *next;
  enum { COPY, MARK, WAIT, CRASH, EMULATE } type;
  // A COPY moves rows; its src_pitch is zero for a fill. An EMULATE's src is its request.
  char *dst, *src;
  size_t dst_pitch, src_pitch, width, rows;
  // A MARK or WAIT concerns one record of an event.
  struct record *record;
};

struct record {
  bool done;
  double milliseconds;
};

struct object {
  struct object *next;
  enum kind kind;
  char *base, *bytes; // what the program sees, and where the data is
  size_t size;
  struct command *first, *last;
  struct object *capture;
  struct record *record;
  struct object *stream; // of an event's record
  bool timed;
  bool coarse; // memory whose atomics the GPU's cache does, and not the bus
  int static_bytes, dynamic_limit, argument_bytes;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t submitted = PTHREAD_COND_INITIALIZER;
static struct object *objects;
static size_t used_bytes;
static bool crashed, has_news;
static _Atomic bool held_up;

static void unlock(int *unused) { pthread_mutex_unlock(&lock); }

#define REQUIRE(condition)                                             \
  if (!(condition)) {                                                  \
    fprintf(stderr, "stand-in: %s needs %s\n", __func__, #condition); \
    return INVALID;                                                    \
  }

#define ENTER                                                             \
  int held __attribute__((cleanup(unlock))) = pthread_mutex_lock(&lock); \
  REQUIRE(is_current());                                                  \
  if (crashed)                                                            \
  return FAULT

static struct object *create(enum kind kind) {
  struct object *o = calloc(1, sizeof *o);
  o->kind = kind;
  o->next = objects;
  return objects = o;
}

static struct object *find(const void *handle, enum kind kind) {
  for (struct object *o = objects; o; o = o->next)
    if (o == handle && o->kind == kind)
      return o;
  return NULL;
}

// Objects are never freed, so that no stale handle becomes valid again.
static void forget(struct object *o) {
  struct object **link = &objects;
  while (*link != o)
    link = &(*link)->next;
  *link = o->next;
}

static struct object *holder(const char *at) {
  for (struct object *o = objects; o; o = o->next)
    if (at >= o->base && at < o->base + o->size)
      return o;
  return NULL;
}

// reach returns where the device finds a range, or null if no one allocation holds it.
static char *reach(const char *at, size_t size) {
  struct object *o = holder(at);
  return o && size <= (size_t)(o->base + o->size - at) ? o->bytes + (at - o->base) : NULL;
}

static bool step(struct object *stream) {
  struct command *c = stream->first;
  if (!c || crashed || held_up || (c->type == WAIT && !c->record->done))
    return false;
  if (c->type == COPY)
    for (size_t row = 0; row < c->rows; row++)
      memcpy(c->dst + row * c->dst_pitch, c->src + row * c->src_pitch, c->width);
  if (c->type == MARK) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *c->record = (struct record){true, now.tv_sec * 1e3 + now.tv_nsec / 1e6};
  }
  if (c->type == EMULATE)
    ask_emulator(c->src);
  crashed |= c->type == CRASH;
  stream->first = c->next;
  free(c);
  return true;
}

// The newest stream goes first, which is rarely the order of submission.
static void *work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!has_news)
      pthread_cond_wait(&submitted, &lock);
    pthread_mutex_unlock(&lock);
    usleep(200);
    pthread_mutex_lock(&lock);
    has_news = false;
    for (struct object *o = objects; o;)
      o = o->kind == STREAM && step(o) ? objects : o->next;
  }
  return NULL;
}

static void flush(void) {
  has_news = true;
  pthread_cond_signal(&submitted);
}

// While the GPU is held, as if by a long kernel, it does no work.
void standin_hold(void) { held_up = true; }

void standin_resume(void) {
  int held __attribute__((cleanup(unlock))) = pthread_mutex_lock(&lock);
  held_up = false;
  flush();
}

static int submit(void *handle, struct command command) {
  struct object *list = find(handle, STREAM);
  REQUIRE(list);
  if (list->capture) {
    REQUIRE(command.type != MARK && command.type != WAIT);
    list = list->capture;
  }
  struct command *c = malloc(sizeof *c);
  *c = command;
  c->next = NULL;
  *(list->first ? &list->last->next : &list->first) = c;
  list->last = c;
  if (!BATCHES)
    flush();
  return OK;
}

static char *snapshot(const void *bytes, size_t size) { return memcpy(malloc(size), bytes, size); }

static int allocate(void **out, size_t size, enum kind kind) {
  ENTER;
  REQUIRE(size > 0);
  if (kind == DEVICE && size > MEMORY_BYTES - used_bytes)
    return NO_MEMORY;
  char *bytes = new_memory(size);
  if (bytes == MAP_FAILED)
    return NO_MEMORY;
  struct object *o = create(kind);
  o->base = o->bytes = bytes;
  o->size = size;
  if (kind == DEVICE && !EMULATED)
    o->base = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (kind == DEVICE)
    used_bytes += size;
  *out = o->base;
  return OK;
}

static int release(void *base, bool pinned) {
  ENTER;
  struct object *o = holder(base);
  REQUIRE(o && o->base == base && (o->kind == PINNED) == pinned);
  madvise(o->bytes, o->size, MADV_REMOVE); // for the emulator's arena
  munmap(o->bytes, o->size);
  if (o->base != o->bytes)
    munmap(o->base, o->size);
  if (o->kind == DEVICE)
    used_bytes -= o->size;
  forget(o);
  return OK;
}

static int memory_info(size_t *free_bytes, size_t *total) {
  ENTER;
  *free_bytes = MEMORY_BYTES - used_bytes;
  *total = MEMORY_BYTES;
  return OK;
}

// Pageable memory is taken only as a small source: the vendors would spin on anything else.
static int copy(void *stream, char *dst, size_t dst_pitch, const char *src, size_t src_pitch, size_t width, size_t rows) {
  ENTER;
  REQUIRE(width > 0 && rows > 0 && dst_pitch >= width && src_pitch >= width);
  REQUIRE(rows == 1 || (dst_pitch <= INT32_MAX && src_pitch <= INT32_MAX));
  char *to = reach(dst, (rows - 1) * dst_pitch + width), *from = reach(src, (rows - 1) * src_pitch + width);
  if (!holder(src) && rows == 1 && width <= INLINE_BYTES && find(stream, STREAM) && !((struct object *)stream)->capture)
    from = snapshot(src, width);
  REQUIRE(to && from);
  return submit(stream, (struct command){NULL, COPY, to, from, dst_pitch, src_pitch, width, rows});
}

static int fill(void *stream, char *dst, uint32_t value, size_t width, size_t count) {
  ENTER;
  char *to = reach(dst, width * count);
  REQUIRE(to && (uintptr_t)dst % width == 0);
  return submit(stream, (struct command){NULL, COPY, to, snapshot(&value, width), width, 0, width, count});
}

static int create_stream(void *out, bool non_blocking) {
  static pthread_t worker;
  static bool started;
  ENTER;
  REQUIRE(non_blocking);
  sigset_t inherited;
  pthread_sigmask(SIG_BLOCK, NULL, &inherited);
  REQUIRE(started || sigismember(&inherited, SIGTERM));
  if (!started)
    pthread_create(&worker, NULL, work, NULL);
  started = true;
  *(void **)out = create(STREAM);
  return OK;
}

static int destroy(void *handle, enum kind kind) {
  ENTER;
  struct object *o = find(handle, kind);
  REQUIRE(o && !o->capture && (kind != STREAM || !o->first));
  forget(o);
  return OK;
}

static int create_event(void *out, bool timed) {
  ENTER;
  struct object *event = create(EVENT);
  event->timed = timed;
  *(void **)out = event;
  return OK;
}

static bool keeps_stream(struct object *event) { return !EVENTS_NEED_STREAM || !event->stream || find(event->stream, STREAM); }

static int record_event(void *handle, void *stream) {
  ENTER;
  struct object *event = find(handle, EVENT);
  REQUIRE(event && keeps_stream(event));
  event->stream = stream;
  event->record = calloc(1, sizeof *event->record);
  return submit(stream, (struct command){.type = MARK, .record = event->record});
}

static int wait_event(void *stream, void *handle, unsigned flags) {
  ENTER;
  struct object *event = find(handle, EVENT);
  REQUIRE(event && event->record && keeps_stream(event) && flags == 0);
  return submit(stream, (struct command){.type = WAIT, .record = event->record});
}

static int query_event(void *handle) {
  sched_yield();
  ENTER;
  struct object *event = find(handle, EVENT);
  REQUIRE(event && event->record && keeps_stream(event));
  flush();
  return event->record->done ? OK : NOT_READY;
}

static inline int query_stream(void *handle) {
  sched_yield();
  ENTER;
  struct object *stream = find(handle, STREAM);
  REQUIRE(stream && !stream->capture);
  flush();
  return stream->first ? NOT_READY : OK;
}

static int prefetched_to = -2;

// standin_prefetched_to returns the device of the last prefetch.
int standin_prefetched_to(void) { return prefetched_to; }

static int prefetch(const char *at, size_t size, int device, void *stream) {
  ENTER;
  REQUIRE(size > 0 && reach(at, size) && holder(at)->kind == MANAGED && find(stream, STREAM));
  prefetched_to = device;
  return OK;
}

static int elapsed(float *milliseconds, void *from, void *to) {
  ENTER;
  struct object *start = find(from, EVENT), *end = find(to, EVENT);
  REQUIRE(start && end && start->timed && end->timed && start->record->done && end->record->done);
  REQUIRE(keeps_stream(start) && keeps_stream(end));
  *milliseconds = end->record->milliseconds - start->record->milliseconds;
  return OK;
}

// A module serves as its own function. It remembers its text, to look names up in.
static int create_module(void *out, const char *text, int static_bytes, int dynamic_limit) {
  ENTER;
  struct object *module = create(MODULE);
  module->bytes = strdup(text);
#if EMULATED
  char request[64];
  snprintf(request, sizeof request, "%s\n", text);
  module->argument_bytes = ask_emulator(request);
  REQUIRE(module->argument_bytes);
#endif
  module->static_bytes = static_bytes;
  module->dynamic_limit = dynamic_limit;
  *(void **)out = module;
  return OK;
}

static int get_function(void *out, void *handle, const char *name) {
  ENTER;
  struct object *module = find(handle, MODULE);
  REQUIRE(module && (EMULATED || strstr(module->bytes, name)));
  *(void **)out = module;
  return OK;
}

static int launch(void *function, const uint32_t shape[7], void *stream, void **parameters, void **extra) {
  ENTER;
  struct object *module = find(function, MODULE);
  REQUIRE(module && parameters && !extra && shape[6] <= (uint32_t)module->dynamic_limit);
  REQUIRE(shape[0] && shape[1] && shape[2] && shape[3] * shape[4] * shape[5] - 1 < 1024);
#if EMULATED
  char *request;
  REQUIRE(asprintf(&request, "%s %zu %u %u %u %u %u %u %u\n", module->bytes, (size_t)in_arena(parameters[0], module->argument_bytes),
                   shape[0], shape[1], shape[2], shape[3], shape[4], shape[5], shape[6]) > 0);
  return submit(stream, (struct command){.type = EMULATE, .src = request});
#endif
  size_t size = 7 * sizeof *shape;
  char *to = reach(*(char **)((char *)parameters[0] + FIRST_ARGUMENT), size);
  return submit(stream, (struct command){NULL, to ? COPY : CRASH, to, snapshot(shape, size), 0, 0, size, 1});
}

static int begin_capture(void *handle, bool relaxed) {
  ENTER;
  struct object *stream = find(handle, STREAM);
  REQUIRE(stream && !stream->capture && relaxed);
  stream->capture = create(GRAPH);
  return OK;
}

static int end_capture(void *handle, void *out) {
  ENTER;
  struct object *stream = find(handle, STREAM);
  REQUIRE(stream && stream->capture);
  *(void **)out = stream->capture;
  stream->capture = NULL;
  return OK;
}

static int instantiate(void *out, void *handle, unsigned long long flags) {
  ENTER;
  struct object *graph = find(handle, GRAPH);
  REQUIRE(graph && flags == 0);
  struct object *executable = create(EXECUTABLE);
  executable->first = graph->first;
  *(void **)out = executable;
  return OK;
}

static int launch_graph(void *handle, void *stream) {
  ENTER;
  struct object *executable = find(handle, EXECUTABLE);
  REQUIRE(executable);
  int status = OK;
  for (struct command *c = executable->first; c && status == OK; c = c->next)
    status = submit(stream, *c);
  return status;
}

// threads_taken counts the threads on which the GPU is current. The host never makes it so.
static _Atomic int threads_taken;

int standin_threads_taken(void) { return threads_taken; }

// standin_objects counts the live modules, graphs and textures. The rest is pooled.
int standin_objects(void) {
  int held __attribute__((cleanup(unlock))) = pthread_mutex_lock(&lock);
  int count = 0;
  for (struct object *o = objects; o; o = o->next)
    count += o->kind >= MODULE;
  return count;
}

// standin_streams counts the live streams.
int standin_streams(void) {
  int held __attribute__((cleanup(unlock))) = pthread_mutex_lock(&lock);
  int count = 0;
  for (struct object *o = objects; o; o = o->next)
    count += o->kind == STREAM;
  return count;
}
