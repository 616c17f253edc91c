package capture

import (
	"fmt"
	"runtime/debug"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

const increment = "kernel void increment(global int *a) { a[get_global_id(0)]++; }"

// The sizes lie on both sides of those at which gocl or the driver changes its way of copying.
func testTransfers(r rig) {
	const largest = 5 << 20
	q, a, b, host := r.Queue, r.buffer(largest+8), r.buffer(largest+8), r.hostBytes(largest)
	for _, size := range []uint64{1, 100, 64 << 10, 300 << 10, largest} {
		part := cl.Raw(host.Pointer(), size)
		for _, offset := range []uint64{0, 3} {
			r.Check(q.Write(a, offset, part, async))
			r.Check(q.Copy(a, b, offset, 8, size, async))
			r.Check(q.Write(a, offset, part, async)) // the queue is busy now
			r.Check(q.Read(b, offset, part, async))
			r.Check(q.Write(b, offset, part, blocking)) // and has yet to write the source
			mapped, err := q.Map(a, cl.MapRead|cl.MapWrite, offset, size, blocking)
			r.Check(err)
			r.done(func(s cl.Sync) error { return q.Unmap(a, mapped.Pointer(), s) })
		}
	}
	padded, region := cl.Rect{Origin: [3]uint64{1, 2, 3}, RowPitch: 50, SlicePitch: 1000}, [3]uint64{7, 5, 3}
	r.done(func(s cl.Sync) error { return q.WriteRect(a, padded, cl.Rect{}, region, host, s) })
	r.done(func(s cl.Sync) error { return q.CopyRect(a, b, padded, cl.Rect{}, region, s) })
	r.done(func(s cl.Sync) error { return q.ReadRect(b, cl.Rect{}, padded, region, host, s) })
	r.done(func(s cl.Sync) error { return q.Migrate([]*cl.Mem{a, b}, cl.MigrateMemObjectHost, s) })
	r.done(func(s cl.Sync) error { return q.Migrate([]*cl.Mem{a, b}, 0, s) })
}

func testFills(r rig) {
	buffer, pattern := r.buffer(1<<20), make([]byte, 128)
	for i := range pattern {
		pattern[i] = byte(i)
	}
	for size := uint64(1); size <= 128; size *= 2 {
		for _, count := range []uint64{1, 3, 1031, 4096} {
			for _, offset := range []uint64{0, size} {
				r.done(func(s cl.Sync) error { return r.Queue.Fill(buffer, cl.Slice(pattern[:size]), offset, count*size, s) })
			}
		}
	}
}

func testEvents(r rig) {
	other, err := r.Context.NewQueueWithFlags(r.Device.Device, cl.QueueProfilingEnable|cl.QueueOutOfOrderExecModeEnable)
	r.Own(other, err)
	a, b := r.buffer(1024), r.buffer(1024)
	kernel, items := r.Build(increment, "").Kernel("increment", a), kerneltest.Items(256, 0)
	gate, err := r.Context.NewUserEvent()
	r.Own(gate, err)
	var first, second *cl.Event
	err = r.Queue.Launch(kernel, items, cl.Sync{Wait: []*cl.Event{gate}, Event: &first})
	r.Own(first, err)
	err = other.Launch(kernel, items, cl.Sync{Wait: []*cl.Event{first}, Event: &second})
	r.Own(second, err)
	r.Check(gate.SetStatus(cl.Complete))
	r.done(other.Barrier)
	r.done(r.Queue.Marker)
	_, err = second.ProfilingInfo(cl.ProfilingCommandEnd)
	r.Check(err)

	commands, err := r.Queue.NewCommandBuffer(nil)
	r.Own(commands, err)
	_, err = commands.Launch(kernel, items, nil)
	r.Check(err)
	_, err = commands.Copy(a, b, 0, 0, 1024, nil)
	r.Check(err)
	r.Check(commands.Finalize())
	r.done(func(s cl.Sync) error { return commands.Enqueue(nil, s) })
}

func testAllocations(r rig) {
	const size = 64 << 10
	q, program, host, items := r.Queue, r.Build(increment, ""), r.hostBytes(size), kerneltest.Items(64, 0)
	launch := func(argument any) {
		r.Helper()
		r.done(func(s cl.Sync) error { return q.Launch(program.Kernel("increment", argument), items, s) })
	}
	for flags, from := range map[uint64]cl.Data{0: {}, cl.MemAllocHostPtr: {}, cl.MemCopyHostPtr: host, cl.MemUseHostPtr: host} {
		buffer, err := r.Context.NewBuffer(flags, size, from, nil)
		r.Own(buffer, err)
		part, err := buffer.NewSubBuffer(0, 128, 1024)
		r.Own(part, err)
		launch(buffer)
		launch(part)
		r.Check(q.Read(buffer, 0, host, blocking))
	}
	for _, kind := range []uint32{cl.MemTypeHostIntel, cl.MemTypeDeviceIntel, cl.MemTypeSharedIntel} {
		memory, err := r.Context.AllocUSM(kind, r.Device.Device, nil, size, 0)
		r.Check(err)
		r.done(func(s cl.Sync) error { return q.CopyUSM(memory.Pointer(), host.Pointer(), size, s) })
		r.done(func(s cl.Sync) error { return q.FillUSM(memory, cl.Slice([]int32{7}), s) })
		r.done(func(s cl.Sync) error { return q.MigrateUSM(memory, 0, s) })
		launch(cl.Unsized(unsafe.Add(memory.Pointer(), 4)))
		r.Check(r.Context.FreeUSM(memory.Pointer(), true))
	}

	// The host may give mapped memory to a system call, even after another launch.
	svm, err := r.Context.AllocSVM(0, size, 0)
	r.Check(err)
	launch(svm)
	r.Check(q.MapSVM(svm, cl.MapWrite, blocking))
	launch(r.buffer(size))
	_, err = unix.Getrandom(cl.View[byte](svm), 0)
	r.Check(err)
	r.done(func(s cl.Sync) error { return q.UnmapSVM(svm.Pointer(), s) })
	r.done(func(s cl.Sync) error { return q.CopySVM(host.Pointer(), svm.Pointer(), size, s) })
	r.Check(r.Context.FreeSVM(svm.Pointer()))
}

// residentBytes includes what the driver has allocated.
func (r rig) residentBytes() int {
	debug.FreeOSMemory()
	var usage struct{ total, resident int }
	_, err := fmt.Sscan(r.read("/proc/self/statm"), &usage.total, &usage.resident)
	r.Check(err)
	return usage.resident * unix.Getpagesize()
}

// Without the replacing of lists, the fill patterns alone exceed the margin.
func testMemoryStaysFlat(r rig) {
	rounds := 400
	if *long {
		rounds = 10000
	}
	q, a, host := r.Queue, r.buffer(1024), r.hostBytes(1024)
	kernel := r.Build(increment, "").Kernel("increment")
	run := func(rounds int) int {
		for i := range rounds {
			b, err := r.Context.NewBuffer(0, 1024, cl.Data{}, nil)
			r.Check(err)
			r.Check(kernel.SetArgs(b))
			r.Check(q.Fill(a, cl.Slice([]int32{int32(i)}), 0, 1024, async))
			r.Check(q.Fill(a, cl.Slice([]int64{int64(i)}), 0, 1024, async))
			r.Check(q.Write(b, 0, host, async))
			r.Check(q.Launch(kernel, kerneltest.Items(256, 64), async))
			r.Check(q.Copy(b, a, 0, 0, 1024, async))
			r.done(func(s cl.Sync) error { return q.Read(a, 0, host, s) })
			r.Check(b.Release())
		}
		return r.residentBytes()
	}
	const margin = 4 << 20 // Go's runtime takes up to 3 MiB as it settles
	before := run(200)
	growth := run(rounds) - before
	if r.Logf("%d rounds added %d KiB", rounds, growth>>10); growth > margin {
		r.Error("the process grows")
	}
}
