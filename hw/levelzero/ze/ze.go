// Package ze declares the part of Level Zero's C interface that gocl uses. Names
// follow the header's, from which a test checks every value and layout:
// DeviceProperties is ze_device_properties_t, and ResultNotReady is ZE_RESULT_NOT_READY.
package ze

import "unsafe"

// The results that gocl tells apart or names.
const (
	ResultSuccess                        = 0
	ResultNotReady                       = 1
	ResultErrorDeviceLost                = 0x70000001
	ResultErrorOutOfHostMemory           = 0x70000002
	ResultErrorOutOfDeviceMemory         = 0x70000003
	ResultErrorModuleBuildFailure        = 0x70000004
	ResultErrorModuleLinkFailure         = 0x70000005
	ResultErrorDeviceRequiresReset       = 0x70000006
	ResultErrorInsufficientPermissions   = 0x70010000
	ResultErrorDependencyUnavailable     = 0x70020000
	ResultErrorUninitialized             = 0x78000001
	ResultErrorUnsupportedVersion        = 0x78000002
	ResultErrorUnsupportedFeature        = 0x78000003
	ResultErrorInvalidArgument           = 0x78000004
	ResultErrorInvalidNullHandle         = 0x78000005
	ResultErrorUnsupportedSize           = 0x78000009
	ResultErrorUnsupportedImageFormat    = 0x7800000e
	ResultErrorInvalidNativeBinary       = 0x7800000f
	ResultErrorInvalidKernelName         = 0x78000011
	ResultErrorInvalidGroupSizeDimension = 0x78000013
	ResultErrorInvalidKernelArgumentSize = 0x78000016
	ResultErrorInvalidModuleUnlinked     = 0x78000018
	ResultErrorUnknown                   = 0x7ffffffe
)

// The values of Stype.
const (
	StructureTypeDeviceComputeProperties        = 0x4
	StructureTypeDeviceModuleProperties         = 0x5
	StructureTypeCommandQueueGroupProperties    = 0x6
	StructureTypeDeviceMemoryProperties         = 0x7
	StructureTypeDeviceMemoryAccessProperties   = 0x8
	StructureTypeDeviceCacheProperties          = 0x9
	StructureTypeDeviceImageProperties          = 0xa
	StructureTypeContextDesc                    = 0xd
	StructureTypeCommandQueueDesc               = 0xe
	StructureTypeEventPoolDesc                  = 0x10
	StructureTypeEventDesc                      = 0x11
	StructureTypeImageDesc                      = 0x13
	StructureTypeDeviceMemAllocDesc             = 0x15
	StructureTypeHostMemAllocDesc               = 0x16
	StructureTypeModuleDesc                     = 0x1b
	StructureTypeKernelDesc                     = 0x1d
	StructureTypeSamplerDesc                    = 0x1f
	StructureTypePCIExtProperties               = 0x10008
	StructureTypeRelaxedAllocationLimitsExpDesc = 0x20001
	StructureTypeDeviceProperties_1_2           = 0x20006
)

// Flags and enumerators.
const (
	DeviceTypeGPU                         = 1
	APIVersion_1_3                        = 1<<16 | 3
	DevicePropertyFlagIntegrated          = 1
	DevicePropertyFlagECC                 = 4
	DeviceModuleFlagFP64                  = 2
	MemoryAccessCapFlagRW                 = 1
	MemoryAccessCapFlagConcurrent         = 4
	CommandQueueGroupPropertyFlagCompute  = 1
	CommandQueueGroupPropertyFlagCopy     = 2
	CommandQueueModeAsynchronous          = 2
	EventPoolFlagHostVisible              = 1
	EventScopeFlagHost                    = 4
	RelaxedAllocationLimitsExpFlagMaxSize = 1
	ModuleFormatILSpirv                   = 0
	ModuleFormatNative                    = 1
	KernelIndirectAccessFlagHost          = 1
	KernelIndirectAccessFlagDevice        = 2
	KernelIndirectAccessFlagShared        = 4
)

// DeviceProperties describes a device.
type DeviceProperties struct {
	Stype                                        uint32
	PNext                                        unsafe.Pointer
	Type, VendorID, DeviceID, Flags              uint32
	SubdeviceID, CoreClockRate                   uint32
	MaxMemAllocSize                              uint64
	MaxHardwareContexts, MaxCommandQueuePriority uint32
	NumThreadsPerEU, PhysicalEUSimdWidth         uint32
	NumEUsPerSubslice, NumSubslicesPerSlice      uint32
	NumSlices                                    uint32
	TimerResolution                              uint64
	TimestampValidBits, KernelTimestampValidBits uint32
	UUID                                         [16]byte
	Name                                         [256]byte
}

