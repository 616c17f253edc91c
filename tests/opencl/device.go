package opencl

// #include <CL/cl.h>
import "C"

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

// Platform is a cl_platform_id.
type Platform struct{ id C.cl_platform_id }

// Device is a cl_device_id.
type Device struct{ id C.cl_device_id }

// OnlyLibraries registers the given implementations in the empty folder dir, and
// returns the environment entries that make a process's loader see only them.
func OnlyLibraries(dir string, libraries ...string) ([]string, error) {
	for i, library := range libraries {
		name := filepath.Join(dir, string(rune('a'+i))+".icd")
		if err := os.WriteFile(name, []byte(library+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	return []string{"OCL_ICD_VENDORS=" + dir + "/", "OCL_ICD_FILENAMES="}, nil
}

// Platforms lists the loader's platforms. Having none is no error.
func Platforms() ([]Platform, error) {
	const platformNotFound = -1001
	var count C.cl_uint
	if code := C.clGetPlatformIDs(0, nil, &count); code == platformNotFound {
		return nil, nil
	} else if code != C.CL_SUCCESS || count == 0 {
		return nil, check("clGetPlatformIDs", code)
	}
	platforms := make([]Platform, count)
	return platforms, check("clGetPlatformIDs", C.clGetPlatformIDs(count, &platforms[0].id, nil))
}

// Info answers a CL_PLATFORM_ query for text, with "" if it fails.
func (p Platform) Info(parameter uint32) string {
	return query(func(size C.size_t, value unsafe.Pointer, sizeOut *C.size_t) C.cl_int {
		return C.clGetPlatformInfo(p.id, C.cl_platform_info(parameter), size, value, sizeOut)
	}).text()
}

// Name returns CL_PLATFORM_NAME.
func (p Platform) Name() string { return p.Info(C.CL_PLATFORM_NAME) }

// Devices lists the platform's devices. Having none is no error.
func (p Platform) Devices() ([]Device, error) {
	var count C.cl_uint
	if code := C.clGetDeviceIDs(p.id, C.CL_DEVICE_TYPE_ALL, 0, nil, &count); code == C.CL_DEVICE_NOT_FOUND {
		return nil, nil
	} else if code != C.CL_SUCCESS || count == 0 {
		return nil, check("clGetDeviceIDs", code)
	}
	devices := make([]Device, count)
	return devices, check("clGetDeviceIDs", C.clGetDeviceIDs(p.id, C.CL_DEVICE_TYPE_ALL, count, &devices[0].id, nil))
}

func (d Device) info(parameter C.cl_device_info) query {
	return func(size C.size_t, value unsafe.Pointer, sizeOut *C.size_t) C.cl_int {
		return C.clGetDeviceInfo(d.id, parameter, size, value, sizeOut)
	}
}

// Name returns CL_DEVICE_NAME.
func (d Device) Name() string { return strings.TrimSpace(d.info(C.CL_DEVICE_NAME).text()) }

// DriverVersion returns CL_DRIVER_VERSION.
func (d Device) DriverVersion() string { return d.info(C.CL_DRIVER_VERSION).text() }

// IsCPU reports whether CL_DEVICE_TYPE includes the CPU.
func (d Device) IsCPU() bool { return d.info(C.CL_DEVICE_TYPE).number()&C.CL_DEVICE_TYPE_CPU != 0 }

// ComputeUnits returns CL_DEVICE_MAX_COMPUTE_UNITS.
func (d Device) ComputeUnits() int { return int(d.info(C.CL_DEVICE_MAX_COMPUTE_UNITS).number()) }

// HasImages returns CL_DEVICE_IMAGE_SUPPORT.
func (d Device) HasImages() bool { return d.info(C.CL_DEVICE_IMAGE_SUPPORT).number() != 0 }

// HasExtension reports whether CL_DEVICE_EXTENSIONS lists name.
func (d Device) HasExtension(name string) bool {
	return slices.Contains(strings.Fields(d.info(C.CL_DEVICE_EXTENSIONS).text()), name)
}

// Context is a cl_context of one device.
type Context struct {
	id     C.cl_context
	Device Device
}

// NewContext creates a context that holds the device alone.
func (d Device) NewContext() (Context, error) {
	var code C.cl_int
	id := C.clCreateContext(nil, 1, &d.id, nil, nil, &code)
	return Context{id, d}, check("clCreateContext", code)
}

// Release drops the reference to the context.
func (c Context) Release() { C.clReleaseContext(c.id) }
