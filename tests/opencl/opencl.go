// Package opencl is a thin binding to the system's ICD loader, for tests and
// benchmarks that must reach an implementation as applications do. It knows
// nothing of gocl. Each method is one call of the API unless it says otherwise.
package opencl

/*
#cgo CFLAGS: -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS
#cgo LDFLAGS: -lOpenCL
#include <CL/cl.h>
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Error is a call that failed, with the specification's error code.
type Error struct {
	Call string
	Code int
}

func (e *Error) Error() string { return fmt.Sprintf("%s gave error %d", e.Call, e.Code) }

func check(call string, code C.cl_int) error {
	if code == C.CL_SUCCESS {
		return nil
	}
	return &Error{call, int(code)}
}

// Bytes returns the memory of a slice of plain data.
func Bytes[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// View is the inverse of Bytes.
func View[T any](b []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(element)))
}

// address is null for no bytes.
func address(b []byte) unsafe.Pointer {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Pointer(&b[0])
}

// query is one of the clGet...Info functions, bound to an object and a parameter.
type query func(size C.size_t, value unsafe.Pointer, sizeOut *C.size_t) C.cl_int

func (q query) bytes(call string) ([]byte, error) {
	var size C.size_t
	if err := check(call, q(0, nil, &size)); err != nil {
		return nil, err
	}
	value := make([]byte, size)
	return value, check(call, q(size, address(value), nil))
}

// text is empty if the query fails.
func (q query) text() string {
	value, _ := q.bytes("")
	return strings.TrimRight(string(value), "\x00")
}

// number reads an unsigned integer of any size, and is zero if the query fails.
func (q query) number() uint64 {
	var value uint64
	q(8, unsafe.Pointer(&value), nil)
	return value
}
