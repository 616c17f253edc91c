package check

import (
	"bytes"

	"gocl/compiler/ir"
)

// These types and constants are those of runtime.cl too.

// State is what a checked kernel shares with the host. Only one thread may run it.
type State struct {
	// Log is the address of Count records. Past Limit, the kernel sets Waiting, and
	// goes on once the host has given it an empty log and cleared that.
	Log                   uint64
	Count, Limit, Waiting uint32
	ObjectCount           uint32
	// Objects is the address of the objects. Sorted is that of the numbers, in 32 bits,
	// of SortedCount of them, in the order of their bases; the first has the base zero.
	Objects, Sorted, SortedCount uint64
	// The arena's shadow follows it. Frames lies within it, and holds FrameBytes for each work-item.
	Arena, ArenaBytes              uint64
	Frames, FrameBytes, FrameCount uint64
	// Nowhere is the address of NowhereBytes of zeros for bad reads, and then as many for bad writes.
	Nowhere uint64
}

// NowhereBytes is the size of the largest value.
const NowhereBytes = 128

// Object is a buffer, an allocation or a variable.
type Object struct {
	// Base is the first work-item's; the next one's is Stride further on.
	Base, Stride, Size uint64
	// Margin is how far past the end an address of unknown origin still counts as this object's.
	Margin uint32
	Flags  uint32
}

// The flags of an Object.
const (
	ReadOnly = 1 << iota
	Watched  // its accesses could race, and are logged
)

// Object zero is all memory, for pointers of unknown origin that lie in no other. So is runtimeObject, for those that the runtime supplies.
const runtimeObject = 1

// FirstArgument is the object of the first argument. Each has one.
const FirstArgument = 2

// Record is an entry of the log.
type Record struct {
	Address uint64
	// Tag holds the Item, the Verdict and the Site.
	Tag, Extra uint32
}

const (
	itemBits, verdictBits = 10, 2
	siteShift             = itemBits + verdictBits
	maxSites              = 1 << (32 - siteShift)
)

// Item is the linear local id.
func (r Record) Item() int { return int(r.Tag % (1 << itemBits)) }

// Site is an index into Kernel.Sites.
func (r Record) Site() int { return int(r.Tag >> siteShift) }

// Verdict says what is wrong with an access. Unless it is Sound, Extra is the object.
func (r Record) Verdict() Verdict { return Verdict(r.Tag >> itemBits % (1 << verdictBits)) }

// Origin takes apart the poison in Extra. The object is zero if it is not known.
func (r Record) Origin() (site, object int) {
	return int(r.Extra >> siteShift), int(r.Extra % (1 << siteShift))
}

// Verdict is the judgement of an access.
type Verdict uint8

// The verdicts.
const (
	Sound Verdict = iota
	Outside
	Forbidden // a write to what is ReadOnly
	Misaligned
)

// unwritten is the bit of a shadow byte that says so. Under a pointer, the other bits hold its object.
const unwritten = 1

// FreshShadow returns the shadow of memory that holds values of a layout, or bytes if that
// is nil. Padding counts as written, since nothing ever writes it.
func FreshShadow(layout *ir.Layout, size int) []byte {
	if layout == nil || layout.Size == 0 || layout.Size > int64(size) {
		return bytes.Repeat([]byte{unwritten}, size)
	}
	one := make([]byte, layout.Size)
	switch {
	case layout.Elem != nil:
		one = FreshShadow(layout.Elem, len(one))
	case layout.Type != ir.Void:
		copy(one, FreshShadow(nil, layout.Type.Size()))
	}
	for _, field := range layout.Fields {
		copy(one[field.Offset:], FreshShadow(field.Layout, int(field.Layout.Size)))
	}
	return bytes.Repeat(one, size/len(one)+1)[:size]
}
