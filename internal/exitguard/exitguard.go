// Package exitguard keeps a C host's exit from destroying a vendor's library while
// a thread of gocl's is inside it. The host knows nothing of that thread, and the
// destructors of a compiler's tables would crash it, and with it the exit status.
package exitguard

/*
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

// A signal handler may exit while its thread holds a lock that the others need.
enum { PATIENCE_MS = 30000 };
// Libraries make most of their tables in their first calls.
enum { MAX_HANDLERS = 32 };

static atomic_int inside, handlers, owner;
static atomic_bool exiting;

static void drain(void) {
	exiting = true;
	for (int i = 0; i < PATIENCE_MS && inside > 0 && owner == getpid(); i++) // a child of fork has no such thread
		usleep(1000);
}

static void drain_for_thread(void *unused) { drain(); }

// Exit handlers run newest first, so each one added comes before the destructors of what is loaded by then.
static void add_handler(void) {
	if (handlers < MAX_HANDLERS && handlers++ < MAX_HANDLERS)
		atexit(drain);
}

// The main thread's own destructors run only in exit, and there before every handler.
static void watch_thread(void) {
	static __thread bool seen;
	if (!seen && gettid() == getpid())
		__cxa_thread_atexit_impl(drain_for_thread, NULL, &__dso_handle);
	seen = true;
}

static bool enter(void) {
	add_handler();
	owner = getpid();
	inside++;
	return !exiting;
}

static void leave(void) {
	add_handler();
	inside--;
}
*/
import "C"

// WatchThread should be called on the host's threads before they start work that uses Do.
func WatchThread() { C.watch_thread() }

// Do calls f, for which an exit waits, and returns true. Once an exit has begun, it returns false instead.
func Do(f func()) bool {
	defer C.leave()
	if !C.enter() {
		return false
	}
	f()
	return true
}
