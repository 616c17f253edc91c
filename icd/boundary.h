// What the C and Go sides of the boundary share.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// gocl_call is a call of an entry point. Every parameter of the API is an
// integer or a pointer, so it arrives as a word, of which Go reads what counts.
typedef struct {
	const uintptr_t *words;
	uintptr_t result;
	int32_t index, code;
} gocl_call;

// Indices of calls that are no entry point.
enum { GOCL_PREPARE_THREAD = -1, GOCL_EXIT = -2 };

typedef void gocl_entrance(gocl_call *);

// The handles of the platform and of this library's dispatch table.
uintptr_t gocl_platform(void);
uintptr_t gocl_dispatch_table(void);
uintptr_t gocl_entry_address(int index);

// gocl_enter serves a call from any thread of the host, or leaves it as it is.
gocl_entrance gocl_enter;
// gocl_call_back calls a function of the host's, with as many of the words as it takes.
void gocl_call_back(uintptr_t function, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

// gocl_start starts Go once, and reports whether it runs.
bool gocl_start(void);
bool gocl_started(void);
void gocl_complain(const char *reason);

// gocl_watch_for_fork sets gocl_forked in every later child, which must use
// gocl_enter_copy. gocl_is_copy says that this library is such a copy.
void gocl_watch_for_fork(void);
gocl_entrance gocl_enter_copy;
extern bool gocl_forked, gocl_is_copy;
void gocl_inherit_platform(uintptr_t);
gocl_entrance *gocl_adopt(uintptr_t platform);

// gocl_start_layer returns a table that records calls and passes them to next, or null
// if the process is not being recorded. It lowers slots to the number that it has.
void *const *gocl_start_layer(uint32_t *slots, void *const *next);
// gocl_intercept puts that layer into an implementation's own table, until gocl_restore_table.
// It reports whether that is another implementation, so that gocl must stay out of sight.
bool gocl_intercept(void);
void gocl_restore_table(void);
