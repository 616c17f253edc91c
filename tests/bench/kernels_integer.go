package main

import (
	"hash/crc32"

	"gocl/tests/opencl"
)

// The host code of the kernels for sorting, searching and hashing.

func scan(j *job) {
	const block = 512
	n := block * j.size(9, 4000, 80_000)
	j.launch(dims(n/2), dims(block/2), input(j, uniform[uint32](j, n, 0, 1000)), result[uint32](j, n),
		result[uint32](j, n/block), opencl.Local(4*block))
}

func bitonic(j *job) {
	n := 1 << j.size(10, 18, 23)
	unsorted, keys := words(j, n), result[uint32](j, n)
	j.step(func() error { return j.queue.Copy(keys, unsorted, 4*n) })
	for run := 2; run <= n; run *= 2 {
		for distance := run / 2; distance > 0; distance /= 2 {
			j.launch(dims(n), nil, keys, run, distance)
		}
	}
}

func histogram(j *job) {
	n, groups := j.size(20_011, 8_000_003, 256_000_003), j.size(3, 64, 2048)
	bins := result[uint32](j, 256)
	j.step(func() error { return j.queue.Fill(bins, make([]byte, 4), 4*256) })
	j.launch(dims(groups*256), dims(256), bytes(j, n), bins, n)
}

func sha256(j *job) {
	n := j.size(1024, 1<<18, 1<<23)
	j.launch(dims(n), dims(64), words(j, 64), words(j, 8), words(j, 16), result[uint32](j, n))
}

func checksums(j *job) {
	const length = 200
	n := j.size(300, 50_000, 1_000_000)
	j.launch(dims(n), nil, bytes(j, n*length), length, input(j, crc32.IEEETable[:]), result[uint32](j, n))
}

func hash64(j *job) {
	n := j.size(1000, 1<<20, 1<<25)
	j.launch(dims(n), nil, input(j, randomBits[uint64](j, n)), result[uint32](j, n), 1_000_003, 7)
}

func binarySearch(j *job) {
	n, keys := j.size(999, 100_003, 1_000_003), j.size(1024, 1<<19, 1<<24)
	sorted := uniform[uint32](j, n, 0, 100)
	for i := 1; i < n; i++ {
		sorted[i] += sorted[i-1]
	}
	j.launch(dims(keys), nil, input(j, sorted), n, input(j, uniform[uint32](j, keys, 0, float64(sorted[n-1]))), result[uint32](j, keys))
}

func editDistance(j *job) {
	const longest, queryLength = 32, 21
	n := j.size(320, 64_000, 2_560_000)
	letters := func(n int) opencl.Memory { return input(j, uniform[uint8](j, n, 'a', 'g')) }
	j.launch(dims(n), dims(64), letters(n*longest), input(j, uniform[uint8](j, n, 12, longest+1)), letters(queryLength),
		queryLength, result[int32](j, n))
}

func md5(j *job) {
	const prefixes, passwordWords = 26, 17
	n := j.size(2048, 1<<15, 1<<20)
	hits := result[uint32](j, 64)
	j.step(func() error { return j.queue.Fill(hits, make([]byte, 4), 4*64) })
	j.launch(dims(n), dims(64), words(j, n*passwordWords), words(j, 64), words(j, prefixes), prefixes, 0x123, hits)
}

func rc4(j *job) {
	n := j.size(192, 1<<14, 1<<18)
	j.launch(dims(n), dims(64), words(j, 4*n), result[uint32](j, n))
}

func aes(j *job) {
	n := j.size(512, 1<<17, 1<<23)
	j.launch(dims(n), dims(256), words(j, 256), words(j, 44), result[uint32](j, 4*n))
}

func sha512(j *job) {
	n := j.size(256, 1<<16, 1<<21)
	j.launch(dims(n), dims(64), words(j, 2*80), words(j, 2*n), result[uint64](j, n))
}

func pathfinder(j *job) {
	const group, steps = 256, 20
	cols := j.size(1000, 200_000, 4_000_000)
	groups := roundUp(cols, group-2*steps) / (group - 2*steps)
	j.launch(dims(groups*group), dims(group), steps, input(j, uniform[int32](j, steps*cols, 0, 10)), input(j, uniform[int32](j, cols, 0, 10)),
		result[int32](j, cols), cols, opencl.Local(4*group), opencl.Local(4*group))
}

func alignTiles(j *job) {
	const length, acids = 32, 20
	n := length * j.size(20, 3000, 200_000)
	j.launch(dims(n), dims(length), input(j, uniform[uint8](j, n, 0, acids)), input(j, uniform[uint8](j, n, 0, acids)),
		input(j, uniform[uint8](j, acids*acids, 0, 12)), 4, result[int16](j, n))
}

func radixSplit(j *job) {
	n := 256 * j.size(5, 2000, 100_000)
	j.options = languageThree
	j.launch(dims(n), dims(256), words(j, 2*n), result[uint32](j, 2*n), 8)
}

func keccak(j *job) {
	n := j.size(256, 1<<15, 1<<22)
	j.launch(dims(n), dims(128), words(j, 2*4), words(j, 2*24), result[uint64](j, n))
}

func montgomery(j *job) {
	prime := [8]uint32{^uint32(0), ^uint32(0), ^uint32(0), 0, 0, 0, 1, ^uint32(0)} // that of the curve P-256
	n := j.size(200, 10_000, 1_000_000)
	j.launch(dims(n), nil, words(j, 8*n), result[uint32](j, 8*n), prime, 1, 16)
}
