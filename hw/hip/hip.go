// Package hip drives AMD GPUs through ROCm's libamdhip64. It has not run on one:
// see docs/amd.md.
package hip

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/hw/stream"
	"gocl/internal/dynlib"
	"gocl/target"
)

// Driver is the hw.Driver for AMD GPUs.
type Driver struct {
	// Library names the HIP runtime, if it is not the system's.
	Library string
}

// Name returns "hip".
func (Driver) Name() string { return "hip" }

// Devices describes the GPUs.
func (d Driver) Devices() ([]hw.Device, error) {
	if d.Library != "" {
		return devicesOf(d.Library)
	}
	// The runtime is slow to load, so without a kernel driver it is tried only if the user has named one.
	noDriver := checkKernelDriver("/dev")
	if noDriver != nil && dynlib.ROCmPath.Value() == "" {
		return nil, noDriver
	}
	devices, err := devicesOf(dynlib.ROCm(dynlib.HIP)...)
	if err != nil {
		return nil, cmp.Or(noDriver, err)
	}
	return devices, nil
}

func devicesOf(files ...string) ([]hw.Device, error) {
	l, err := load(files)
	if err != nil {
		return nil, err
	}
	return l.Devices(&l.init, &l.deviceCount, l.describe)
}

// checkKernelDriver looks for amdgpu's device file, or for the one that WSL2 has instead.
func checkKernelDriver(folder string) error {
	const use = unix.R_OK | unix.W_OK
	if err := unix.Access(folder+"/kfd", use); err != nil && unix.Access(folder+"/dxg", use) != nil {
		return fmt.Errorf("%s/kfd: %w (it needs an AMD GPU, the amdgpu kernel driver, and the render group)", folder, err)
	}
	return nil
}

func (l *library) describe(ordinal uintptr) (stream.Vendor, *hw.Info, error) {
	p, uuid, err := l.query(ordinal)
	if err != nil {
		return nil, nil, err
	}
	// Features such as ":xnack-" follow the family; our code suits either setting of each.
	family, _, _ := strings.Cut(unix.ByteSliceToString(p.gcnArchName[:]), ":")
	name, t := unix.ByteSliceToString(p.name[:]), target.AMD(family)
	if t == nil {
		return nil, nil, errors.New(name + " is " + family + ", and gfx900 is the least")
	}
	t.MaxLocalBytes = int(p.sharedMemPerBlock)
	info := &hw.Info{
		Name: name, Maker: hw.AMD, Target: t, UUID: uuid,
		Architecture: hw.Architecture{Major: int(p.major), Minor: int(p.minor), MemoryBusBits: int(p.memoryBusWidth)},
		PCI:          &hw.PCIAddress{Domain: p.pciDomainID, Bus: p.pciBusID, Device: p.pciDeviceID},
		ComputeUnits: int(p.multiProcessorCount), ClockMHz: int(p.clockRate / 1000),
		MaxGroupItems: min(int(p.maxThreadsPerBlock), target.MaxGroupItems), MaxGroupSize: p.maxThreadsDim,
		MemoryBytes: p.totalGlobalMem, MaxAllocation: stream.MaxAllocation(p.totalGlobalMem),
		CacheBytes: uint64(p.l2CacheSize), CacheLine: 64, ErrorCorrection: p.eccEnabled != 0,
		SharedMemory: p.managedMemory != 0, CoarseShared: p.concurrentManaged != 0,
		TimerResolution: time.Microsecond, // as hipEventElapsedTime documents
	}
	for i, groups := range p.maxGridSize {
		// The hardware counts a launch's work-items, in 32 bits for each dimension.
		info.MaxGroups[i] = min(groups, math.MaxUint32/target.MaxGroupItems)
	}
	return &gpu{l, ordinal, family}, info, nil
}

// gpu is the stream.Vendor for one device.
type gpu struct {
	*library
	ordinal uintptr
	family  string
}

func (g *gpu) Open() (uintptr, error) { return g.ordinal, nil }

func (*gpu) Close() error { return nil }

func (*gpu) IsExclusive() bool { return false }

// Quirks keeps all memory coarse-grained, with PrepareShared. The GPU's cache then does its atomics.
// Those on fine-grained memory go to the bus, and PCIe carries only add, swap and compare-and-swap.
//
// Nothing is sent inline: ROCm 5.6 to 6.2 wait for the stream before they copy from pageable memory.
func (*gpu) Quirks() stream.Quirks {
	return stream.Quirks{HostFlags: hostMallocNonCoherent, EventFlags: eventReleaseToSystem}
}

func (g *gpu) PrepareShared(c *stream.Context, base uintptr, size uint64) error {
	return c.CallWithNumbers(&g.advise, base, uintptr(size), memAdviseSetCoarseGrain, g.ordinal)
}

func (g *gpu) Number() uintptr { return g.ordinal }

func (g *gpu) Accepts(family string) bool { return family == g.family }

func (g *gpu) LoadModule(c *stream.Context, image *target.Image) (uintptr, error) {
	// HIP is given no size, and reads as far as the header says.
	const elfHeaderBytes = 64
	if len(image.Code) < elfHeaderBytes || !bytes.HasPrefix(image.Code, []byte("\x7fELF")) {
		return 0, fmt.Errorf("%w: it is not a code object", hw.ErrInvalidImage)
	}
	return c.Create(&g.loadModule, uintptr(unsafe.Pointer(&image.Code[0])))
}

// PrepareKernel has nothing to do: a kernel's own local memory is all static.
func (*gpu) PrepareKernel(*stream.Context, uintptr, *target.Image) (uint32, error) { return 0, nil }

func (g *gpu) Copy(c *stream.Context, on uintptr, r stream.Rows) error {
	if r.Count == 1 {
		return c.CallWithNumbers(&g.copyBytes, uintptr(r.Dst), uintptr(r.Src), uintptr(r.Width), memcpyDefault, on)
	}
	return c.CallWithNumbers(&g.copyRows, uintptr(r.Dst), uintptr(r.DstPitch), uintptr(r.Src), uintptr(r.SrcPitch),
		uintptr(r.Width), uintptr(r.Count), memcpyDefault, on)
}
