package main

import (
	"math"

	"gocl/tests/opencl"
)

// The host code of the kernels for pictures and sound.

func convolve(j *job) {
	const radius = 3
	width, height := j.size(75, 1280, 5120), j.size(41, 720, 2880)
	j.launch(dims(roundUp(width, 16), roundUp(height, 16)), dims(16, 16), floats(j, width*height, 0, 1),
		result[float32](j, width*height), floats(j, (2*radius+1)*(2*radius+1), 0, 0.04), width, height, radius)
}

func raymarch(j *job) {
	width, height := j.size(128, 512, 3840), j.size(72, 288, 2160)
	j.launch(dims(width, height), dims(8, 8), result[float32](j, width*height), width, height)
}

func mandelbrot(j *job) {
	side := j.size(100, 800, 4800)
	j.launch(dims(side, side), nil, result[float32](j, side*side), side, side, 256)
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
	j.launch(dims(roundUp(width, 32), roundUp(height, 8)), dims(32, 8), bytes(j, n),
		bytes(j, n/2), result[uint8](j, 4*n), width, height)
}

func median(j *job) {
	cols, rows := j.size(90, 3840, 11520), j.size(50, 2160, 6480)
	j.launch(dims(roundUp(cols, 16), roundUp(rows, 16)), dims(16, 16), bytes(j, cols*rows),
		result[uint8](j, cols*rows), cols, rows)
}

func fir(j *job) {
	const taps = 63
	n := 48 * j.size(100, 20_000, 500_000)
	j.launch(dims(n), nil, input(j, randomBits[int16](j, n+taps)), input(j, uniform[int16](j, taps, -900, 900)), result[int16](j, n), taps)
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
	j.launch(dims(roundUp(newCols, 32), roundUp(newRows, 8)), nil, bytes(j, 3*cols*rows), 3*cols, 0, rows, cols,
		result[uint8](j, 3*newCols*newRows), 3*newCols, newRows, newCols, 384)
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

// dct8x8 has a basis of sixteenths, which makes every sum exact.
func dct8x8(j *job) {
	width, height := j.size(64, 1920, 7680), j.size(24, 1080, 4320)
	basis := make([]float32, 64)
	for i := range basis {
		basis[i] = float32(math.Round(8*math.Cos(float64(i/8*(i%8*2+1))*math.Pi/16)) / 16)
	}
	j.launch(dims(width, height), dims(8, 8), bytes(j, width*height), result[int16](j, width*height), input(j, basis), width)
}

func blendModes(j *job) {
	width, height := j.size(80, 1280, 5120), j.size(30, 720, 2880)
	n := 4 * width * height
	j.launch(dims(width, height), nil, floats(j, n, 0, 0.999), floats(j, n, 0, 1), result[float32](j, n), 4, float32(0.8))
}

func blockMatch(j *job) {
	across, down := j.size(5, 120, 480), j.size(3, 34, 270)
	width := 16 * (across + 1)
	n := width * 16 * (down + 1)
	j.launch(dims(64, across, down), dims(64, 1, 1), bytes(j, n), bytes(j, n), result[uint32](j, 64*across*down), width)
}

func sobelTile(j *job) {
	cols, rows := j.size(90, 1920, 11520), j.size(50, 1080, 6480)
	j.launch(dims(roundUp(cols, 16), roundUp(rows, 16)), dims(16, 16), bytes(j, cols*rows), result[int16](j, 2*cols*rows), cols, rows)
}

func addBytes(j *job) {
	step, rows := 16*j.size(21, 720, 2160), j.size(10, 2160, 6480)
	j.launch(dims(roundUp(step/16, 16), roundUp(rows, 4)/4), nil, bytes(j, step*rows), bytes(j, step*rows), result[uint8](j, step*rows),
		step, rows, step/16)
}

func demosaic(j *job) {
	const rggb = 0b10_11_01_00
	side := j.size(50, 1000, 6000)
	items := roundUp(side, 16)
	j.launch(dims(items, items), nil, image(j, opencl.R16, side, randomBits[int16](j, side*side)),
		resultImage[float32](j, opencl.RGBAFloat, side), side, side, rggb)
}

func colourCube(j *job) {
	const cube = 33
	side := j.size(48, 800, 6400)
	j.launch(dims(side, side), nil, image(j, opencl.RGBAHalf, side, halves(j, 4*side*side, 0.001, 1.1)),
		resultImage[uint8](j, opencl.RGBA8, side), floats(j, 3*cube*cube*cube, 0, 1), cube)
}

func riceDecode(j *job) {
	const length = 256
	const frameBytes = 3*length + 16 // no code is longer than 24 bits
	n := j.size(100, 4000, 200_000)
	j.launch(dims(n), nil, bytes(j, n*frameBytes), frameBytes, result[int16](j, n*length), length)
}

func blockCompress(j *job) {
	width, height := j.size(80, 1920, 7680), j.size(24, 1080, 4320)
	j.launch(dims(width/4, height/4), nil, bytes(j, 4*width*height), result[uint32](j, width*height/8), width)
}

// fastCorners looks at faint noise with a few bright specks.
func fastCorners(j *job) {
	cols, rows := j.size(90, 1920, 11520), j.size(50, 1080, 6480)
	pixels := uniform[uint8](j, cols*rows, 100, 126)
	for i, speck := range flags(j, len(pixels), 0.01) {
		pixels[i] += 80 * speck
	}
	j.launch(dims(roundUp(cols, 16), roundUp(rows, 16)), nil, input(j, pixels), cols, rows, cols, 20,
		result[uint8](j, cols*rows), result[int32](j, rows))
}
