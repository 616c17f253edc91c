// Package gdb describes generated code to a debugger, through gdb's JIT interface:
// an ELF file in memory, with symbols and DWARF, on a list that the debugger watches.
package gdb

// #include <stdlib.h>
// #include "jit.h"
import "C"

import (
	"sync"
	"unsafe"

	"gocl/target"
)

// Entry is code that a debugger knows of.
type Entry struct{ entry *C.struct_jit_code_entry }

var listMu sync.Mutex

// Register announces code that lies at an address.
func Register(m *target.CodeMap, address uintptr, size int) Entry {
	file := objectFile(m, uint64(address), uint64(size))
	listMu.Lock()
	defer listMu.Unlock()
	return Entry{C.gocl_gdb_register(C.CBytes(file), C.uint64_t(len(file)))}
}

// Remove withdraws the announcement, if there is one.
func (e Entry) Remove() {
	if e.entry == nil {
		return
	}
	listMu.Lock()
	defer listMu.Unlock()
	C.gocl_gdb_unregister(e.entry)
	C.free(e.entry.file)
	C.free(unsafe.Pointer(e.entry))
}
