package hw

// Mirrorer is a Queue of a device with Info.MirroredMemory. The host's copy of such memory
// is current only while it is mapped. Copies and fills see, and change, both copies then.
type Mirrorer interface {
	// Map brings a part of an allocation to the host, unless the host will only overwrite it.
	Map(start Address, size uint64, reads, writes bool) error
	// Unmap ends the oldest mapping that starts at an address, if any, and takes the host's writes back.
	Unmap(start Address) error
}
