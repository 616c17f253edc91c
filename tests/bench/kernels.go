package main

import (
	"hash/crc32"

	"gocl/tests/opencl"
)

// kernelWorkloads lists the files of kernels/, each with the host code that drives it.
func kernelWorkloads() []workload {
	return []workload{
		{name: "saxpy", prepare: saxpy, tolerance: 1e-6},
		{name: "particles", prepare: particles, tolerance: 1e-6},
		{name: "jacobi", prepare: jacobi, tolerance: 1e-6},
		{name: "heat3d", prepare: heat3d, tolerance: 1e-14},
		{name: "convolve", prepare: convolve, tolerance: 1e-5},
		{name: "matmul_naive", prepare: matmul(1, nil, 512, 2048), tolerance: 1e-5},
		{name: "matmul_tiled", prepare: matmul(1, dims(16, 16), 512, 2048), tolerance: 1e-5},
		{name: "matmul_blocked", prepare: matmul(4, dims(16, 16), 512, 4096), tolerance: 1e-5},
		{name: "matvec", prepare: matvec, tolerance: 1e-5},
		{name: "transpose", prepare: transpose},
		{name: "reduce", prepare: reduce, tolerance: 1e-6},
		{name: "dot_product", prepare: dotProduct, tolerance: 1e-5},
		{name: "scan", prepare: scan},
		{name: "bitonic", prepare: bitonic},
		{name: "fft", prepare: fft, tolerance: 1e-5},
		{name: "histogram", prepare: histogram},
		{name: "sha256", prepare: sha256},
		{name: "crc32", prepare: checksums},
		{name: "hash64", prepare: hash64},
		{name: "spmv", prepare: spmv, tolerance: 1e-5},
		{name: "binary_search", prepare: binarySearch},
		{name: "nbody", prepare: nbody, tolerance: 2e-5},
		{name: "lennard_jones", prepare: lennardJones, tolerance: 1e-12},
		{name: "raymarch", prepare: raymarch, tolerance: 1e-3, outliers: 0.002},
		{name: "mandelbrot", prepare: mandelbrot, tolerance: 1e-6, outliers: 0.005},
		{name: "black_scholes", prepare: blackScholes, tolerance: 1e-5},
		{name: "haversine", prepare: haversine, tolerance: 1e-5},
		{name: "monte_carlo", prepare: monteCarlo, tolerance: 1e-12},
		{name: "softmax", prepare: softmax, tolerance: 1e-5},
		{name: "tonemap", prepare: tonemap, tolerance: 1e-5},
		{name: "blend", prepare: blend, tolerance: 1e-6},
		{name: "yuv_to_rgb", prepare: yuvToRGB},
		{name: "median", prepare: median},
		{name: "fir", prepare: fir},
		{name: "kmeans", prepare: kmeans, tolerance: 1e-5, outliers: 1e-4},
		{name: "edit_distance", prepare: editDistance},
		{name: "md5", prepare: md5},
		{name: "bilateral", prepare: bilateral, tolerance: 1e-5},
		{name: "lab_curve", prepare: labCurve, tolerance: 1e-4, outliers: 1e-3}, // the hue of a grey is noise
		{name: "resize", prepare: resize},
		{name: "rebin", prepare: rebin, tolerance: 1e-5},
		{name: "permute_axes", prepare: permuteAxes},
		{name: "image_rotate", prepare: imageRotate, tolerance: 0.015}, // hardware filters have 8-bit weights
		{name: "image_sharpen", prepare: imageSharpen, tolerance: 1e-5},
	}
}

func dims(sizes ...int) []int { return sizes }

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func floats(j *job, n int, low, high float64) opencl.Memory {
	return input(j, uniform[float32](j, n, low, high))
}

func saxpy(j *job) {
	n := j.size(10_007, 8_000_003, 64_000_003)
	j.launch(dims(roundUp(n, 256)), nil, n, float32(2.5), floats(j, n, -1, 1), floats(j, n, -1, 1), result[float32](j, n))
}

func particles(j *job) {
	const words = 7
	n := j.size(3001, 1_000_003, 12_000_003)
	j.launch(dims(roundUp(n, 128)), dims(128), floats(j, words*n, -1, 9), result[float32](j, words*n), n, float32(0.01))
}

func jacobi(j *job) {
	side := j.size(100, 3000, 9600)
	j.launch(dims(side, side), nil, floats(j, side*side, 0, 1), result[float32](j, side*side), side, side)
}

