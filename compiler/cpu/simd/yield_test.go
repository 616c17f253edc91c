package simd_test

import (
	"testing"

	"gocl/internal/kerneltest"
)

// Each sub-group, or each work-item, waits for the one after it. So the first can go on only when all others have.
func TestWorkItemsMayWaitForLaterOnes(t *testing.T) {
	const source = `kernel void k(global int *out) {
		local atomic_int turn;
		local int order[96];
		int id = get_local_id(0), self = SELF;
		if (id == 0) atomic_init(&turn, COUNT - 1);
		barrier(CLK_LOCAL_MEM_FENCE);
		order[id] = 0;
		while (atomic_load(&turn) != self) {}
		if (IS_LEADER) atomic_store(&turn, self - 1);
		order[id] = id + 1;
		out[get_global_id(0)] = RESULT;
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		d.OnlyCPU("a GPU's work-items run in step")
		for _, who := range []string{
			"-DSELF=id -DCOUNT=96 -DIS_LEADER=1",
			"-DSELF=get_sub_group_id() -DCOUNT=get_num_sub_groups() -DIS_LEADER=sub_group_all(1)&&get_sub_group_local_id()==0",
		} {
			for result, want := range map[string]func(id int32) int32{
				"(barrier(CLK_LOCAL_MEM_FENCE),order[95-id])": func(id int32) int32 { return 96 - id },
				"work_group_scan_inclusive_add(order[id])":    func(id int32) int32 { return (id + 1) * (id + 2) / 2 },
			} {
				out := make([]int32, 2*96)
				d.Build(source, "-cl-std=CL3.0 -DRESULT="+result+" "+who).Run("k", kerneltest.Items(len(out), 96), out)
				for i, got := range out {
					if got != want(int32(i%96)) {
						d.Fatalf("%s, %s: got %v", who, result, out)
					}
				}
			}
		}
	})
}

func TestAWaitNeedsNoBarrier(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		d.OnlyCPU("a GPU's work-items run in step")
		out := make([]int32, 50)
		d.Build(`kernel void k(global int *out) {
			int id = get_global_id(0), kept[3] = {id, 2 * id, 3 * id}, next = 1;
			if (id < 49)
				while ((next = atomic_add(&out[id + 1], 0)) == 0) {}
			atomic_xchg(&out[id], next + kept[next % 3] - (next % 3 + 1) * id + 1);
		}`, "").Run("k", kerneltest.Items(50, 50), out)
		for id, got := range out {
			if got != int32(51-id) {
				d.Fatalf("got %v", out)
			}
		}
	})
}
