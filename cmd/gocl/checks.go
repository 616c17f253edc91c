package main

import (
	"math"
	"math/bits"

	"gocl/compiler/ir"
)

// The shape of every check in selftest.cl.
const (
	checkItems, checkGroup  = 1000, 40
	imageWidth, imageHeight = 40, 25
)

func checkInput(i uint32) uint32 { return i * 2654435761 }

// check gives the word that a kernel of selftest.cl should leave for each work-item.
type check struct {
	kernel string
	// tolerance is in units in the last place, for words that hold floats.
	tolerance uint32
	want      func(i uint32) uint32
}

var checks = []check{
	{"integers", 0, func(i uint32) uint32 {
		x := checkInput(i)
		high, _ := bits.Mul32(x, checkInput(checkItems-1-i))
		return high + bits.RotateLeft32(x, int(i)) + x/(i+1) + uint32(bits.OnesCount32(x)) + min(i%256+200, 255)
	}},
	{"branches", 0, func(i uint32) (steps uint32) {
		for n := i + 1; n != 1 && steps < 100; steps++ {
			n = [2]uint32{n / 2, 3*n + 1}[n%2]
		}
		return steps
	}},
	{"private_arrays", 0, func(i uint32) uint32 {
		k := (checkInput(i)%37 + 37 - i%37) % 37
		return k * k
	}},
	{"vectors", 0, func(i uint32) (word uint32) {
		for x, lane := checkInput(i), 0; lane < 4; x, lane = x>>8, lane+1 {
			word = word<<8 | min(2*(x&255), 255)
		}
		return word
	}},
	{"barriers", 0, func(i uint32) uint32 { return checkInput(i - i%checkGroup + checkGroup - 1 - (i+1)%checkGroup) }},
	{"atomics", 0, func(i uint32) uint32 {
		if i >= 10 {
			return 0
		}
		return 100*i + 49500
	}},
	{"work_groups", 0, func(i uint32) uint32 { return (2*i - i%checkGroup) * (i%checkGroup + 1) / 2 }},
	{"sub_groups", 0, func(i uint32) uint32 { return i }},
	{"variables", 0, func(i uint32) uint32 { return [2]uint32{7, [...]uint32{2, 3, 5, 7, 11, 13, 17}[i%7]}[i%2] }},
	{"images", 0, func(i uint32) uint32 { return checkInput(i/50*imageWidth+min(i%50, imageWidth-1)) >> 8 & 255 }},
	{"halves", 0, func(i uint32) uint32 { return uint32(ir.FloatToHalf(float64(2*i + 1025))) }},
	{"maths", 16, func(i uint32) uint32 {
		x := float64(float32(i) * 0.37)
		return math.Float32bits(float32(3 + math.Sin(x) + math.Exp(-x) + math.Log(1+x) + math.Pow(x, float64(float32(0.3))) + math.Sqrt(x)))
	}},
	{"doubles", 2, func(i uint32) uint32 { return math.Float32bits(float32(2 + math.Cos(float64(i)*0.37))) }},
}