func heat3d(j *job) {
	j.needDoubles()
	side, depth := j.size(32, 224, 768), j.size(9, 60, 70)
	n := side * side * depth
	j.launch(dims(side, side), dims(32, 4), input(j, uniform[float64](j, n, 0, 100)), result[float64](j, n), side, side, depth, 0.1)
}

func convolve(j *job) {
	const radius = 3
	width, height := j.size(75, 1280, 5120), j.size(41, 720, 2880)
	j.launch(dims(roundUp(width, 16), roundUp(height, 16)), dims(16, 16), floats(j, width*height, 0, 1),
		result[float32](j, width*height), floats(j, (2*radius+1)*(2*radius+1), 0, 0.04), width, height, radius)
}

// matmul drives a product in which each item computes a square of work elements a side.
func matmul(work int, local []int, cpuSide, gpuSide int) func(*job) {
	return func(j *job) {
		n := j.size(64, cpuSide, gpuSide) + 64 // not a power of two, whose rows would share cache sets
		j.launch(dims(n/work, n/work), local, n, floats(j, n*n, -1, 1), floats(j, n*n, -1, 1), result[float32](j, n*n))
	}
}

func matvec(j *job) {
	rows, cols := j.size(203, 8000, 64_000), j.size(50, 1000, 1000)
	j.launch(dims(roundUp(rows, 64)), dims(64), floats(j, rows*cols, -1, 1), floats(j, cols, -1, 1), result[float32](j, rows), rows, cols)
}

func transpose(j *job) {
	width, height := j.size(90, 2500, 9000), j.size(70, 2000, 8000)
	j.launch(dims(roundUp(width, 16), roundUp(height, 16)), dims(16, 16),
		result[float32](j, width*height), floats(j, width*height, 0, 1), width, height, opencl.Local(4*16*17))
}

func reduce(j *job) {
	n := j.size(10_007, 4_000_003, 64_000_003)
	items := roundUp(n, 256)
	j.launch(dims(items), dims(256), floats(j, n, 0, 1), result[float32](j, items/256), opencl.Local(4*256), n)
}

func dotProduct(j *job) {
	n, groups := j.size(10_007, 6_000_003, 80_000_003), j.size(4, 250, 2000)
	j.launch(dims(groups*256), dims(256), floats(j, n, 0, 1), floats(j, n, 0, 1), result[float32](j, groups), n)
}

func scan(j *job) {
	const block = 512
	n := block * j.size(9, 4000, 80_000)
	j.launch(dims(n/2), dims(block/2), input(j, uniform[uint32](j, n, 0, 1000)), result[uint32](j, n),
		result[uint32](j, n/block), opencl.Local(4*block))
}

func bitonic(j *job) {
	n := 1 << j.size(10, 18, 23)
	unsorted, keys := input(j, randomBits[uint32](j, n)), result[uint32](j, n)
	j.step(func() error { return j.queue.Copy(keys, unsorted, 4*n) })
	for run := 2; run <= n; run *= 2 {
		for distance := run / 2; distance > 0; distance /= 2 {
			j.launch(dims(n), nil, keys, run, distance)
		}
	}
}

func fft(j *job) {
	n := 1 << j.size(10, 18, 24)
	from := floats(j, 2*n, -1, 1)
	buffers := [2]opencl.Memory{result[float32](j, 2*n), result[float32](j, 2*n)}
	for pass := 0; 1<<pass < n; pass++ {
		j.launch(dims(n/2), nil, from, buffers[pass%2], 1<<pass)
		from = buffers[pass%2]
	}
}

func histogram(j *job) {
	n, groups := j.size(20_011, 8_000_003, 256_000_003), j.size(3, 64, 2048)
	bins := result[uint32](j, 256)
	j.step(func() error { return j.queue.Fill(bins, make([]byte, 4), 4*256) })
	j.launch(dims(groups*256), dims(256), input(j, randomBits[uint8](j, n)), bins, n)
}

func sha256(j *job) {
	n := j.size(1024, 1<<18, 1<<23)
	words := func(n int) opencl.Memory { return input(j, randomBits[uint32](j, n)) }
	j.launch(dims(n), dims(64), words(64), words(8), words(16), result[uint32](j, n))
}

