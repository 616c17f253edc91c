package target

// PipeHeader starts a pipe's memory, and its ring of packets follows. The
// built-ins in lib/pipe.cl say how the counters work.
type PipeHeader struct {
	Writers, Readers     PipeEnd
	PacketSize, Capacity uint32
	_                    [120]byte
}

// PipeEnd counts the packets at one end of a pipe, in a cache line of its own.
type PipeEnd struct {
	Available                      int64
	Reserved, Committed, Published uint64
	_                              [96]byte
}
