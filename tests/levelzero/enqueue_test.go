package levelzero

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

// The host reads the CPU's log of children in place, so only another device has it copied.
func TestChildrenPassPacketsOn(t *testing.T) {
	onStandIn(t, pvc, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			const count = 40 // more than the log's first copy holds
			d.Own(d.Context.NewQueue(d.Device, cl.Properties{cl.QueueProperties, cl.QueueOnDevice | cl.QueueOnDeviceDefault | cl.QueueOutOfOrderExecModeEnable}))
			pipe, err := d.Context.NewPipe(0, 4, count, nil)
			d.Own(pipe, err)
			p := d.Build(`#define LATER(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), __VA_ARGS__)
			kernel void put(write_only pipe int to) {
				int id = get_global_id(0);
				LATER(^{ LATER(^{ write_pipe(to, &id); }); });
			}
			kernel void take(read_only pipe int from, global int *seen) {
				int id;
				if (read_pipe(from, &id) == 0)
					atomic_inc(seen + id);
			}`, "-cl-std=CL2.0")
			seen := make([]int32, count)
			p.Run("put", kerneltest.Items(count, 0), pipe)
			if p.Run("take", kerneltest.Items(count, 0), pipe, seen); slices.Min(seen) != 1 {
				d.Errorf("got %d", seen)
			}
		})
	})
}
