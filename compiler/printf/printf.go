// Package printf is the host's side of OpenCL C's printf: the layout of the
// buffer that kernels write, and its conversion to text.
//
// The buffer is little-endian. It starts with two 64-bit words: the number of
// bytes that calls have claimed, and the room for them. A call claims its record
// by an atomic addition to the first word. The first that does not fit leaves a
// word of all ones, if there is any room, and it and all later calls fail. A
// record needs nothing from its program: it is a sequence of items, the first of
// which is the format and the last an End. An item is a 64-bit Tag and then its
// payload, padded to 8 bytes.
package printf

import (
	"encoding/binary"
	"math"
	"slices"

	"gocl/compiler/ir"
)

// HeaderSize is the number of bytes before the first record.
const HeaderSize = 16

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
	return binary.LittleEndian.AppendUint64(make([]byte, 8), uint64(size-HeaderSize)&^7)
}

// Used returns how much of a buffer, from its start, kernels have filled. It
// needs only the header, and is HeaderSize if they printed nothing.
func Used(header []byte) int {
	used, room := binary.LittleEndian.Uint64(header), binary.LittleEndian.Uint64(header[8:])
	return HeaderSize + int(min(used, room, math.MaxInt32))
}

// item is the format or an argument of one call.
type item struct {
	class    Class
	laneSize int
	payload  []byte
}

func (it item) lanes() int { return len(it.payload) / max(it.laneSize, 1) }

// lane returns a lane's bits, or zero if there is no such lane.
func (it item) lane(i int) uint64 {
	var bits [8]byte
	if start, end := i*it.laneSize, (i+1)*it.laneSize; end <= len(it.payload) {
		copy(bits[:], it.payload[start:end])
	}
	return binary.LittleEndian.Uint64(bits[:])
}

func (it item) float(i int) float64 {
	switch it.laneSize {
	case 2:
		return ir.HalfToFloat(uint16(it.lane(i)))
	case 4:
		return float64(math.Float32frombits(uint32(it.lane(i))))
	}
	return math.Float64frombits(it.lane(i))
}

// Append appends the text of a buffer's records to text. The buffer may stop
// at Used. If a kernel has damaged it, the text ends at the damage.
func Append(text, buffer []byte) []byte {
	rest := buffer[HeaderSize:min(Used(buffer), len(buffer))]
	var items []item
	formats := map[string][]specifier{}
	text = slices.Grow(text, len(rest)/2)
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
			specifiers := formats[string(items[0].payload)]
			if specifiers == nil {
				pattern := string(items[0].payload)
				specifiers = parse(pattern)
				formats[pattern] = specifiers
			}
			text, items = format(text, specifiers, items[1:]), items[:0]
		}
	}
	return text
}
