package main

import (
	"math"
	"math/cmplx"

	"gocl/tests/opencl"
)

// The host code of the kernels for numerical work.

func saxpy(j *job) {
	n := j.size(10_007, 8_000_003, 64_000_003)
	j.launch(dims(roundUp(n, 256)), nil, n, float32(2.5), floats(j, n, -1, 1), floats(j, n, -1, 1), result[float32](j, n))
}

func particles(j *job) {
	const fields = 7
	n := j.size(3001, 1_000_003, 12_000_003)
	j.launch(dims(roundUp(n, 128)), dims(128), floats(j, fields*n, -1, 9), result[float32](j, fields*n), n, float32(0.01))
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

func fft(j *job) {
	n := 1 << j.size(10, 18, 24)
	from := floats(j, 2*n, -1, 1)
	buffers := [2]opencl.Memory{result[float32](j, 2*n), result[float32](j, 2*n)}
	for pass := 0; 1<<pass < n; pass++ {
		j.launch(dims(n/2), nil, from, buffers[pass%2], 1<<pass)
		from = buffers[pass%2]
	}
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
	j.launch(dims(n), dims(64), words(j, n), result[float64](j, n), 50, 0.0002, 0.02)
}

func softmax(j *job) {
	const cols, group = 1000, 128
	rows := j.size(5, 2000, 60_000)
	j.launch(dims(rows*group), dims(group), floats(j, rows*cols, -4, 4), result[float32](j, rows*cols), cols, opencl.Local(4*group))
}

func kmeans(j *job) {
	const clusters, dimensions = 24, 20
	n := j.size(1001, 150_001, 3_000_001)
	j.launch(dims(roundUp(n, 256)), dims(256), floats(j, n*dimensions, 0, 1), floats(j, clusters*dimensions, 0, 1),
		result[float32](j, 2*n), n, clusters, dimensions)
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

func gemmVectors(j *job) {
	n := j.size(64, 512, 4096) + 64
	j.launch(dims(n/8, n/4), dims(8, 8), n, floats(j, n*n, -1, 1), floats(j, n*n, -1, 1), result[float32](j, n*n))
}

func chunkMoments(j *job) {
	chunks, chunk := j.size(5, 250, 50_000), j.size(160, 40_000, 800)
	j.launch(dims(chunks), dims(1), floats(j, chunks*chunk, 0, 1), chunk, result[float32](j, 2*chunks))
}

func lineSolve(j *job) {
	j.needDoubles()
	lines, length := j.size(70, 1024, 65536), j.size(9, 256, 256)
	n := lines * length
	j.launch(dims(lines), nil, input(j, uniform[float64](j, 2*n, 0, 1)), length, j.scratch(8*n), result[float64](j, 2*n))
}

func chunkThreshold(j *job) {
	n := j.size(5003, 4_000_003, 4_000_003)
	j.launch(dims(j.size(7, 64, 20_000)), dims(1), floats(j, n, 0, 1), result[float32](j, n), n, float32(0.5))
}

func fftLocal(j *job) {
	const points = 256
	n := points * j.size(3, 4000, 160_000)
	twiddles := make([]complex64, points)
	for i := range twiddles {
		twiddles[i] = complex64(cmplx.Rect(1, -2*math.Pi*float64(i)/points))
	}
	j.launch(dims(n/4), dims(points/4), floats(j, 2*n, -1, 1), result[float32](j, 2*n), input(j, twiddles))
}
