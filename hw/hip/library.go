package hip

import (
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"

	"gocl/hw/stream"
	"gocl/internal/dynlib"
)

// library is HIP's runtime, of which only what ROCm 5, 6 and 7 have alike is used.
type library struct {
	stream.API
	*stream.Context

	init, deviceCount, deviceProperties, deviceUUID stream.Function
	version, advise                                 stream.Function
	loadModule, copyBytes, copyRows                 stream.Function
}

// oldestVersion is ROCm 5.4, as hipRuntimeGetVersion gives it. Earlier ones run a launch
// that they are asked to record, and AMD's 5.2 has an LLVM that cannot read our IR.
const oldestVersion = 5*majorUnit + 4*minorUnit

const majorUnit, minorUnit = 10_000_000, 100_000

func load(files []string) (*library, error) {
	so, err := dynlib.Open(files...)
	if err != nil {
		return nil, fmt.Errorf("ROCm's HIP runtime (libamdhip64) is not installed: %w", err)
	}
	l := &library{
		API:  sharedFunctions(so),
		init: so.Require("hipInit"), deviceCount: so.Require("hipGetDeviceCount"),
		deviceProperties: so.Optional("hipGetDevicePropertiesR0000"), deviceUUID: so.Require("hipDeviceGetUuid"),
		version: so.Require("hipRuntimeGetVersion"), advise: so.Require("hipMemAdvise"),
		loadModule: so.Require("hipModuleLoadData"),
		copyBytes:  so.Require("hipMemcpyAsync"), copyRows: so.Require("hipMemcpy2DAsync"),
	}
	if l.deviceProperties.Address == 0 { // ROCm 6 gave ROCm 5's layout that name
		l.deviceProperties = so.Require("hipGetDeviceProperties")
	}
	errorName := so.Require("hipGetErrorName")
	if so.Err != nil {
		return nil, fmt.Errorf("the HIP runtime is older than ROCm 5.4: %w", so.Err)
	}
	purego.RegisterFunc(&l.StatusName, errorName.Address)
	l.Context = l.Unbound()
	version, err := l.Create(&l.version)
	if err == nil && version < oldestVersion {
		err = fmt.Errorf("the HIP runtime is that of ROCm %d.%d, and 5.4 is the least", version/majorUnit, version%majorUnit/minorUnit)
	}
	return l, err
}

func sharedFunctions(so *dynlib.Library) stream.API {
	return stream.API{
		GetCurrent: so.Require("hipGetDevice"), SetCurrent: so.Require("hipSetDevice"),

		DeviceAlloc: so.Require("hipMalloc"), DeviceFree: so.Require("hipFree"),
		HostAlloc: so.Require("hipHostMalloc"), HostFree: so.Require("hipHostFree"),
		ManagedAlloc: so.Require("hipMallocManaged"), MemInfo: so.Require("hipMemGetInfo"),
		Set8: so.Require("hipMemsetD8Async"), Set16: so.Require("hipMemsetD16Async"), Set32: so.Require("hipMemsetD32Async"),

		StreamCreate: so.Require("hipStreamCreateWithFlags"), StreamDestroy: so.Require("hipStreamDestroy"),
		StreamWaitEvent: so.Require("hipStreamWaitEvent"), StreamCreateWithPriority: so.Optional("hipStreamCreateWithPriority"),
		EventCreate: so.Require("hipEventCreateWithFlags"), EventRecord: so.Require("hipEventRecord"),
		EventQuery: so.Require("hipEventQuery"), EventElapsedTime: so.Require("hipEventElapsedTime"),
		EventDestroy: so.Require("hipEventDestroy"),

		ModuleGetFunction: so.Require("hipModuleGetFunction"), ModuleUnload: so.Require("hipModuleUnload"),
		LaunchKernel: so.Require("hipModuleLaunchKernel"),

		BeginCapture: so.Require("hipStreamBeginCapture"), EndCapture: so.Require("hipStreamEndCapture"),
		GraphDestroy: so.Require("hipGraphDestroy"), GraphLaunch: so.Require("hipGraphLaunch"),
		GraphExecDestroy: so.Require("hipGraphExecDestroy"), GraphInstantiate: so.Optional("hipGraphInstantiateWithFlags"),

		Prefetch: so.Optional("hipMemPrefetchAsync"),
	}
}

// Constants of hip_runtime_api.h.
const (
	memcpyDefault           = 4 // the hipMemcpyKind that goes by the addresses
	memAdviseSetCoarseGrain = 100
	hostMallocNonCoherent   = 1 << 31
	eventReleaseToSystem    = 1 << 31
)

// properties is ROCm 5's hipDeviceProp_t.
type properties struct {
	name                                [256]byte
	totalGlobalMem, sharedMemPerBlock   uint64
	_, warpSize, maxThreadsPerBlock     uint32
	maxThreadsDim, maxGridSize          [3]uint32
	clockRate, _, memoryBusWidth        uint32
	_                                   uint64
	major, minor                        uint32
	multiProcessorCount, l2CacheSize    uint32
	_                                   [20]byte
	pciDomainID, pciBusID, pciDeviceID  uint32
	_                                   [20]byte
	gcnArchName                         [256]byte
	_                                   [88]byte
	eccEnabled                          uint32
	_                                   [28]byte
	managedMemory, _, concurrentManaged uint32
	_                                   [8]byte
}

func (l *library) query(ordinal uintptr) (*properties, [16]byte, error) {
	var p properties
	var uuid [16]byte
	err := l.Call(&l.deviceProperties, uintptr(unsafe.Pointer(&p)), ordinal)
	if err == nil {
		err = l.Call(&l.deviceUUID, uintptr(unsafe.Pointer(&uuid)), ordinal)
	}
	return &p, uuid, err
}
