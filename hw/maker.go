package hw

// Maker is who made a device. Applications choose their kernels and tunings by it, so
// a driver names its maker only if the compiler takes that maker's dialect.
type Maker struct {
	Name string
	// ID is the maker's number on the PCI bus.
	ID uint32
}

// The makers of GPUs, spelt as their own OpenCL does, since applications compare the whole name.
var (
	NVIDIA = Maker{"NVIDIA Corporation", 0x10de}
	AMD    = Maker{"Advanced Micro Devices, Inc.", 0x1002}
	Intel  = Maker{"Intel(R) Corporation", 0x8086}
)

// Architecture holds the further facts that the makers' own device queries ask for.
type Architecture struct {
	// Major and Minor are NVIDIA's compute capability, or the version of AMD's instruction set.
	Major, Minor      int
	RegistersPerGroup int
	// CopyEngines counts the transfers that can run beside kernels.
	CopyEngines   int
	MemoryBusBits int
	// Watchdog says that the system ends kernels that run for long, as it does on a GPU with a display.
	Watchdog bool
	// Integrated says that the device's memory is a part of the host's.
	Integrated bool
	// DeviceID is the product's number on the PCI bus.
	DeviceID uint32
	// An Intel GPU has slices, of sub-slices, of execution units, which run threads.
	Slices, SubSlicesPerSlice, UnitsPerSubSlice, ThreadsPerUnit uint32
}

// MemoryReporter is a Device that knows how much of its memory no process uses.
type MemoryReporter interface {
	FreeBytes() (uint64, error)
}
