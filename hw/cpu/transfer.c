// The kernels behind copies and fills. As kernels, they are shared among the
// cores, and a bad host pointer fails the command instead of the process.
#include "run.h"

#include <immintrin.h>
#include <string.h>

// write_lines writes size bytes at to. The byte at offset i comes from
// from[i & wrap], where up to a pattern's length may be read at once.
__attribute__((target("avx2"), always_inline)) static inline void
write_lines(uint8_t *to, const uint8_t *from, uint64_t wrap, uint64_t size, int stream) {
	uint64_t i = -(uintptr_t)to % 64;
	if (i > size)
		i = size;
	memcpy(to, from, i);
	for (; i + 64 <= size; i += 64) {
		const __m256i *line = (const __m256i *)(from + (i & wrap));
		__m256i low = _mm256_loadu_si256(line), high = _mm256_loadu_si256(line + 1);
		if (stream) {
			_mm256_stream_si256((__m256i *)(to + i), low);
			_mm256_stream_si256((__m256i *)(to + i) + 1, high);
		} else {
			_mm256_store_si256((__m256i *)(to + i), low);
			_mm256_store_si256((__m256i *)(to + i) + 1, high);
		}
	}
	memcpy(to + i, from + (i & wrap), size - i);
	if (stream)
		_mm_sfence();
}

static uint64_t bytes_of_blocks(const gocl_transfer *t, uint64_t first, uint64_t end) {
	uint64_t limit = end * GOCL_BLOCK_BYTES < t->row_bytes ? end * GOCL_BLOCK_BYTES : t->row_bytes;
	return limit - first * GOCL_BLOCK_BYTES;
}

__attribute__((target("avx2"))) void
gocl_cpu_copy(const gocl_transfer *t, void *local, uint64_t first, uint64_t end, uint64_t y, uint64_t z) {
	uint64_t x = first * GOCL_BLOCK_BYTES, size = bytes_of_blocks(t, first, end);
	uint8_t *to = (uint8_t *)t->dst + x + y * t->dst_row_pitch + z * t->dst_slice_pitch;
	const uint8_t *from = (const uint8_t *)t->src + x + y * t->src_row_pitch + z * t->src_slice_pitch;
	if (t->stream)
		write_lines(to, from, UINT64_MAX, size, 1);
	else
		memcpy(to, from, size);
}

__attribute__((target("avx2"))) void
gocl_cpu_fill(const gocl_transfer *t, void *local, uint64_t first, uint64_t end, uint64_t y, uint64_t z) {
	uint8_t *to = (uint8_t *)t->dst + first * GOCL_BLOCK_BYTES;
	write_lines(to, t->pattern, GOCL_PATTERN_BYTES - 1, bytes_of_blocks(t, first, end), t->stream);
}
