package main

import (
	"io/fs"
	"math"
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	large := make([]uint8, 1<<20)
	changed := slices.Clone(large)
	changed[1] = 1 // between two samples
	for _, c := range []struct {
		name      string
		workload  workload
		got, want output
		agree     bool
	}{
		{"close floats", workload{tolerance: 1e-3}, summarize([]float32{1.001, 2}), summarize([]float32{1, 2}), true},
		{"distant floats", workload{tolerance: 1e-3}, summarize([]float32{1.01, 2}), summarize([]float32{1, 2}), false},
		{"NaN", workload{tolerance: 1}, summarize([]float64{math.NaN()}), summarize([]float64{1}), false},
		{"an allowed outlier", workload{outliers: 0.5}, summarize([]float32{9, 2}), summarize([]float32{1, 2}), true},
		{"integers have no tolerance", workload{tolerance: 1}, summarize([]int32{100}), summarize([]int32{101}), false},
		{"an integer outside the sample", workload{}, summarize(changed), summarize(large), false},
	} {
		if err := c.workload.compareOutput(c.got, c.want); (err == nil) != c.agree {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}

func TestEveryKernelHasAWorkload(t *testing.T) {
	var want []string
	for _, w := range kernelWorkloads() {
		want = append(want, "kernels/"+w.name+".cl")
	}
	slices.Sort(want)
	if files, _ := fs.Glob(kernelSources, "kernels/*"); !slices.Equal(files, want) {
		t.Errorf("the files are %v, the workloads %v", files, want)
	}
}
