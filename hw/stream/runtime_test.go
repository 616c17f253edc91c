package stream_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"gocl/cl"
)

// These tests go through package cl, for what it and the driver do together.

// onStandInAndGPUs runs a test on the stand-in for CUDA, and on the machine's GPUs.
func onStandInAndGPUs(t *testing.T, test func(*testing.T, *cl.Context, *cl.Queue)) {
	run := func(t *testing.T, p *cl.Platform) {
		devices, err := p.Devices(cl.DeviceTypeGPU)
		if err != nil {
			t.Skip(err)
		}
		context := must(p.NewContext(devices[:1], nil, nil))
		queue := must(context.NewQueue(devices[0], nil))
		test(t, context, queue)
		if err := errors.Join(queue.Finish(), queue.Release(), context.Release()); err != nil {
			t.Error(err)
		}
	}
	t.Run("StandIn", func(t *testing.T) { run(t, cl.NewPlatform(variantRig(t, vendors[0]).device)) })
	t.Run("GPU", func(t *testing.T) { run(t, cl.Default()) })
}

func TestCoarseSVMActsAsOneMemory(t *testing.T) {
	onStandInAndGPUs(t, func(t *testing.T, context *cl.Context, q *cl.Queue) {
		r, block := &rig{T: t}, cl.Sync{Block: true}
		for _, size := range []uint64{64 << 10, 100_000, 64 << 10, 5 << 20} {
			whole := must(context.AllocSVM(0, size, 0))
			host, want := cl.View[byte](whole), bytes.Repeat([]byte{1}, int(size))
			part := func(start, end int) cl.Data { return cl.Slice(host[start:end]) }
			write := func(at int, b byte) { host[at], want[at] = b, b }
			expect := func(step string, got []byte, start int) {
				if !bytes.Equal(got, want[start:][:len(got)]) {
					t.Errorf("%d bytes differ after %s", size, step)
				}
			}
			r.ok(q.FillSVM(whole, cl.Slice([]byte{1}), cl.Sync{}))
			r.ok(q.MapSVM(part(100, 300), cl.MapWrite, cl.Sync{}))
			r.ok(q.MapSVM(part(5000, 5002), cl.MapWriteInvalidateRegion, block))
			expect("a map", host[100:300], 100)
			write(150, 2)
			write(5000, 3)
			write(5001, 4)

			got := make([]byte, size)
			r.ok(q.CopySVM(cl.Slice(got).Pointer(), whole.Pointer(), size, block))
			expect("a copy from mapped memory", got, 0)
			write(101, 5)
			r.ok(q.FillSVM(part(290, 310), cl.Slice([]byte{6}), block))
			copy(want[290:310], bytes.Repeat([]byte{6}, 20))
			expect("a fill of mapped memory", host[100:300], 100)
			r.ok(q.UnmapSVM(part(100, 101).Pointer(), cl.Sync{}))
			r.ok(q.UnmapSVM(part(5000, 5001).Pointer(), cl.Sync{}))

			buffer := must(context.NewBuffer(cl.MemUseHostPtr, size, whole, nil))
			r.ok(q.Write(buffer, 7, cl.Slice([]byte{7}), block))
			want[7] = 7
			mapped := must(q.Map(buffer, cl.MapRead|cl.MapWrite, 0, size, block))
			expect("the map of a buffer", cl.View[byte](mapped), 0)
			write(int(size-1), 8)
			r.ok(errors.Join(q.Unmap(buffer, mapped.Pointer(), cl.Sync{}), q.Read(buffer, 0, cl.Slice(got), block), buffer.Release()))
			expect("the unmap of a buffer", got, 0)

			r.ok(q.MapSVM(whole, cl.MapWrite, block)) // and the next allocation must not inherit this mapping
			r.ok(context.FreeSVM(whole.Pointer()))
		}
	})
}

func TestAnExclusiveGPUIsHeldOnlyByContexts(t *testing.T) {
	r := variantRig(t, vendors[0], "-DMODE=CU_COMPUTEMODE_EXCLUSIVE_PROCESS")
	platform := cl.NewPlatform(r.device)
	devices := must(platform.Devices(cl.DeviceTypeGPU))
	for range 2 {
		ask(r.library, "standin_occupy")
		if _, err := platform.NewContext(devices, nil, nil); cl.CodeOf(err) != cl.DeviceNotAvailable || must(devices[0].Info(cl.DeviceAvailable)) != false {
			t.Errorf("another process's GPU is available, or gives %v", err)
		}
		ask(r.library, "standin_vacate")
		if must(devices[0].Info(cl.DeviceAvailable)) != true || ask(r.library, "standin_retained") != 0 {
			t.Error("a free GPU is not available, or asking took it")
		}

		context := must(platform.NewContext(devices, nil, nil))
		q := must(context.NewQueueWithFlags(devices[0], cl.QueueProfilingEnable))
		buffer := must(context.NewBuffer(cl.MemCopyHostPtr, 3<<20, cl.Slice(make([]byte, 3<<20)), nil))
		svm := must(context.AllocSVM(0, 1<<20, 0)) // which the context frees
		var event *cl.Event
		r.ok(q.MapSVM(svm, cl.MapRead, cl.Sync{}))
		r.ok(q.Fill(buffer, cl.Slice([]byte{1}), 0, 64, cl.Sync{Event: &event}))
		r.ok(errors.Join(context.Release(), q.Finish(), q.Release(), buffer.Release()))
		if ask(r.library, "standin_retained") != 1 {
			t.Error("the GPU was given back while an event holds its context")
		}
		r.ok(event.Release())
		for start := time.Now(); ask(r.library, "standin_retained") != 0; time.Sleep(time.Millisecond) {
			if time.Since(start) > 20*time.Second {
				t.Fatal("the GPU is still locked")
			}
		}
	}
}
