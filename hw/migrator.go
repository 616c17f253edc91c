package hw

// Migrator is a Device whose SharedMemory serves it alone, even without Info.ConcurrentShared: the host
// may use any part of an allocation while that part is mapped, whatever the device's queues are doing.
type Migrator interface {
	// Map returns once the host has a part of an allocation, as the queue's work leaves it. Both
	// methods leave other kinds of memory alone.
	Map(q Queue, start Address, size uint64) error
	Unmap(start Address)
}
