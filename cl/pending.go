// Package cl is OpenCL's objects and rules in plain Go.
//
// This file declares the API ahead of its implementation, which replaces it.
//
// Conventions for a binding:
//   - A nil object as an argument (not as a receiver) gives the right code, so
//     a bad handle may be passed on as nil, also inside slices.
//   - Properties are the C list, with or without its final 0; nil is NULL.
//   - Info returns one of: string, bool (cl_bool), uint32, int32, uint64 (also
//     size_t and bitfields), unsafe.Pointer, []byte, []uint32, []uint64,
//     []NameVersion, []string (an array of const char*, static), Format,
//     [][]byte (ProgramBinaries), []*Device, []*Queue, or a possibly nil
//     *Platform, *Device, *Context, *Queue, *Mem or *Program.
package cl

import (
	"time"
	"unsafe"

	"gocl/hw"
)

type (
	Platform      struct{ Object }
	Device        struct{ Object }
	Context       struct{ Object }
	Queue         struct{ Object }
	Mem           struct{ Object }
	Sampler       struct{ Object }
	Program       struct{ Object }
	Kernel        struct{ Object }
	Event         struct{ Object }
	CommandBuffer struct{ Object }

	Properties  []uint64
	NameVersion struct {
		Name    string
		Version uint32
	}
	// Sync orders a command. Event, if not nil, receives the command's event.
	Sync struct {
		Wait  []*Event
		Event **Event
		Block bool
	}
	// Rect is one side of a rectangular copy.
	Rect struct {
		Origin               [3]uint64
		RowPitch, SlicePitch uint64
	}
	Format    struct{ Order, Type uint32 }
	ImageDesc struct {
		Type                                                  uint32
		Width, Height, Depth, ArraySize, RowPitch, SlicePitch uint64
		MipLevels, Samples                                    uint32
		Parent                                                *Mem
	}
	// Mapping is a mapped part of an image.
	Mapping struct {
		Data
		RowPitch, SlicePitch uint64
	}
	// NDRange has len(Global) dimensions; a nil Offset or Local is NULL. For a
	// NULL global_work_size pass zeros. For work_dim above 3 pass any 4 values.
	NDRange struct{ Offset, Global, Local []uint64 }
	// Header is a program that CompileProgram includes by name.
	Header struct {
		Name    string
		Program *Program
	}
	SyncPoint uint32
	// LocalMemory is the value of a local argument: its size.
	LocalMemory uint64
)

// AtExit prints what GOCL_STATS asks for.
func AtExit() {}

func Default() *Platform                                       { panic(0) }
func NewPlatform(devices ...hw.Device) *Platform               { panic(0) }
func (*Platform) Info(param uint32) (any, error)               { panic(0) }
func (*Platform) Devices(deviceType uint64) ([]*Device, error) { panic(0) }

// NewContext compares a ContextPlatform property with the platform's Handle.
func (*Platform) NewContext(devices []*Device, properties Properties, notify func(message string)) (*Context, error) {
	panic(0)
}
func (*Platform) NewContextFromType(deviceType uint64, properties Properties, notify func(message string)) (*Context, error) {
	panic(0)
}

func (*Device) Info(param uint32) (any, error) { panic(0) }

// Partition takes the whole C list: {EQUALLY, n, 0} or {BY_COUNTS, a, b, ..., 0, 0}. To count, release the result.
func (*Device) Partition(properties Properties) ([]*Device, error) { panic(0) }
func (*Device) Timers() (device, host time.Duration, err error)    { panic(0) }
func (*Device) HostTimer() time.Duration                           { panic(0) }

func (*Context) Info(param uint32) (any, error)                                 { panic(0) }
func (*Context) AddDestructor(f func()) error                                   { panic(0) }
func (*Context) NewQueue(device *Device, properties Properties) (*Queue, error) { panic(0) }
func (*Context) NewQueueWithFlags(device *Device, flags uint64) (*Queue, error) { panic(0) }
func (*Context) NewUserEvent() (*Event, error)                                  { panic(0) }
func (*Context) NewBuffer(flags, size uint64, host Data, properties Properties) (*Mem, error) {
	panic(0)
}

// NewImage also serves clCreateImage2D and 3D, for which InvalidImageDescriptor becomes InvalidImageSize.
func (*Context) NewImage(flags uint64, format *Format, desc *ImageDesc, host Data, properties Properties) (*Mem, error) {
	panic(0)
}
func (*Context) ImageFormats(flags uint64, imageType uint32) ([]Format, error)           { panic(0) }
func (*Context) NewSampler(normalized bool, addressing, filter uint32) (*Sampler, error) { panic(0) }
func (*Context) NewSamplerWithProperties(properties Properties) (*Sampler, error)        { panic(0) }
func (*Context) NewProgram(source string) (*Program, error)                              { panic(0) }
func (*Context) NewProgramWithIL(il []byte) (*Program, error)                            { panic(0) }

// NewProgramWithBinaries returns each binary's status, or nil if it looked at none. It copies what it keeps.
func (*Context) NewProgramWithBinaries(devices []*Device, binaries [][]byte) (*Program, []Code, error) {
	panic(0)
}
func (*Context) NewProgramWithBuiltInKernels(devices []*Device, names string) (*Program, error) {
	panic(0)
}

