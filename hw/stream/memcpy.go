package stream

/*
#cgo nocallback copy_past_caches
#include <string.h>
#include <immintrin.h>

// Narrower stores are a twelfth slower.
__attribute__((target("avx"))) static void copy_past_caches(char *dst, const char *src, size_t size) {
	for (; size >= 32; size -= 32, dst += 32, src += 32)
		_mm256_stream_si256((__m256i *)dst, _mm256_loadu_si256((const __m256i *)src));
	memcpy(dst, src, size);
	_mm_sfence();
}
*/
import "C"

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"gocl/hw"
)

// This file touches the application's memory. It does so first in Go, where a
// bad pointer is a panic that can be contained, and not the end of the process.

const pageBytes = 4096

func pointerTo(address hw.Address) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

func bytesAt(address hw.Address, size uint64) []byte {
	return unsafe.Slice((*byte)(pointerTo(address)), size)
}

// copyOnHost copies between places that the processor reaches.
func copyOnHost(r Rows) {
	for i := range r.Count {
		row := r.part(i, 1)
		copy(bytesAt(row.Dst, r.Width), bytesAt(row.Src, r.Width))
	}
}

// touch reads from each page of a row's source.
//
//go:noinline
func touch(row Rows) (sum byte) {
	source := bytesAt(row.Src, row.Width)
	for i := 0; i < len(source); i += pageBytes {
		sum += source[i]
	}
	return sum + source[len(source)-1]
}

// copyPastCaches is for what the device reads next, which it fetches from memory
// several times faster than from a core's cache.
func copyPastCaches(r Rows) {
	const shortRow = 4096 // is not worth a call to C
	if r.Width < shortRow || !cpu.X86.HasAVX || r.Dst%cacheLine != 0 || r.Count > 1 && r.DstPitch%cacheLine != 0 {
		copyOnHost(r)
		return
	}
	for i := range r.Count {
		row := r.part(i, 1)
		touch(row)
		C.copy_past_caches((*C.char)(pointerTo(row.Dst)), (*C.char)(pointerTo(row.Src)), C.size_t(r.Width))
	}
}