func checksums(j *job) {
	const length = 200
	n := j.size(300, 50_000, 1_000_000)
	j.launch(dims(n), nil, input(j, randomBits[uint8](j, n*length)), length, input(j, crc32.IEEETable[:]), result[uint32](j, n))
}

func hash64(j *job) {
	n := j.size(1000, 1<<20, 1<<25)
	j.launch(dims(n), nil, input(j, randomBits[uint64](j, n)), result[uint32](j, n), 1_000_003, 7)
}

func spmv(j *job) {
	rows := j.size(1001, 250_001, 2_500_001)
	starts := make([]int32, 1, rows+1)
	var columns []int32
	for row, length := range uniform[int32](j, rows, 4, 29) {
		for range length {
			columns = append(columns, nearby(j, row, 4000, rows))
		}
		starts = append(starts, int32(len(columns)))
	}
	j.launch(dims(roundUp(rows, 128)), dims(128), input(j, starts), input(j, columns), floats(j, len(columns), -1, 1),
		floats(j, rows, -1, 1), result[float32](j, rows), rows)
}

func binarySearch(j *job) {
	n, keys := j.size(999, 100_003, 1_000_003), j.size(1024, 1<<19, 1<<24)
	sorted := uniform[uint32](j, n, 0, 100)
	for i := 1; i < n; i++ {
		sorted[i] += sorted[i-1]
	}
	j.launch(dims(keys), nil, input(j, sorted), n, input(j, uniform[uint32](j, keys, 0, float64(sorted[n-1]))), result[uint32](j, keys))
}

func nbody(j *job) {
	n := j.size(256, 4096, 65536)
	j.launch(dims(n), dims(128), floats(j, 4*n, 0, 1), result[float32](j, 4*n), n, float32(0.01), opencl.Local(16*128))
}

func lennardJones(j *job) {
	j.needDoubles()
	const perAtom = 48
	n := 128 * j.size(3, 500, 8000)
	neighbours := make([]int32, perAtom*n)
	for i := range neighbours {
		neighbours[i] = nearby(j, i%n, 500, n)
	}
	j.launch(dims(n), dims(128), input(j, uniform[float64](j, 4*n, 0, 4)), input(j, neighbours), result[float64](j, 4*n), n, perAtom, 9.0)
}

func raymarch(j *job) {
	width, height := j.size(128, 512, 3840), j.size(72, 288, 2160)
	j.launch(dims(width, height), dims(8, 8), result[float32](j, width*height), width, height)
}

func mandelbrot(j *job) {
	side := j.size(100, 800, 4800)
	j.launch(dims(side, side), nil, result[float32](j, side*side), side, side, 256)
}

func blackScholes(j *job) {
	n := j.size(5003, 1_000_003, 32_000_003)
	j.launch(dims(roundUp(n, 256)), dims(256), floats(j, n, 5, 30), floats(j, n, 1, 100), floats(j, n, 0.25, 10),
		result[float32](j, n), result[float32](j, n), float32(0.02), float32(0.3), n)
}

func haversine(j *job) {
	n := j.size(5000, 1_000_000, 40_000_000)
	j.launch(dims(n), nil, floats(j, 2*n, -80, 80), result[float32](j, n), [2]float32{48.1, 11.6})
}

func monteCarlo(j *job) {
	j.needDoubles()
	n := j.size(256, 1<<14, 1<<20)
	j.launch(dims(n), dims(64), input(j, randomBits[uint32](j, n)), result[float64](j, n), 50, 0.0002, 0.02)
}

func softmax(j *job) {
	const cols, group = 1000, 128
	rows := j.size(5, 2000, 60_000)
	j.launch(dims(rows*group), dims(group), floats(j, rows*cols, -4, 4), result[float32](j, rows*cols), cols, opencl.Local(4*group))
}

func tonemap(j *job) {
	width, height := j.size(75, 1000, 6000), j.size(41, 600, 4000)
	n := 4 * width * height
	j.launch(dims(roundUp(width, 16), roundUp(height, 16)), nil, floats(j, n, 0, 1), result[float32](j, n),
		width, height, float32(1.5), float32(0.8), float32(2.2))
}

func blend(j *job) {
	n := j.size(3000, 1920*1080, 5120*2880)
	j.launch(dims(n), nil, floats(j, 4*n, 0, 1), floats(j, 4*n, 0, 1), result[float32](j, 4*n), float32(0.7))
}

