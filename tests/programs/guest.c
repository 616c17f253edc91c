// A library through which hosts in other languages use OpenCL.
#include "host.h"

int guest_compute(void) {
	on_each_device(compute_afresh);
	return 1;
}

// guest_fault reports whether a wild store failed its command.
int guest_fault(void) {
	session s = open_session(find_cpu());
	cl_event event;
	launch(s, "wild", 1, &event);
	return clWaitForEvents(1, &event) != CL_SUCCESS;
}

int Java_Host_compute(void *environment, void *class) { return guest_compute(); }

int Java_Host_fault(void *environment, void *class) { return guest_fault(); }
