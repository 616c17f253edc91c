// Some loaders, such as the one that comes with CUDA, know no layers. So a command that
// is being recorded also has this library among its implementations. When the loader
// first calls it, it writes the layer's functions into the dispatch table of the
// implementation to be recorded. A loader that does know layers then has that undone.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "boundary.h"

// An implementation's table may end after the entry points of OpenCL 1.2, and those of 2.0 are the last that the layer needs.
enum { SLOTS_1_2 = 123, SLOTS_2_0 = 137, SLOT_GET_PLATFORM_INFO = 1, CL_PLATFORM_VERSION = 0x901 };

static void **changed, *original[SLOTS_2_0];
static uint32_t changed_slots;

static void intercept_table(void **table, uint32_t slots) {
	uintptr_t start = (uintptr_t)table & -(uintptr_t)getpagesize();
	if (mprotect((void *)start, (uintptr_t)(table + slots) - start, PROT_READ | PROT_WRITE) != 0)
		return;
	void *const *layer = gocl_start_layer(&slots, table);
	if (layer != NULL) {
		changed = table, changed_slots = slots;
		memcpy(original, table, slots * sizeof *table);
		memcpy(table, layer, slots * sizeof *table);
	}
}

void gocl_restore_table(void) {
	if (changed != NULL)
		memcpy(changed, original, changed_slots * sizeof *changed);
	changed = NULL;
}

// intercept_library counts on an implementation's objects all having the table of its first platform.
static void intercept_library(void *library) {
	void *(*find)(const char *) = dlsym(library, "clGetExtensionFunctionAddress");
	int32_t (*list)(uint32_t, void ****, uint32_t *) = find != NULL ? find("clIcdGetPlatformIDsKHR") : NULL;
	void ***platform = NULL;
	if (list == NULL || list(1, &platform, NULL) != 0 || platform == NULL)
		return;
	char version[1024];
	int32_t (*get_info)(void *, uint32_t, size_t, void *, size_t *) = (*platform)[SLOT_GET_PLATFORM_INFO];
	if (get_info(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL) == 0 && strcmp(version, "OpenCL 1.2") >= 0)
		intercept_table(*platform, strcmp(version, "OpenCL 2") >= 0 ? SLOTS_2_0 : SLOTS_1_2);
}

// open_listed loads the library that a file of the record names, if there is one.
static void *open_listed(const char *folder, const char *file) {
	char path[PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", folder, file);
	FILE *listing = fopen(path, "re");
	if (listing == NULL)
		return NULL;
	bool found = fscanf(listing, "%4095[^\n]", path) == 1;
	fclose(listing);
	return found ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
}

static bool is_this(void *library) { return library != NULL && dlsym(library, "gocl_adopt") == gocl_adopt; }

bool gocl_intercept(void) {
	const char *folder = secure_getenv("GOCL_RECORD");
	if (folder == NULL || gocl_is_copy)
		return false;
	void *recorder = open_listed(folder, "recorder.icd");
	if (recorder == NULL) // so this library is the one to be recorded
		intercept_table((void **)gocl_dispatch_table(), SLOTS_2_0);
	if (!is_this(recorder))
		return false;
	void *recorded = open_listed(folder, "recorded.icd");
	if (recorded != NULL)
		intercept_library(recorded);
	return true;
}
