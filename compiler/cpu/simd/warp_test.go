package simd_test

import (
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
	"gocl/target"
)

func TestAWarpRunsInStepThroughVolatileMemory(t *testing.T) {
	const source = `kernel void k(global int *out) {
		volatile local int sums[64];
		int id = get_local_id(1) * get_local_size(0) + get_local_id(0);
		sums[id] = id + 1;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (id < 32)
			for (int step = 32; step > 0; step /= 2) sums[id] += sums[id + step];
		if (id == 0) *out = *sums;
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		d.OnlyCPU("a GPU's own warps may be narrower")
		for _, tuning := range []string{"1", "8", "16u", "64r"} {
			for _, group := range [][]uint64{{64, 1}, {8, 8}, {4, 16}, {32, 2}} {
				d.Setenv(settings.CPUTuning.Name, tuning)
				out := make([]int32, 1)
				d.Build(source, "").Run("k", cl.NDRange{Global: group, Local: group}, out)
				if out[0] != 64*65/2 {
					d.Errorf("tuning %s, a group of %v: the sum is %d", tuning, group, out[0])
				}
			}
		}
	})
}

func TestOtherVolatileMemoryLeavesTheWidthFree(t *testing.T) {
	for _, body := range []string{
		"out[id] = work_group_scan_inclusive_add(in[id]);",
		"volatile local uint bins[64]; bins[id % 64] = 0; barrier(1); atomic_inc(&bins[in[id] % 64]); barrier(1); out[id] = bins[id % 64];",
	} {
		if counts := hotOperations(t, body, target.Tuning{Width: 8}); counts["load i32x8"] == 0 {
			t.Errorf("no gang of 8 for %s: %v", body, counts)
		}
	}
}
