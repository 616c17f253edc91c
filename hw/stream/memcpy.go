package stream

/*
#cgo nocallback copy_rows
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static void copy_past_caches(char *dst, const char *src, size_t size) {
#ifdef __SSE2__
	if ((uintptr_t)dst % 64 == 0)
		for (; size >= 64; size -= 64)
			for (int i = 0; i < 4; i++, dst += 16, src += 16)
				_mm_stream_si128((__m128i *)dst, _mm_loadu_si128((const __m128i *)src));
#endif
	memcpy(dst, src, size);
}

static void copy_rows(uintptr_t dst, size_t dst_pitch, uintptr_t src, size_t src_pitch, size_t width, size_t rows, bool past_caches) {
	for (; rows > 0; rows--, dst += dst_pitch, src += src_pitch)
		if (past_caches)
			copy_past_caches((char *)dst, (const char *)src, width);
		else
			memcpy((char *)dst, (const char *)src, width);
#ifdef __SSE2__
	if (past_caches)
		_mm_sfence();
#endif
}
*/
import "C"

func copyRows(r Rows, pastCaches bool) {
	C.copy_rows(C.uintptr_t(r.Dst), C.size_t(r.DstPitch), C.uintptr_t(r.Src), C.size_t(r.SrcPitch),
		C.size_t(r.Width), C.size_t(r.Count), C.bool(pastCaches))
}

// copyOnHost copies between places that the processor reaches.
func copyOnHost(r Rows) { copyRows(r, false) }

// copyPastCaches is for what the device reads next, which it fetches from memory
// several times faster than from a core's cache.
func copyPastCaches(r Rows) { copyRows(r, true) }
