#include "jit.h"

#include <stdlib.h>

// A debugger finds the next two by name in each library. Being protected, they stay gocl's own beside LLVM's.
#define WATCHED __attribute__((visibility("protected"), used))

enum { REGISTER = 1, UNREGISTER };

WATCHED struct {
	uint32_t version, action;
	struct jit_code_entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

WATCHED __attribute__((noinline)) void __jit_debug_register_code(void) { __asm__ volatile("" ::: "memory"); }

static void announce(uint32_t action, struct jit_code_entry *entry) {
	__jit_debug_descriptor.action = action, __jit_debug_descriptor.relevant = entry;
	__jit_debug_register_code();
}

struct jit_code_entry *gocl_gdb_register(void *file, uint64_t size) {
	struct jit_code_entry *entry = malloc(sizeof *entry);
	if (entry == NULL) {
		free(file);
		return NULL;
	}
	*entry = (struct jit_code_entry){__jit_debug_descriptor.first, NULL, file, size};
	if (entry->next != NULL)
		entry->next->previous = entry;
	__jit_debug_descriptor.first = entry;
	announce(REGISTER, entry);
	return entry;
}

void gocl_gdb_unregister(struct jit_code_entry *entry) {
	*(entry->previous != NULL ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
	if (entry->next != NULL)
		entry->next->previous = entry->previous;
	announce(UNREGISTER, entry);
}
