// Memory and processor time stay bounded under load. CYCLES in the environment sets the length.
#include "host.h"

#include <time.h>

enum { ALLOWED_GROWTH = 24 << 20 };

static long resident_bytes(void) {
	long pages;
	FILE *file = fopen("/proc/self/statm", "r");
	CHECK(file != NULL && fscanf(file, "%*d %ld", &pages) == 1);
	fclose(file);
	return pages * getpagesize();
}

// stays_flat repeats a step, and compares the memory after a quarter of the steps with that at the end.
static void stays_flat(session s, void (*step)(session), long steps) {
	long early = 0;
	for (long i = 0; i < steps; i++) {
		if (i == steps / 4)
			early = resident_bytes();
		step(s);
	}
	long growth = resident_bytes() - early;
	EXPECT(growth > ALLOWED_GROWTH ? growth : 0, 0);
}

static long cycles(void) { return getenv("CYCLES") != NULL ? atol(getenv("CYCLES")) : 200000; }

static void cycle(session s) {
	cl_event event;
	s.buffer = CREATE(clCreateBuffer, s.context, 0, ITEMS * sizeof(int), NULL);
	launch(s, "add", 1, &event);
	OK(clReleaseMemObject(s.buffer));
	OK(clWaitForEvents(1, &event));
	OK(clReleaseEvent(event));
}

static void cycle_on(cl_device_id device) { stays_flat(open_session(device), cycle, cycles()); }

static void create_launch_release(void) { on_each_device(cycle_on); }

static void whole_life(session s) { compute_afresh(s.device); }

static void live_on(cl_device_id device) { stays_flat(open_session(device), whole_life, cycles() / 200); }

static void contexts_and_programs(void) { on_each_device(live_on); }

static cl_kernel slow;

static void enqueue_slow(session s) { enqueue(s, slow, NULL); }

static void flood_on(cl_device_id device) {
	session s = open_session(device);
	slow = make_kernel(s, "spin", 4);
	fill(s, 0);
	stays_flat(s, enqueue_slow, cycles());
	EXPECT(read_word(s, 1), 4 * cycles());
}

static void flood(void) { on_each_device(flood_on); }

static double seconds_of(clockid_t clock) {
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

// On the CPU the one work-item takes a core, and the wait must not take another.
static void wait_on(cl_device_id device) {
	session s = open_session(device);
	cl_device_type type;
	OK(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
	double wall = 0, busy = 0;
	for (int turns = 1024; wall < 0.2; turns *= 2) {
		cl_kernel kernel = make_kernel(s, "spin", turns);
		wall = seconds_of(CLOCK_MONOTONIC), busy = seconds_of(CLOCK_PROCESS_CPUTIME_ID);
		OK(clEnqueueTask(s.queue, kernel, 0, NULL, NULL));
		OK(clFinish(s.queue));
		wall = seconds_of(CLOCK_MONOTONIC) - wall, busy = seconds_of(CLOCK_PROCESS_CPUTIME_ID) - busy;
		wall = turns == 1024 ? 0 : wall; // the first launch compiles
	}
	CHECK(busy / wall < (type == CL_DEVICE_TYPE_CPU) + 0.5);
}

static void waiting_burns_no_core(void) { on_each_device(wait_on); }

SCENARIOS(SCENARIO(create_launch_release), SCENARIO(contexts_and_programs), SCENARIO(flood), SCENARIO(waiting_burns_no_core))
