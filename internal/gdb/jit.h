#pragma once
#include <stdint.h>

// The debugger knows this layout.
struct jit_code_entry {
	struct jit_code_entry *next, *previous;
	void *file;
	uint64_t size;
};

// gocl_gdb_register returns a new entry from malloc, or null. Calls of these two must not overlap.
struct jit_code_entry *gocl_gdb_register(void *file, uint64_t size);
void gocl_gdb_unregister(struct jit_code_entry *);
