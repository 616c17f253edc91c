// Package dynlib loads vendors' libraries at run time, so that gocl links none.
package dynlib

import (
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// Function is an entry point of a vendor's library.
type Function struct {
	Name    string
	Address uintptr
}

// File returns the path of the library that holds the function, or "" if it is absent.
func (f Function) File() string {
	var info struct { // a Dl_info
		file *byte
		_    [3]uintptr
	}
	dladdr := (&Library{handle: purego.RTLD_DEFAULT}).Optional("dladdr")
	if found, _, _ := purego.SyscallN(dladdr.Address, f.Address, uintptr(unsafe.Pointer(&info))); int32(found) == 0 {
		return ""
	}
	return unix.BytePtrToString(info.file)
}

// Library is a loaded vendor's library. It is never unloaded.
type Library struct {
	handle uintptr
	// Err is the first failure to Require a function.
	Err error
}

// Open loads the first of the files that the system's loader finds.
func Open(files ...string) (*Library, error) {
	var first error
	for _, file := range files {
		handle, err := purego.Dlopen(file, purego.RTLD_NOW|purego.RTLD_LOCAL)
		if err == nil {
			return &Library{handle: handle}, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// Optional finds a function, whose Address is zero if the library lacks it.
func (l *Library) Optional(name string) Function {
	address, _ := purego.Dlsym(l.handle, name) // the only failure is absence
	return Function{name, address}
}

// Require finds a function, or sets Err.
func (l *Library) Require(name string) Function {
	f := l.Optional(name)
	if f.Address == 0 && l.Err == nil {
		l.Err = fmt.Errorf("the library lacks %s", name)
	}
	return f
}
