package levelzero

import (
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

func TestLargestGroupFitsCodeForAnySize(t *testing.T) {
	onStandIn(t, lunarLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			// The last group is smaller, and runs code that is compiled for no size.
			counts := make([]int32, 2047)
			d.Build(increment, "-cl-std=CL3.0").Run("increment", kerneltest.Items(len(counts), 1024), counts)
			if slices.Min(counts) != 1 || !strings.Contains(driverLog(), "128-GRF") {
				d.Errorf("the least count is %d, from these modules:\n%s", slices.Min(counts), driverLog())
			}
		})
	})
}

// Intel's CPU runtime ends a sub-group with each row, so this tells most when it runs the kernels.
func TestSubGroupsSpanRows(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			p := d.Build(`kernel void k(global uint *places) {
				places[get_global_linear_id()] = work_group_scan_exclusive_add(1) == get_local_linear_id() &&
					get_sub_group_local_id() == get_local_linear_id() % get_max_sub_group_size();
			}`, "-cl-std=CL3.0")
			for _, global := range [][]uint64{{8, 6, 10}, {7, 5, 9}} {
				right := make([]uint32, global[0]*global[1]*global[2])
				if p.Run("k", cl.NDRange{Global: global, Local: []uint64{4, 3, 5}}, right); slices.Contains(right, 0) {
					d.Errorf("over %v, item %d is misplaced", global, slices.Index(right, 0))
				}
			}
		})
	})
}
