package levelzero

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"gocl/cl"
	"gocl/hw"
	"gocl/internal/kerneltest"
)

const increment = "kernel void increment(global int *a) { a[get_global_id(0)]++; }"

func TestLargeTransfersKeepTheirOrderOnTheCopyEngine(t *testing.T) {
	for device, wanted := range map[string]bool{arcG10: true, tigerLake: false} {
		onStandIn(t, device, func(t *testing.T) {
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
				if slices.Min(host) != rounds || slices.Max(host) != rounds || strings.Contains(driverLog(), "copy engine") != wanted {
					d.Errorf("got from %d to %d, with this log:\n%s", slices.Min(host), slices.Max(host), driverLog())
				}
			})
		})
	}
}

func TestEveryByteOfTheLargestBufferIsReached(t *testing.T) {
	for device, over4GiB := range map[string]bool{arcG10: false, pvc: true} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				size := theDevice(t).Info().MaxAllocation
				largest, err := d.Context.NewBuffer(0, size, cl.Data{}, nil)
				d.Own(largest, err)
				d.Check(d.Queue.Fill(largest, cl.Slice([]int32{5}), size-8, 8, cl.Sync{}))
				d.Build("kernel void k(global int *a, ulong i) { a[i]++; }", "").Run("k", kerneltest.Items(1, 1), largest, size/4-1)
				got := make([]int32, 2)
				d.Check(d.Queue.Read(largest, size-8, cl.Slice(got), blocking))
				if !slices.Equal(got, []int32{5, 6}) || size > 1<<32 != over4GiB {
					d.Errorf("%d bytes end in %v", size, got)
				}
			})
		})
	}
}

func TestFillsLeaveNoPatternsBehind(t *testing.T) {
	for _, device := range []string{oldSkylake, arcG10} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				got, want := make([]int32, 2500), make([]int32, 2500)
				buffer, err := d.Context.NewBuffer(0, uint64(4*len(got)), cl.Data{}, nil)
				d.Own(buffer, err)
				for i := range want {
					want[i] = int32(i)
					d.Check(d.Queue.Fill(buffer, cl.Slice(want[i:i+1]), uint64(4*i), uint64(4*(len(want)-i)), cl.Sync{}))
				}
				if d.Check(d.Queue.Read(buffer, 0, cl.Slice(got), blocking)); !slices.Equal(got, want) {
					d.Errorf("got %v", got)
				}
			})
		})
	}
}

func TestTwoBytePatternsFillAnyRange(t *testing.T) {
	onStandIn(t, oldSkylake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			const count = 6
			for first := range uint64(count) {
				for end := first + 1; end <= count; end++ {
					got, want := make([]uint16, count), make([]uint16, count)
					copy(want[first:end], slices.Repeat([]uint16{0x1234}, count))
					buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, 2*count, cl.Slice(got), nil)
					d.Own(buffer, err)
					d.Check(d.Queue.Fill(buffer, cl.Slice(want[first:first+1]), 2*first, 2*(end-first), cl.Sync{}))
					if d.Check(d.Queue.Read(buffer, 0, cl.Slice(got), blocking)); !slices.Equal(got, want) {
						d.Errorf("got %x, want %x", got, want)
					}
				}
			}
		})
	})
}

// The kernel hangs, so the queue is sure to be busy.
func TestSmallUploadsDoNotWaitForTheQueue(t *testing.T) {
	onStandIn(t, arcG10, func(t *testing.T) {
		device := theDevice(t)
		image := copyBufferImage(t, device)
		program, _ := device.Load(&image)
		queue, _ := device.NewQueue()
		buffer, _ := device.Allocate(hw.DeviceMemory, 4<<20)
		pinned, _ := device.Allocate(hw.HostMemory, 64)
		pageable, one := make([]byte, 4<<20), [3]uint32{1, 1, 1}
		err := queue.Launch(&hw.Launch{Kernel: program.Symbols()[0], Groups: one, GroupSize: one, Arguments: make([]byte, image.Kernel.BlockSize)})
		upload := func(src hw.Side, size uint64) {
			err = errors.Join(err, queue.Copy(&hw.Copy{Dst: hw.Side{Address: buffer}, Src: src, Size: [3]uint64{size, 1, 1}}))
		}
		upload(hw.Side{Address: pinned}, 64)
		for _, size := range []uint64{4, 100 << 10, 4 << 20, 4} {
			upload(hw.Side{Address: hw.Address(unsafe.Pointer(&pageable[0])), Host: true}, size)
		}
		if err = errors.Join(err, queue.Close(), program.Close()); err != nil || strings.Contains(driverLog(), "waits") {
			t.Errorf("got %v, with this log:\n%s", err, driverLog())
		}
	}, "STANDIN_HANG=1")
}
