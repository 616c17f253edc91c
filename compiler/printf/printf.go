// Package printf is the host's side of OpenCL C's printf: the layout of the
// buffer that kernels write, and its conversion to text.
//
// The buffer is little-endian. It starts with two 32-bit words: the number of
// bytes that records take, and the room for them. A call claims its record
// with an atomic compare-exchange on the first word, or else fails. A record
// needs nothing from its program: it is a sequence of items, the first of which
// is the format and the last an End. An item is a 64-bit Tag and then its
// payload, padded to 8 bytes.
package printf

import (
	"encoding/binary"
	"math"
)

// HeaderSize is the number of bytes before the first record.
const HeaderSize = 8

// Class says what an item holds.
type Class uint8

// The classes of item.
const (
	End     Class = iota // nothing
	String               // its bytes, without a terminator
	Integer              // its lanes; a pointer is an integer
	Float                // its lanes
)

// Tag returns the word that starts an item, less the payload's size in bytes,
// which goes in the upper half.
func Tag(class Class, laneSize int) uint64 { return uint64(class) | uint64(laneSize)<<8 }

// Header returns the first bytes of an empty buffer of the given size. The
// buffer must be aligned to 8 bytes; the rest of it needs no clearing.
func Header(size int) []byte {
	return binary.LittleEndian.AppendUint64(nil, uint64(min(size-HeaderSize, math.MaxInt32))<<32)
}

// Used returns how much of a buffer, from its start, kernels have filled. It
// needs only the header, and is HeaderSize if they printed nothing.
func Used(header []byte) int {
	used, room := binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[4:])
	return HeaderSize + int(min(used, room))
}

// item is the format or an argument of one call.
type item struct {
	class    Class
	laneSize int
	payload  []byte
}

// Append appends the text of a buffer's records to text. The buffer may stop
// at Used. If a kernel has damaged it, the text ends at the damage.
func Append(text, buffer []byte) []byte {
	rest := buffer[HeaderSize:min(Used(buffer), len(buffer))]
	var items []item
	for len(rest) >= 8 {
		size := int(binary.LittleEndian.Uint32(rest[4:]))
		end := 8 + (size+7)&^7
		if end > len(rest) {
			break
		}
		next := item{Class(rest[0]), int(rest[1]), rest[8 : 8+size]}
		rest = rest[end:]
		if next.class != End {
			items = append(items, next)
		} else if len(items) > 0 {
			text, items = format(text, string(items[0].payload), items[1:]), items[:0]
		}
	}
	return text
}
