package levelzero

import (
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

const increment = "kernel void increment(global int *a) { a[get_global_id(0)]++; }"

func TestLargeTransfersKeepTheirOrderOnTheCopyEngine(t *testing.T) {
	for device, wanted := range map[string]bool{arcG10: true, tigerLake: false} {
		pose(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				const count, rounds = 1 << 17, 20
				host := make([]int32, count)
				buffer, err := d.Context.NewBuffer(0, 4*count, cl.Data{}, nil)
				d.Own(buffer, err)
				kernel := d.Build(increment, "").Kernel("increment", buffer)
				// Each write takes what the read before it has yet to deliver.
				for range rounds {
					d.Check(d.Queue.Write(buffer, 0, cl.Slice(host), cl.Sync{}))
					d.Check(d.Queue.Launch(kernel, kerneltest.Items(count, 64), cl.Sync{}))
					d.Check(d.Queue.Read(buffer, 0, cl.Slice(host), cl.Sync{}))
				}
				d.Check(d.Queue.Finish())
				if slices.Min(host) != rounds || slices.Max(host) != rounds || strings.Contains(notes(), "copy engine") != wanted {
					d.Errorf("got from %d to %d, with these notes:\n%s", slices.Min(host), slices.Max(host), notes())
				}
			})
		})
	}
}
