package amdgpu_test

import (
	"testing"

	"gocl/target"
)

// LLVM ends the process at an intrinsic that the GPU lacks, and the clock's differs by generation.
func TestClocksCompile(t *testing.T) {
	forFamilies(t, func(t *testing.T, on *target.Target, _ int) {
		image, err := generalImage(on, "kernel void k(global ulong *p) { p[0] = clock_read_sub_group(); p[1] = clock_read_device(); }")
		checkMetadata(t, on, image, err)
	})
}