// DeviceComputeProperties gives the limits of launches.
type DeviceComputeProperties struct {
	Stype                                          uint32
	PNext                                          unsafe.Pointer
	MaxTotalGroupSize                              uint32
	MaxGroupSizeX, MaxGroupSizeY, MaxGroupSizeZ    uint32
	MaxGroupCountX, MaxGroupCountY, MaxGroupCountZ uint32
	MaxSharedLocalMemory, NumSubGroupSizes         uint32
	SubGroupSizes                                  [8]uint32
}

// DeviceModuleProperties says what code may use.
type DeviceModuleProperties struct {
	Stype                              uint32
	PNext                              unsafe.Pointer
	SpirvVersionSupported, Flags       uint32
	Fp16flags, Fp32flags, Fp64flags    uint32
	MaxArgumentsSize, PrintfBufferSize uint32
	NativeKernelSupported              [16]byte
}

// DeviceMemoryProperties describes one of a device's memories.
type DeviceMemoryProperties struct {
	Stype                            uint32
	PNext                            unsafe.Pointer
	Flags, MaxClockRate, MaxBusWidth uint32
	TotalSize                        uint64
	Name                             [256]byte
}

// DeviceMemoryAccessProperties says what a device may do with each kind of allocation.
type DeviceMemoryAccessProperties struct {
	Stype                                          uint32
	PNext                                          unsafe.Pointer
	HostAllocCapabilities, DeviceAllocCapabilities uint32
	SharedSingleDeviceAllocCapabilities            uint32
	SharedCrossDeviceAllocCapabilities             uint32
	SharedSystemAllocCapabilities                  uint32
}

// DeviceCacheProperties describes one cache.
type DeviceCacheProperties struct {
	Stype     uint32
	PNext     unsafe.Pointer
	Flags     uint32
	CacheSize uint64
}

// CommandQueueGroupProperties describes one kind of engine.
type CommandQueueGroupProperties struct {
	Stype                    uint32
	PNext                    unsafe.Pointer
	Flags                    uint32
	MaxMemoryFillPatternSize uint64
	NumQueues                uint32
}

// PCIExtProperties locates a device.
type PCIExtProperties struct {
	Stype    uint32
	PNext    unsafe.Pointer
	Address  [4]uint32
	MaxSpeed [2]uint64
}

// ContextDesc describes a new context.
type ContextDesc struct {
	Stype uint32
	PNext unsafe.Pointer
	Flags uint32
}

// CommandQueueDesc describes a new immediate command list.
type CommandQueueDesc struct {
	Stype                                 uint32
	PNext                                 unsafe.Pointer
	Ordinal, Index, Flags, Mode, Priority uint32
}

// EventPoolDesc describes a new pool.
type EventPoolDesc struct {
	Stype        uint32
	PNext        unsafe.Pointer
	Flags, Count uint32
}

// EventDesc describes a new event.
type EventDesc struct {
	Stype               uint32
	PNext               unsafe.Pointer
	Index, Signal, Wait uint32
}

// DeviceMemAllocDesc describes the device's side of an allocation.
type DeviceMemAllocDesc struct {
	Stype          uint32
	PNext          unsafe.Pointer
	Flags, Ordinal uint32
}

// HostMemAllocDesc describes the host's side of an allocation.
type HostMemAllocDesc struct {
	Stype uint32
	PNext unsafe.Pointer
	Flags uint32
}

// RelaxedAllocationLimitsExpDesc allows an allocation above MaxMemAllocSize.
type RelaxedAllocationLimitsExpDesc struct {
	Stype uint32
	PNext unsafe.Pointer
	Flags uint32
}

// ModuleDesc describes a new module.
type ModuleDesc struct {
	Stype                     uint32
	PNext                     unsafe.Pointer
	Format                    uint32
	InputSize                 uint64
	PInputModule, PBuildFlags *byte
	PConstants                unsafe.Pointer
}

// KernelDesc describes a new kernel.
type KernelDesc struct {
	Stype       uint32
	PNext       unsafe.Pointer
	Flags       uint32
	PKernelName *byte
}

// GroupCount is the size of a launch.
type GroupCount struct{ GroupCountX, GroupCountY, GroupCountZ uint32 }

// CopyRegion is one side of a rectangular copy.
type CopyRegion struct{ OriginX, OriginY, OriginZ, Width, Height, Depth uint32 }
