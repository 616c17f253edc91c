package main

import (
	"math"

	"gocl/tests/opencl"
)

// The host code of the kernels for neural networks.

// halves returns the bits of n halves between two positive bounds.
func halves(j *job, n int, low, high float64) []uint16 {
	const droppedBits, biasGap = 13, (127 - 15) << 10
	data := make([]uint16, n)
	for i, value := range uniform[float32](j, n, low, high) {
		data[i] = uint16(math.Float32bits(value)>>droppedBits - biasGap)
	}
	return data
}

func quantizedMatvec(j *job) {
	const blocks, blockShorts = 128, 9
	rows := j.size(10, 2048, 65_536)
	weights := randomBits[int16](j, rows*blocks*blockShorts)
	for i, scale := range halves(j, rows*blocks, 0.01, 0.1) {
		weights[i*blockShorts] = int16(scale)
	}
	j.options = languageThree
	j.launch(dims(64*rows), dims(64), input(j, weights), floats(j, 32*blocks, -1, 1), result[float32](j, rows), blocks)
}

func convInt8(j *job) {
	const inSlices, outSlices = 8, 8
	side := j.size(14, 112, 896)
	j.launch(dims(roundUp(side, 8), roundUp(side, 4), outSlices), dims(8, 4, 2), bytes(j, 4*inSlices*side*side),
		bytes(j, 16*9*inSlices*outSlices), input(j, uniform[int32](j, 4*outSlices, -9000, 9000)),
		result[uint8](j, 4*outSlices*side*side), side, side, inSlices, outSlices, float32(0.001))
}

func layerNorm(j *job) {
	const length, group = 768, 64
	rows := j.size(9, 2000, 50_000)
	j.options = languageThree
	j.launch(dims(group*rows), dims(group), input(j, halves(j, rows*length, 0.01, 4)), input(j, halves(j, length, 0.5, 1.5)),
		result[float32](j, rows*length), length, opencl.Local(4*group))
}
