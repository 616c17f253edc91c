// Calls from the edges of a C++ program's life.
#include "host.h"

#include <thread>

// A user computes when it is destroyed.
struct user {
	session s = open_session(find_cpu());
	~user() {
		compute(s, 1);
		close_session(s);
		on_each_device(compute_afresh);
	}
};

static void destructors() {
	static user at_exit;
	atexit([] { on_each_device(compute_afresh); });
	std::thread([] { thread_local user at_thread_exit; }).join();
}

static void exit_with_work_in_flight() {
	session s = open_session(find_cpu());
	cl_event event, never = CREATE(clCreateUserEvent, s.context);
	launch(s, "spin", FOR_EVER, &event);
	OK(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void *) { _exit(1); }, nullptr));
	OK(clEnqueueBarrierWithWaitList(s.queue, 1, &never, nullptr));
	launch(s, "add", 1, nullptr);
	std::thread([s] { clFinish(s.queue); }).detach();
	usleep(20000);
}

// On a GPU, threads of gocl's are then in the vendor's library while that shuts down.
static void exit_in_a_burst() {
	on_each_device([](cl_device_id device) {
		session s = open_session(device);
		cl_kernel kernel = make_kernel(s, "add", 1);
		cl_event event;
		for (int i = 0; i < 2000; i++)
			enqueue(s, kernel, &event);
		OK(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void *) {}, nullptr));
	});
}

static void exit_in_callback() {
	session s = open_session(find_cpu());
	cl_event event;
	launch(s, "spin", 10000, &event);
	OK(clSetEventCallback(event, CL_COMPLETE, [](cl_event, cl_int, void *) { exit(0); }, nullptr));
	for (;;)
		pause();
}

SCENARIOS(SCENARIO(destructors), SCENARIO(exit_with_work_in_flight), SCENARIO(exit_in_a_burst), SCENARIO(exit_in_callback))
