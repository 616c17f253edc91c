package cl

import (
	"math"
	"math/bits"
	"unsafe"

	"gocl/hw"
)

// Data is a run of bytes in the host's address space. The zero Data is a null pointer.
type Data struct {
	pointer unsafe.Pointer
	size    uint64
}

// Slice returns the memory of a slice, whose elements must hold no Go pointers.
func Slice[T any](s []T) Data {
	var element T
	return Data{unsafe.Pointer(unsafe.SliceData(s)), uint64(len(s)) * uint64(unsafe.Sizeof(element))}
}

// Raw returns size bytes at p.
func Raw(p unsafe.Pointer, size uint64) Data { return Data{p, size} }

// Unsized returns memory at p that the caller vouches is as large as a call needs.
func Unsized(p unsafe.Pointer) Data { return Data{p, math.MaxUint64} }

// View returns mapped or shared memory as a slice.
func View[T any](d Data) []T {
	var element T
	return unsafe.Slice((*T)(d.pointer), d.size/uint64(unsafe.Sizeof(element)))
}

// Pointer returns the address of the first byte.
func (d Data) Pointer() unsafe.Pointer { return d.pointer }

// Size returns the number of bytes.
func (d Data) Size() uint64 { return d.size }

func (d Data) address() hw.Address { return hw.Address(uintptr(d.pointer)) }

// require checks that the argument called name holds size bytes.
func (d Data) require(name string, size uint64) error {
	if d.pointer == nil {
		return Errorf(InvalidValue, "%s is null", name)
	}
	// The addresses of an Intel card's memory lie in the upper half.
	if d.size < size || size > math.MaxInt64 || !within(uint64(d.address()), size, math.MaxUint64) {
		return Errorf(InvalidValue, "%s does not hold the %d bytes that the call needs", name, size)
	}
	return nil
}

// dataAt returns memory that a driver allocated, or that a memory object keeps alive.
func dataAt(address hw.Address, size uint64) Data {
	return Data{*(*unsafe.Pointer)(unsafe.Pointer(&address)), size}
}

// bytesOf returns the memory of a value.
func bytesOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

// within reports whether size bytes from offset on end at limit or before.
func within(offset, size, limit uint64) bool { return offset <= limit && size <= limit-offset }

// mulAdd returns a*b + c, or the largest value if that overflows, which no bounds check lets pass.
func mulAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum, carry := bits.Add64(low, c, 0)
	if high|carry != 0 {
		return math.MaxUint64
	}
	return sum
}

func isPowerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

func ceilDiv(a, b uint64) uint64 { return a/b + min(a%b, 1) }