func yuvToRGB(j *job) {
	width, height := j.size(90, 3840, 11520), j.size(50, 2160, 6480)
	n := width * height
	j.launch(dims(roundUp(width, 32), roundUp(height, 8)), dims(32, 8), input(j, randomBits[uint8](j, n)),
		input(j, randomBits[uint8](j, n/2)), result[uint8](j, 4*n), width, height)
}

func median(j *job) {
	cols, rows := j.size(90, 3840, 11520), j.size(50, 2160, 6480)
	j.launch(dims(roundUp(cols, 16), roundUp(rows, 16)), dims(16, 16), input(j, randomBits[uint8](j, cols*rows)),
		result[uint8](j, cols*rows), cols, rows)
}

func fir(j *job) {
	const taps = 63
	n := 48 * j.size(100, 20_000, 500_000)
	j.launch(dims(n), nil, input(j, randomBits[int16](j, n+taps)), input(j, uniform[int16](j, taps, -900, 900)), result[int16](j, n), taps)
}

func kmeans(j *job) {
	const clusters, dimensions = 24, 20
	n := j.size(1001, 150_001, 3_000_001)
	j.launch(dims(roundUp(n, 256)), dims(256), floats(j, n*dimensions, 0, 1), floats(j, clusters*dimensions, 0, 1),
		result[float32](j, 2*n), n, clusters, dimensions)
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
	words := func(n int) opencl.Memory { return input(j, randomBits[uint32](j, n)) }
	hits := result[uint32](j, 64)
	j.step(func() error { return j.queue.Fill(hits, make([]byte, 4), 4*64) })
	j.launch(dims(n), dims(64), words(n*passwordWords), words(64), words(prefixes), prefixes, 0x123, hits)
}

func bilateral(j *job) {
	width, height := j.size(45, 400, 3000), j.size(21, 225, 2000)
	j.launch(dims(roundUp(width, 16), roundUp(height, 16)), nil, floats(j, 4*width*height, 0, 1), result[float32](j, 4*width*height),
		width, height, 3, float32(0.1), float32(4))
}

func labCurve(j *job) {
	const steps = 4096
	n := j.size(3000, 640_000, 24_000_000)
	toXYZ := []float32{0.43, 0.38, 0.19, 0.21, 0.72, 0.07, 0.02, 0.11, 0.87}
	curve := make([]float32, steps)
	for i := range curve {
		curve[i] = float32(i*i) / (steps * steps)
	}
	j.launch(dims(n), nil, floats(j, 4*n, 0, 1), result[float32](j, 4*n), input(j, toXYZ), input(j, curve), steps)
}

func resize(j *job) {
	cols, rows := j.size(90, 1920, 11520), j.size(45, 1080, 6480)
	newCols, newRows := cols*2/3, rows*2/3
	j.launch(dims(roundUp(newCols, 32), roundUp(newRows, 8)), nil, input(j, randomBits[uint8](j, 3*cols*rows)), 3*cols, 0, rows, cols,
		result[uint8](j, 3*newCols*newRows), 3*newCols, newRows, newCols, 384)
}

func rebin(j *job) {
	n, bins := j.size(5003, 500_003, 4_000_003), j.size(100, 2000, 100_000)
	sums := result[float32](j, bins)
	j.step(func() error { return j.queue.Fill(sums, make([]byte, 4), 4*bins) })
	j.launch(dims(roundUp(n, 128)), dims(128), floats(j, n, 0, 1), floats(j, n, 0, 100), sums, n, bins)
}

func permuteAxes(j *job) {
	const side, channels = 75, 12
	n := side * side * channels * j.size(1, 40, 800)
	j.launch(dims(roundUp(n, 128)), dims(128), floats(j, n, 0, 1), result[float32](j, n), int64(n), side, side, channels)
}

func imageRotate(j *job) {
	side := j.size(64, 1024, 8192)
	j.launch(dims(side, side), nil, image(j, opencl.RGBA8, side, randomBits[uint8](j, 4*side*side)),
		resultImage[uint8](j, opencl.RGBA8, side), [2]float32{0.96, 0.28})
}

func imageSharpen(j *job) {
	side := j.size(50, 700, 4500)
	items := roundUp(side, 16)
	j.launch(dims(items, items), nil, image(j, opencl.RGBAFloat, side, uniform[float32](j, 4*side*side, 0, 1)),
		resultImage[float32](j, opencl.RGBAFloat, side), side, side, float32(0.6))
}
