package levelzero

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"gocl/cl"
	"gocl/hw"
	"gocl/internal/contain"
	"gocl/internal/kerneltest"
)

// Go ends the process if its signal arrives on another stack than the one that it set aside.
func TestFaultsStayRecoverableUnderTheDriversHandler(t *testing.T) {
	for _, device := range []string{oldArc, arcG10} {
		onStandIn(t, device, func(t *testing.T) {
			var null *int
			fault := func() {
				if contain.Call(func() error { *null = 1; return nil }) == nil {
					t.Error("the fault went unnoticed")
				}
			}
			d := theDevice(t)
			fault()
			if _, err := d.Allocate(hw.SharedMemory, 64); err != nil {
				t.Fatal(err)
			}
			fault()
		})
	}
}

func TestSVMLiesWhereAtomicsWork(t *testing.T) {
	for _, device := range []string{oldArc, tigerLake} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				const half = 1 << 16
				svm, err := d.Context.AllocSVM(0, 2*4*half, 0)
				d.Check(err)
				defer d.Context.FreeSVM(svm.Pointer())
				counts, all := cl.View[int32](svm), kerneltest.Items(half, 0)
				first, second := cl.Slice(counts[:half]), cl.Slice(counts[half:])
				p := d.Build("kernel void k(global int *a) { for (int i = 0; i < 10; i++) atomic_inc(a + get_global_id(0)); }", "")
				d.Check(d.Queue.FillSVM(svm, cl.Slice([]int32{1}), cl.Sync{}))
				d.Check(d.Queue.Launch(p.Kernel("k", first), all, cl.Sync{}))

				// One half stays the host's, even for a system call, while a kernel works on the other.
				d.Check(d.Queue.MapSVM(first, cl.MapRead|cl.MapWrite, blocking))
				d.Check(d.Queue.Launch(p.Kernel("k", second), all, cl.Sync{}))
				_, err = unix.Getrandom(cl.View[byte](first)[:4], 0)
				d.Check(err)
				counts[0] = 11
				d.Check(d.Queue.UnmapSVM(first.Pointer(), cl.Sync{}))

				d.Check(d.Queue.Launch(p.Kernel("k", first), all, cl.Sync{}))
				d.Check(d.Queue.Launch(p.Kernel("k", second), all, cl.Sync{}))
				d.Check(d.Queue.MapSVM(svm, cl.MapRead, blocking))
				if slices.Min(counts) != 21 || slices.Max(counts) != 21 || strings.Contains(driverLog(), "atomics") {
					d.Errorf("got from %d to %d, with this log:\n%s", slices.Min(counts), slices.Max(counts), driverLog())
				}
			})
		})
	}
}
