package opencl

/*
#include <stdlib.h>
#include <CL/cl.h>

// Go may not pass a pointer to a pointer to its own memory, so these take the address in C.
static cl_program fromSource(cl_context context, const char *text, size_t size, cl_int *code) {
	return clCreateProgramWithSource(context, 1, &text, &size, code);
}
static cl_program fromBinary(cl_context context, cl_device_id device, const unsigned char *data, size_t size, cl_int *code) {
	return clCreateProgramWithBinary(context, 1, &device, &size, &data, NULL, code);
}
static cl_int getBinary(cl_program program, void *data) {
	return clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, &data, NULL);
}
*/
import "C"

import (
	"encoding/binary"
	"fmt"
	"unsafe"
)

// Program is a cl_program.
type Program struct {
	id     C.cl_program
	device Device
}

// Kernel is a cl_kernel.
type Kernel struct{ id C.cl_kernel }

// Local is a kernel argument that asks for so many bytes of local memory.
type Local int

// ProgramFromSource creates a program from OpenCL C.
func (c Context) ProgramFromSource(source string) (Program, error) {
	var code C.cl_int
	text := C.CString(source)
	defer C.free(unsafe.Pointer(text))
	id := C.fromSource(c.id, text, C.size_t(len(source)), &code)
	return Program{id, c.Device}, check("clCreateProgramWithSource", code)
}

// ProgramFromBinary creates a program from what Binary returned.
func (c Context) ProgramFromBinary(data []byte) (Program, error) {
	var code C.cl_int
	id := C.fromBinary(c.id, c.Device.id, (*C.uchar)(address(data)), C.size_t(len(data)), &code)
	return Program{id, c.Device}, check("clCreateProgramWithBinary", code)
}

// ProgramFromIL creates a program from SPIR-V.
func (c Context) ProgramFromIL(module []byte) (Program, error) {
	var code C.cl_int
	id := C.clCreateProgramWithIL(c.id, address(module), C.size_t(len(module)), &code)
	return Program{id, c.Device}, check("clCreateProgramWithIL", code)
}

// Build builds the program. Its error carries the log.
func (p Program) Build(options string) error {
	text := C.CString(options)
	defer C.free(unsafe.Pointer(text))
	if err := check("clBuildProgram", C.clBuildProgram(p.id, 0, nil, text, nil, nil)); err != nil {
		return fmt.Errorf("%w:\n%s", err, p.Log())
	}
	return nil
}

// Log returns CL_PROGRAM_BUILD_LOG.
func (p Program) Log() string {
	return query(func(size C.size_t, value unsafe.Pointer, sizeOut *C.size_t) C.cl_int {
		return C.clGetProgramBuildInfo(p.id, p.device.id, C.CL_PROGRAM_BUILD_LOG, size, value, sizeOut)
	}).text()
}

// Binary returns the program's binary for its one device.
func (p Program) Binary() ([]byte, error) {
	var size C.size_t
	code := C.clGetProgramInfo(p.id, C.CL_PROGRAM_BINARY_SIZES, C.sizeof_size_t, unsafe.Pointer(&size), nil)
	if err := check("clGetProgramInfo", code); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, check("clGetProgramInfo", C.getBinary(p.id, address(data)))
}

// Release drops the reference to the program.
func (p Program) Release() { C.clReleaseProgram(p.id) }

// NewKernel creates the named kernel.
func (p Program) NewKernel(name string) (Kernel, error) {
	var code C.cl_int
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	id := C.clCreateKernel(p.id, text, &code)
	return Kernel{id}, check("clCreateKernel", code)
}

// SetArg sets one argument from a Memory, a Local, or a value of fixed size
// such as an int32, a [4]float32 or a []byte.
func (k Kernel) SetArg(index int, argument any) error {
	var size int
	var value unsafe.Pointer
	switch argument := argument.(type) {
	case Memory:
		size, value = C.sizeof_cl_mem, unsafe.Pointer(&argument.id)
	case Local:
		size = int(argument)
	default:
		data, err := binary.Append(nil, binary.NativeEndian, argument)
		if err != nil {
			return fmt.Errorf("argument %d: %w", index, err)
		}
		size, value = len(data), address(data)
	}
	return check("clSetKernelArg", C.clSetKernelArg(k.id, C.cl_uint(index), C.size_t(size), value))
}

// SetArgs sets the arguments from the first on.
func (k Kernel) SetArgs(arguments ...any) error {
	for i, argument := range arguments {
		if err := k.SetArg(i, argument); err != nil {
			return fmt.Errorf("argument %d: %w", i, err)
		}
	}
	return nil
}

// Release drops the reference to the kernel.
func (k Kernel) Release() { C.clReleaseKernel(k.id) }
