// Package enqueue is the host's side of enqueue_kernel: the layout of the log in
// which kernels ask for work, and the kernels that blocks become.
//
// A kernel starts nothing itself. It appends records to the log, and the host runs
// them once it has ended, which every one of OpenCL's flags allows. Events are
// numbers that kernels draw from a counter, and only the host knows their state.
//
// The built-ins in lib/enqueue.cl repeat the layout.
package enqueue

import (
	"fmt"
	"strconv"
	"strings"

	"gocl/target"
)

// The sizes of the parts of a Log.
const (
	// LaunchWords is the room for launches and markers, which fail when that is used up.
	LaunchWords = 2 << 20
	// RecordWords adds room for the records of the calls that cannot fail.
	RecordWords = LaunchWords + 1<<19
	MaxBlocks   = 4096
	timeSlots   = 4096
)

// Log lies in a device's memory, at target.EnqueueLogOffset from the printf buffer.
type Log struct {
	Header
	Records [RecordWords]uint64
	// Times has some of the complete events of queues with profiling, each at its number's remainder.
	Times  [timeSlots]Times
	Blocks [MaxBlocks]Block
}

// Header is the part of a Log that the host sets for each command.
type Header struct {
	// Used counts the words of the records, and Admitted those that launches have asked for.
	Used, Admitted          uint64
	NextEvent, DefaultQueue uint64
}

// Times is what capture_event_profiling_info gives, in nanoseconds.
type Times struct{ Event, Running, Completing uint64 }

// Block describes one of the program's blocks to the kernels that enqueue it.
type Block struct {
	ID                                             uint64
	MaxGroupItems, PreferredMultiple, SubGroupSize uint64
	// LocalRoom is the memory that is left for its arguments.
	LocalRoom    uint64
	IsUniform    uint64
	MaxGroupSize [3]uint64
}

// ProfilingQueue is a bit of a queue_t. The others only tell queues apart.
const ProfilingQueue = 1

// Kind says what a record asks for.
type Kind uint32

// The kinds, and what their Value is.
const (
	Launch    Kind = iota // the queue
	Marker                // the queue
	UserEvent             // nothing
	SetStatus             // the status
	Capture               // the address for the event's times
)

// Record is one call of a built-in. In the log it is a word with its Kind below
// its length, the Event, the Value, the number of Waits, the Waits and the Payload.
type Record struct {
	Kind         Kind
	Event, Value uint64
	Waits        []uint64
	// Payload is a launch's: the index of its Block, an ndrange_t, the sizes of the local arguments and the captured values.
	Payload []uint64
}

// RangeWords is the size of an ndrange_t: the number of dimensions, and three offsets, global sizes and local sizes.
const RangeWords = 10

// Next cuts the first record off some words. It fails if a kernel has overwritten them.
func Next(words []uint64) (r Record, rest []uint64, ok bool) {
	const fixed = 4
	length := words[0] >> 32
	if length < fixed || length > uint64(len(words)) || words[3] > length-fixed {
		return r, nil, false
	}
	waits := words[fixed:][:words[3]]
	return Record{Kind(words[0]), words[1], words[2], waits, words[fixed+len(waits) : length]}, words[length:], true
}

const blockPrefix = "__block_"

// BlockKernel describes the kernel that runs a block. It takes a structure of the captured
// values, and then the block's local pointers. Its id must be unique in any program that it joins.
func BlockKernel(id uint64, owner string, size, align, locals int) *target.Kernel {
	k := &target.Kernel{Name: fmt.Sprintf("%s%016x_%s", blockPrefix, id, owner), Args: []target.Arg{{Size: size, Align: align}}}
	for range locals {
		k.Args = append(k.Args, target.Arg{Kind: target.LocalArg, Size: 8, Align: 8})
	}
	k.LayOut()
	return k
}

// BlockID returns the id in the name of a block's kernel. Applications never see such a kernel.
func BlockID(name string) (id uint64, ok bool) {
	rest, ok := strings.CutPrefix(name, blockPrefix)
	if !ok || len(rest) < 16 {
		return 0, false
	}
	id, err := strconv.ParseUint(rest[:16], 16, 64)
	return id, err == nil
}
