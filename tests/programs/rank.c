// Usage: rank MARKER-FILE
//
// One process of a cluster job. All share a build cache, in which the first
// rank's first attempt is killed while it writes.
#include "host.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

// die_at_rename has the system kill this process when it would publish a cache entry.
static void die_at_rename(void) {
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), // the system call's number
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	OK(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
	OK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	OK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){LENGTH(rules), rules}));
}

static void die_while_writing(void) {
	pid_t child = fork();
	if (child == 0) {
		die_at_rename();
		on_each_device(compute_afresh);
		exit(0);
	}
	EXPECT(WTERMSIG(wait_for(child)), SIGSYS);
}

int main(int argc, char **argv) {
	EXPECT(argc, 2);
	// The others start once the unfinished entry is there.
	const char *rank = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
	CHECK(rank != NULL);
	if (atoi(rank) == 0) {
		die_while_writing();
		CHECK(fopen(argv[1], "w") != NULL);
	}
	while (access(argv[1], F_OK) != 0)
		usleep(1000);
	on_each_device(compute_afresh);

	cpu_set_t allowed;
	cl_uint units;
	OK(sched_getaffinity(0, sizeof allowed, &allowed));
	OK(clGetDeviceInfo(find_cpu(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
	CHECK(units <= (cl_uint)CPU_COUNT(&allowed));
	puts("done");
}
