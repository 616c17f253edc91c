// Package stream drives a GPU through a vendor's library that is shaped like
// the CUDA driver API, as HIP is. It holds all that those drivers share: queues,
// events and their clock, the memory pool, staged transfers and graphs. A driver
// finds the devices, names the functions, and supplies a Vendor for the rest.
package stream

import (
	"errors"
	"fmt"

	"gocl/hw"
	"gocl/internal/dynlib"
	"gocl/target"
)

// Function is an entry point of a vendor's library.
type Function = dynlib.Function

// API holds the functions whose arguments are the same for every vendor. Each
// comment names CUDA's.
type API struct {
	// StatusName returns the vendor's name for a failure.
	StatusName func(Status) string

	GetCurrent, SetCurrent Function // cuCtxGetCurrent, cuCtxSetCurrent

	DeviceAlloc, DeviceFree Function // cuMemAlloc, cuMemFree
	HostAlloc, HostFree     Function // cuMemHostAlloc, cuMemFreeHost
	ManagedAlloc, MemInfo   Function // cuMemAllocManaged, cuMemGetInfo
	Set8, Set16, Set32      Function // cuMemsetD8Async and its like

	StreamCreate, StreamDestroy, StreamWaitEvent Function
	EventCreate, EventRecord, EventQuery         Function
	EventElapsedTime, EventDestroy               Function

	ModuleGetFunction, ModuleUnload, LaunchKernel Function

	BeginCapture, EndCapture                    Function // cuStreamBeginCapture, cuStreamEndCapture
	GraphDestroy, GraphLaunch, GraphExecDestroy Function

	// The rest are optional.

	StreamCreateWithPriority Function
	GraphInstantiate         Function // cuGraphInstantiateWithFlags
	LaunchEarly              Function // cuLaunchKernelEx
	Prefetch                 Function // cuMemPrefetchAsync
	WriteValue, StreamQuery  Function // cuStreamWriteValue32, which needs cuStreamQuery
}

// The flags on which the vendors agree.
const (
	streamNonBlocking  = 1 // does not wait for the host program's default stream
	eventDisableTiming = 2
	hostAllocPortable  = 1
	hostAllocMapped    = 2
	memAttachGlobal    = 1
	hostNumber         = 1<<32 - 1 // names the host to API.Prefetch
	captureRelaxed     = 2         // forbids no other thread anything, and may end on any thread
)

// Vendor is what differs between the libraries, for one device.
type Vendor interface {
	// Open returns the argument for API.SetCurrent. After a success, Close comes before another Open.
	Open() (uintptr, error)
	Close() error
	// IsExclusive reports whether the device is now set to refuse a second process, or any.
	IsExclusive() bool
	Quirks() Quirks
	// Number names the device to API.Prefetch.
	Number() uintptr
	// Accepts is hw.Device.Accepts.
	Accepts(family string) bool
	// LoadModule returns a module that holds the image's entry.
	LoadModule(*Context, *target.Image) (uintptr, error)
	// PrepareKernel readies a function for its launches, and returns the dynamic
	// local memory that it needs besides that of its arguments.
	PrepareKernel(c *Context, function uintptr, image *target.Image) (uint32, error)
	// PrepareShared readies new managed memory for kernels.
	PrepareShared(c *Context, base uintptr, size uint64) error
	// Copy puts a copy between any kinds of memory on a stream.
	Copy(c *Context, stream uintptr, r Rows) error
}

// Quirks are what a library does that its functions' signatures do not show.
type Quirks struct {
	// InlineBytes is the largest pageable source that it sends within the command, without waiting for the stream.
	InlineBytes uint64
	// HostFlags and EventFlags are added to those of every API.HostAlloc and API.EventCreate.
	HostFlags, EventFlags uintptr
	// Batches says that work may stay in the host until API.StreamQuery asks about it.
	Batches bool
}

// Status is what a vendor's function returns.
type Status int32

// The statuses that mean something here. The vendors number them alike, but ROCm reports
// no fault of a kernel: it ends the process.
const (
	statusOutOfMemory      Status = 2
	statusInvalidImage     Status = 200
	statusNoBinary         Status = 209
	statusUncorrectableECC Status = 214
	statusInvalidCode      Status = 218
	statusNotReady         Status = 600
	statusIllegalAddress   Status = 700
	statusOutOfResources   Status = 701
	statusTimeout          Status = 702
	statusContextDestroyed Status = 709
	statusHardwareStack    Status = 714
	statusLaunchFailed     Status = 719
)

func (s Status) kind() error {
	switch {
	case s == statusOutOfMemory:
		return hw.ErrOutOfMemory
	case s == statusOutOfResources:
		return hw.ErrOutOfResources
	case s == statusInvalidImage, s == statusNoBinary, s == statusInvalidCode:
		return hw.ErrInvalidImage
	case s == statusIllegalAddress, s >= statusHardwareStack && s <= statusLaunchFailed:
		return hw.ErrFault
	case s == statusUncorrectableECC, s == statusTimeout, s == statusContextDestroyed:
		return hw.ErrDeviceLost
	}
	return nil
}

func (api *API) check(f *Function, s Status) error {
	if s == 0 {
		return nil
	}
	message := fmt.Sprintf("%s: %s", f.Name, api.StatusName(s))
	if kind := s.kind(); kind != nil {
		return fmt.Errorf("%w: %s", kind, message)
	}
	return errors.New(message)
}