// Link returns a program with LinkProgramFailure too. Like Build and Compile it
// is synchronous: call pfn_notify after Success or a *ProgramFailure code.
func (*Context) Link(devices []*Device, options string, inputs []*Program) (*Program, error) {
	panic(0)
}
func (*Context) AllocSVM(flags, size uint64, alignment uint32) (Data, error) { panic(0) }
func (*Context) FreeSVM(p unsafe.Pointer) error                              { panic(0) }

// AllocUSM takes MemTypeHostIntel, MemTypeDeviceIntel or MemTypeSharedIntel. A nil device is NULL.
func (*Context) AllocUSM(kind uint32, device *Device, properties Properties, size uint64, alignment uint32) (Data, error) {
	panic(0)
}
func (*Context) FreeUSM(p unsafe.Pointer, block bool) error          { panic(0) }
func (*Context) USMInfo(p unsafe.Pointer, param uint32) (any, error) { panic(0) }

func (*Mem) Info(param uint32) (any, error)                        { panic(0) }
func (*Mem) ImageInfo(param uint32) (any, error)                   { panic(0) }
func (*Mem) AddDestructor(f func()) error                          { panic(0) }
func (*Mem) NewSubBuffer(flags, offset, size uint64) (*Mem, error) { panic(0) }
func (*Sampler) Info(param uint32) (any, error)                    { panic(0) }

func (*Program) Info(param uint32) (any, error)                                    { panic(0) }
func (*Program) BuildInfo(device *Device, param uint32) (any, error)               { panic(0) }
func (*Program) Build(devices []*Device, options string) error                     { panic(0) }
func (*Program) Compile(devices []*Device, options string, headers []Header) error { panic(0) }
func (*Program) SetSpecializationConstant(id uint32, value Data) error             { panic(0) }
func (*Program) NewKernel(name string) (*Kernel, error)                            { panic(0) }

// NewKernels makes all the kernels. To count, release the result.
func (*Program) NewKernels() ([]*Kernel, error) { panic(0) }

// Variable is clGetDeviceGlobalVariablePointerINTEL.
func (*Program) Variable(device *Device, name string) (Data, error) { panic(0) }

func (*Kernel) Info(param uint32) (any, error)               { panic(0) }
func (*Kernel) ArgInfo(index int, param uint32) (any, error) { panic(0) }

// GroupInfo and SubGroupInfo take nil for a NULL device. outputSize is param_value_size.
func (*Kernel) GroupInfo(device *Device, param uint32) (any, error) { panic(0) }
func (*Kernel) SubGroupInfo(device *Device, param uint32, input Data, outputSize uint64) (any, error) {
	panic(0)
}
func (*Kernel) Clone() (*Kernel, error) { panic(0) }

// SetArgs takes *Mem, *Sampler, LocalMemory, Data (shared memory), nil, or plain values.
func (*Kernel) SetArgs(values ...any) error { panic(0) }

// SetRawArg is clSetKernelArg. lookup returns the *Mem or *Sampler of a handle, or nil.
func (*Kernel) SetRawArg(index int, value Data, lookup func(handle uintptr) any) error { panic(0) }

// SetPointerArg is clSetKernelArgSVMPointer and clSetKernelArgMemPointerINTEL.
func (*Kernel) SetPointerArg(index int, p unsafe.Pointer) error { panic(0) }
func (*Kernel) SetExecInfo(param uint32, value Data) error      { panic(0) }

func Wait(events ...*Event) error                                   { panic(0) }
func (*Event) Info(param uint32) (any, error)                       { panic(0) }
func (*Event) ProfilingInfo(param uint32) (any, error)              { panic(0) }
func (*Event) SetStatus(status int32) error                         { panic(0) }
func (*Event) AddCallback(status int32, f func(status int32)) error { panic(0) }

