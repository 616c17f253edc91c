package main

import (
	"fmt"
	"hash/crc32"
	"math"

	"gocl/tests/opencl"
)

type number interface {
	uint8 | int16 | int32 | uint32 | uint64 | float32 | float64
}

// output is what a worker tells of one result buffer.
type output struct {
	// Sample holds evenly spaced elements: all of them, at the sizes of -check.
	Sample []float64
	// Exact says that the elements are integers, all covered by Checksum.
	Exact    bool
	Checksum uint32
}

func summarize[T number](data []T) output {
	if isInteger := T(1)/2 == 0; !isInteger {
		return output{Sample: sample(data)}
	}
	return output{Sample: sample(data), Exact: true, Checksum: crc32.ChecksumIEEE(opencl.Bytes(data))}
}

func sample[T number](data []T) []float64 {
	const most = 1 << 17
	stride := len(data)/most | 1 // odd, so that it meets every lane and every channel
	values := make([]float64, 0, len(data)/stride+1)
	for i := 0; i < len(data); i += stride {
		values = append(values, float64(data[i]))
	}
	return values
}

// compare returns how two devices' results differ, or nil if they agree.
func (w workload) compare(got, want []output) error {
	for i := range want {
		if err := w.compareOutput(got[i], want[i]); err != nil {
			return fmt.Errorf("result %d: %w", i, err)
		}
	}
	return nil
}

func (w workload) compareOutput(got, want output) error {
	var typical float64
	for _, value := range want.Sample {
		typical += math.Abs(value) / float64(len(want.Sample))
	}
	tolerance := w.tolerance
	if want.Exact {
		tolerance = 0
	}
	var wrong []int
	for i, value := range want.Sample {
		// Written so that a NaN on either side is wrong.
		if agrees := math.Abs(got.Sample[i]-value) <= tolerance*(math.Abs(value)+typical); !agrees {
			wrong = append(wrong, i)
		}
	}
	if float64(len(wrong)) > w.outliers*float64(len(want.Sample)) {
		first := wrong[0]
		return fmt.Errorf("%d of %d samples differ; sample %d is %v against %v",
			len(wrong), len(want.Sample), first, got.Sample[first], want.Sample[first])
	}
	if got.Checksum != want.Checksum {
		return fmt.Errorf("the checksum is %#x against %#x", got.Checksum, want.Checksum)
	}
	return nil
}
