// Runs random kernels on the host. Standard input holds the input buffer and then
// each launch, after its kernel's number and before its buffers; standard
// output gets the buffers afterwards.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { input_bytes = 1 << 16, max_group_items = 1024, stack_bytes = 256 << 10, buffer_count = 4 };

// request is hostLaunch in oracle.go.
static struct request {
  uint64_t offset[3], global[3], local[3], buffer_bytes[buffer_count], barriers, aliased;
  int32_t n;
  uint32_t big;
  uint64_t args[4];
} launch;

// The source of each batch ends with this, which calls one of its kernels.
void dispatch(int kernel, void *out, void *plane, void *mirror, void *sums, void *scratch, void *in, int n, uint32_t big, void *args);

static _Alignas(128) char input[input_bytes];
static uint32_t scratch[max_group_items];
static void *buffers[buffer_count];
static int kernel, running, finished;
static size_t group[3], size[3];
static ucontext_t scheduler, items[max_group_items];
static char stacks[max_group_items][stack_bytes];

size_t get_global_offset(unsigned d) { return launch.offset[d]; }
size_t get_global_size(unsigned d) { return launch.global[d]; }
size_t get_local_size(unsigned d) { return size[d]; }
size_t get_num_groups(unsigned d) { return (launch.global[d] + launch.local[d] - 1) / launch.local[d]; }
size_t get_group_id(unsigned d) { return group[d]; }
size_t get_local_id(unsigned d) { return running / (d > 0 ? size[0] : 1) / (d > 1 ? size[1] : 1) % size[d]; }
size_t get_global_id(unsigned d) { return launch.offset[d] + group[d] * launch.local[d] + get_local_id(d); }
void barrier(int flags) { swapcontext(&items[running], &scheduler); }

double host_floor(double x) { return floor(x); }
double host_ceil(double x) { return ceil(x); }
double host_trunc(double x) { return trunc(x); }
double host_rint(double x) { return rint(x); }
double host_sqrt(double x) { return sqrt(x); }
double host_fma_double(double x, double y, double z) { return fma(x, y, z); }
float host_fma_float(float x, float y, float z) { return fmaf(x, y, z); }

static void fail(const char *reason) {
  fprintf(stderr, "kernel %d of the batch: %s\n", kernel, reason);
  exit(1);
}

static void run_item(void) {
  dispatch(kernel, buffers[0], buffers[1], buffers[launch.aliased ? 1 : 2], buffers[3], scratch, input, launch.n, launch.big, launch.args);
  finished++;
}

static void run_group(void) {
  int count = 1;
  for (int d = 0; d < 3; d++) {
    size_t left = launch.global[d] - group[d] * launch.local[d];
    count *= size[d] = left < launch.local[d] ? left : launch.local[d];
  }
  finished = 0;
  for (running = 0; running < count; running++) {
    if (!launch.barriers) {
      run_item();
      continue;
    }
    ucontext_t *item = &items[running];
    getcontext(item);
    item->uc_stack = (stack_t){.ss_sp = stacks[running], .ss_size = stack_bytes};
    item->uc_link = &scheduler;
    makecontext(item, run_item, 0);
  }
  while (finished == 0)
    for (running = 0; running < count; running++)
      swapcontext(&scheduler, &items[running]);
  if (finished != count)
    fail("only some work-items reached a barrier");
}

int main(void) {
  if (fread(input, input_bytes, 1, stdin) != 1)
    fail("no input");
  while (fread(&kernel, sizeof kernel, 1, stdin) == 1 && fread(&launch, sizeof launch, 1, stdin) == 1) {
    for (int i = 0; i < buffer_count; i++)
      if (posix_memalign(&buffers[i], 128, launch.buffer_bytes[i]) || fread(buffers[i], launch.buffer_bytes[i], 1, stdin) != 1)
        fail("no buffer");
    for (group[2] = 0; group[2] < get_num_groups(2); group[2]++)
      for (group[1] = 0; group[1] < get_num_groups(1); group[1]++)
        for (group[0] = 0; group[0] < get_num_groups(0); group[0]++)
          run_group();
    for (int i = 0; i < buffer_count; i++) {
      fwrite(buffers[i], launch.buffer_bytes[i], 1, stdout);
      free(buffers[i]);
    }
  }
  return 0;
}