func (*Queue) Info(param uint32) (any, error)                                      { panic(0) }
func (*Queue) SetProperty(flags uint64, enable bool) (uint64, error)               { panic(0) }
func (*Queue) Flush() error                                                        { panic(0) }
func (*Queue) Finish() error                                                       { panic(0) }
func (*Queue) Marker(s Sync) error                                                 { panic(0) }
func (*Queue) Barrier(s Sync) error                                                { panic(0) }
func (*Queue) Read(buffer *Mem, offset uint64, dst Data, s Sync) error             { panic(0) }
func (*Queue) Write(buffer *Mem, offset uint64, src Data, s Sync) error            { panic(0) }
func (*Queue) Copy(src, dst *Mem, srcOffset, dstOffset, size uint64, s Sync) error { panic(0) }
func (*Queue) Fill(buffer *Mem, pattern Data, offset, size uint64, s Sync) error   { panic(0) }
func (*Queue) ReadRect(buffer *Mem, inBuffer, inHost Rect, region [3]uint64, dst Data, s Sync) error {
	panic(0)
}
func (*Queue) WriteRect(buffer *Mem, inBuffer, inHost Rect, region [3]uint64, src Data, s Sync) error {
	panic(0)
}
func (*Queue) CopyRect(src, dst *Mem, from, to Rect, region [3]uint64, s Sync) error { panic(0) }
func (*Queue) Map(buffer *Mem, flags, offset, size uint64, s Sync) (Data, error)     { panic(0) }
func (*Queue) Unmap(mem *Mem, p unsafe.Pointer, s Sync) error                        { panic(0) }
func (*Queue) Migrate(mems []*Mem, flags uint64, s Sync) error                       { panic(0) }
func (*Queue) ReadImage(image *Mem, origin, region [3]uint64, rowPitch, slicePitch uint64, dst Data, s Sync) error {
	panic(0)
}
func (*Queue) WriteImage(image *Mem, origin, region [3]uint64, rowPitch, slicePitch uint64, src Data, s Sync) error {
	panic(0)
}
func (*Queue) CopyImage(src, dst *Mem, from, to, region [3]uint64, s Sync) error { panic(0) }
func (*Queue) CopyImageToBuffer(src, dst *Mem, origin, region [3]uint64, offset uint64, s Sync) error {
	panic(0)
}
func (*Queue) CopyBufferToImage(src, dst *Mem, offset uint64, origin, region [3]uint64, s Sync) error {
	panic(0)
}
func (*Queue) FillImage(image *Mem, color Data, origin, region [3]uint64, s Sync) error { panic(0) }

// MapImage leaves the check for null pitch pointers to the binding: see Mem.Info(MemType).
func (*Queue) MapImage(image *Mem, flags uint64, origin, region [3]uint64, s Sync) (Mapping, error) {
	panic(0)
}
func (*Queue) Launch(kernel *Kernel, r NDRange, s Sync) error               { panic(0) }
func (*Queue) Task(kernel *Kernel, s Sync) error                            { panic(0) }
func (*Queue) SuggestLocalSize(kernel *Kernel, r NDRange) ([]uint64, error) { panic(0) }

// Native runs f on the host with the addresses of mems. f is never called if the command fails.
func (*Queue) Native(f func(addresses []unsafe.Pointer), mems []*Mem, s Sync) error { panic(0) }

// FreeSVM calls free in place of Context.FreeSVM if it is not nil.
func (*Queue) FreeSVM(pointers []unsafe.Pointer, free func(), s Sync) error { panic(0) }
func (*Queue) CopySVM(dst, src unsafe.Pointer, size uint64, s Sync) error   { panic(0) }
func (*Queue) FillSVM(dst, pattern Data, s Sync) error                      { panic(0) }
func (*Queue) MapSVM(region Data, flags uint64, s Sync) error               { panic(0) }
func (*Queue) UnmapSVM(p unsafe.Pointer, s Sync) error                      { panic(0) }
func (*Queue) MigrateSVM(regions []Data, flags uint64, s Sync) error        { panic(0) }
func (*Queue) CopyUSM(dst, src unsafe.Pointer, size uint64, s Sync) error   { panic(0) }

// FillUSM also serves clEnqueueMemsetINTEL.
func (*Queue) FillUSM(dst, pattern Data, s Sync) error            { panic(0) }
func (*Queue) MigrateUSM(region Data, flags uint64, s Sync) error { panic(0) }
func (*Queue) AdviseUSM(region Data, advice uint32, s Sync) error { panic(0) }
func (*Queue) ReadVariable(program *Program, name string, offset uint64, dst Data, s Sync) error {
	panic(0)
}
func (*Queue) WriteVariable(program *Program, name string, offset uint64, src Data, s Sync) error {
	panic(0)
}

// NewCommandBuffer: in the clCommand calls the binding refuses a non-null queue
// (InvalidCommandQueue), and a property or a mutable_handle (InvalidValue).
func (*Queue) NewCommandBuffer(properties Properties) (*CommandBuffer, error) { panic(0) }
func (*CommandBuffer) Info(param uint32) (any, error)                         { panic(0) }
func (*CommandBuffer) Finalize() error                                        { panic(0) }

// Enqueue takes no queues for the buffer's own.
func (*CommandBuffer) Enqueue(queues []*Queue, s Sync) error       { panic(0) }
func (*CommandBuffer) Barrier(wait []SyncPoint) (SyncPoint, error) { panic(0) }
func (*CommandBuffer) Copy(src, dst *Mem, srcOffset, dstOffset, size uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) CopyRect(src, dst *Mem, from, to Rect, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) Fill(buffer *Mem, pattern Data, offset, size uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) CopyImage(src, dst *Mem, from, to, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) CopyImageToBuffer(src, dst *Mem, origin, region [3]uint64, offset uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) CopyBufferToImage(src, dst *Mem, offset uint64, origin, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) FillImage(image *Mem, color Data, origin, region [3]uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) CopySVM(dst, src unsafe.Pointer, size uint64, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
func (*CommandBuffer) FillSVM(dst, pattern Data, wait []SyncPoint) (SyncPoint, error) { panic(0) }
func (*CommandBuffer) Launch(kernel *Kernel, r NDRange, wait []SyncPoint) (SyncPoint, error) {
	panic(0)
}
