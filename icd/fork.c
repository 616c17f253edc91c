// A child of fork has none of Go's threads, so the inherited runtime would
// hang. On its first call, the child loads a fresh copy of this library and
// passes every call to that. The copy takes over the platform's handle, which
// the loader has kept; to it, all other inherited handles are invalid.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boundary.h"

bool gocl_forked, gocl_is_copy;

static char own_path[PATH_MAX];
static struct stat own_file;
static pthread_once_t copy_loaded = PTHREAD_ONCE_INIT;
static gocl_entrance *copy;

// gocl_adopt is called in the copy, before anything else.
gocl_entrance *gocl_adopt(uintptr_t platform) {
	gocl_inherit_platform(platform);
	gocl_is_copy = true;
	return gocl_enter;
}

static void in_child(void) { gocl_forked = true; }

void gocl_watch_for_fork(void) { pthread_atfork(NULL, NULL, in_child); }

// The name that the library was loaded by may depend on the current folder.
__attribute__((constructor)) static void find_own_file(void) {
	Dl_info self;
	if (dladdr(find_own_file, &self) && realpath(self.dli_fname, own_path) == NULL)
		snprintf(own_path, sizeof own_path, "%s", self.dli_fname);
	stat(own_path, &own_file);
}

// copy_own_file returns a descriptor, or -1. dlopen would recognise the file itself.
static int copy_own_file(void) {
	int from = open(own_path, O_RDONLY | O_CLOEXEC), to = -1;
	if (from < 0)
		return -1;
	struct stat file; // an upgrade may have put another library in its place
	if (fstat(from, &file) == 0 && file.st_dev == own_file.st_dev && file.st_ino == own_file.st_ino)
		to = memfd_create("libgocl.so", MFD_CLOEXEC);
	for (off_t done = 0; to >= 0 && done < file.st_size;) {
		if (sendfile(to, from, &done, file.st_size - done) <= 0) {
			close(to);
			to = -1;
		}
	}
	close(from);
	return to;
}

// The descriptor stays open: the copy reads it after a further fork.
static void load_copy(void) {
	char path[32];
	snprintf(path, sizeof path, "/proc/self/fd/%d", copy_own_file());
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	__typeof__(gocl_adopt) *adopt = library != NULL ? dlsym(library, "gocl_adopt") : NULL;
	if (adopt != NULL)
		copy = adopt(gocl_platform());
	else
		gocl_complain("after a fork, gocl could not load a copy of its own file");
}

void gocl_enter_copy(gocl_call *call) {
	pthread_once(&copy_loaded, load_copy);
	if (copy != NULL)
		copy(call);
}
