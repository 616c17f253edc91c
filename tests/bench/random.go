package main

import "math/rand/v2"

// randomSource gives every process the same inputs: its zero value is the seed.
type randomSource = rand.PCG

// uniform returns n numbers from low up to, but not including, high.
func uniform[T number](j *job, n int, low, high float64) []T {
	data := make([]T, n)
	step := (high - low) / (1 << 53)
	for i := range data {
		data[i] = T(low + step*float64(int64(j.random.Uint64()>>11)))
	}
	return data
}

// randomBits returns n integers with every bit random.
func randomBits[T uint8 | int16 | uint32 | uint64](j *job, n int) []T {
	data := make([]T, n)
	for i := range data {
		data[i] = T(j.random.Uint64())
	}
	return data
}

// nearby returns an index below n within reach of i, as meshes and molecules have them.
func nearby(j *job, i, reach, n int) int32 {
	return int32((i + int(j.random.Uint64()%uint64(reach))) % n)
}
