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

// GROMACS does this on a device that names Intel.
func TestSmallSubGroupsRunInStepAsAWarp(t *testing.T) {
	const source = `int any_of_warp(volatile local int *vote, bool mine) {
		if (mine) *vote = 1;
		int result = *vote;
		*vote = 0;
		return result;
	}
	__attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int *out) {
		local int votes[2];
		int id = get_local_id(0);
		votes[id / 32] = 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[id] = any_of_warp(votes + id / 32, id == 31) + 2 * sub_group_reduce_add(id) + 1000 * work_group_scan_inclusive_add(1);
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		d.OnlyCPU("a GPU's own warps may be narrower")
		out := make([]int32, 64)
		d.Build(source, "-cl-std=CL3.0").Run("k", kerneltest.Items(64, 64), out)
		for id, got := range out {
			if want := 1 - id/32 + 2*(id/8*64+28) + 1000*(id+1); int(got) != want {
				d.Fatalf("item %d gives %d, want %d", id, got, want)
			}
		}
	})
}

func TestThePreferredMultipleRunsInStep(t *testing.T) {
	// Each item reads what the item at the other end of its run has just written.
	const source = `kernel void k(global int *out, local int *argument, int run) {
		local int variable[256];
		int id = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
		CELLS[id] = 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		CELLS[id] = id;
		int seen = CELLS[id ^ (run - 1)];
		CELLS[id] = -1;
		out[id] = seen;
	}
	kernel void probe(global int *out) { out[get_local_id(0)] = 0; }`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, cells := range []string{"variable", "argument"} {
			for _, tuning := range []string{"", "1", "8r", "32u"} {
				d.Setenv(settings.CPUTuning.Name, tuning)
				p := d.Build(source, "-DCELLS="+cells)
				run := int32(0)
				for _, name := range []string{"k", "probe"} { // GROMACS asks a kernel like the second
					multiple, err := p.Kernel(name).GroupInfo(d.Device, cl.KernelPreferredWorkGroupSizeMultiple)
					d.Check(err)
					run = max(run, int32(multiple.(uint64)))
				}
				for _, group := range [][]uint64{{4, 4, 16}, {256, 1, 1}, {8, 32, 1}, {24, 4, 1}, {16, 16, 1}, {1, 64, 1}} {
					out := make([]int32, group[0]*group[1]*group[2])
					p.Run("k", cl.NDRange{Global: group, Local: group}, out, cl.LocalMemory(1024), run)
					for id, got := range out {
						if got != int32(id)^(run-1) || run < target.CPULockStep {
							d.Fatalf("%s, tuning %q, group %v, runs of %d: item %d saw %d", cells, tuning, group, run, id, got)
						}
					}
				}
			}
		}
	})
}

func TestLocalMemoryWithoutRacesLeavesTheWidthFree(t *testing.T) {
	for _, body := range []string{
		"out[id] = work_group_scan_inclusive_add(in[id]);",
		"local uint a[128]; a[id % 64] = in[id]; a[id % 64 + 64] = id; barrier(1); out[id] = a[n] + a[id % 128];",
		"volatile local uint bins[64]; bins[id % 64] = 0; barrier(1); atomic_inc(&bins[in[id] % 64]); barrier(1); out[id] = bins[id % 64];",
	} {
		if counts := hotOperations(t, body, target.Tuning{Width: 8}); counts["load i32x8"] == 0 {
			t.Errorf("no gang of 8 for %s: %v", body, counts)
		}
	}
}
