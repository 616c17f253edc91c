package hw

// Partitioner is a Device whose compute units can be used apart.
type Partitioner interface {
	// Partition returns a device of count units from first on. It shares memory
	// and programs with its parent.
	Partition(first, count int) (Device, error)
}

// Recorder is a Device that replays a fixed list of work faster than it is submitted.
type Recorder interface {
	// Capture keeps the copies, fills and launches that submit puts on the
	// queue that it is given, without running them.
	Capture(submit func(Queue) error) (Recording, error)
}

// Recording is work that a Recorder captured.
type Recording interface {
	Replay(Queue) error
	Close() error
}

// Idler is a Queue that often does its work as it is submitted, and can say so at no cost.
type Idler interface {
	// Idle reports whether all submitted work has ended, so that Finish will not wait.
	Idle() bool
}

// Prefetcher is a Queue that can move SharedMemory ahead of its use, which is much faster than on demand.
type Prefetcher interface {
	// Prefetch moves a part of an allocation to the device or the host. It leaves other kinds of memory alone.
	Prefetch(start Address, size uint64, toHost bool) error
}

// CoreSharer is a Device whose work runs on the cores that the compiler would use.
type CoreSharer interface {
	// Busy reports whether it has unfinished work.
	Busy() bool
}

// HostCode is a kernel's Symbol whose code lies in the process's own memory.
type HostCode interface {
	Entry() uintptr
}
