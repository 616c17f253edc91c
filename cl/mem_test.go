package cl_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"unsafe"

	"gocl/cl"
)

func counting(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(i*7 + i>>8)
	}
	return b
}

func TestFillsOfEveryPatternAtEveryOffset(t *testing.T) {
	eachMemory(t, func(r *rig) {
		const size = 512
		q := r.queue(0, 0)
		misaligned, err := r.NewBuffer(cl.MemUseHostPtr, size, cl.Slice(make([]byte, size+3)[3:]), nil)
		for _, m := range []*cl.Mem{r.buffer(size), keep(r, misaligned, err)} {
			for length := 1; length <= 128; length *= 2 {
				pattern := counting(length + 1)[1:]
				for offset := 0; offset < size; offset += length {
					count := 1 + offset/length%3
					count = min(count, (size-offset)/length)
					want := make([]byte, size)
					copy(want[offset:], bytes.Repeat(pattern, count))
					r.ok(filler(q, m, 0)(cl.Sync{}))
					r.ok(q.Fill(m, cl.Slice(pattern), uint64(offset), uint64(count*length), cl.Sync{}))
					if !bytes.Equal(contents[byte](r, q, m), want) {
						r.Fatalf("%d patterns of %d bytes at %d are wrong", count, length, offset)
					}
				}
			}
		}
	})
}

func TestOnlyTheNeededBytesMove(t *testing.T) {
	r := newRig(t, host, separate)
	cpu, gpu, m := r.queue(0, 0), r.queue(1, 0), bufferOf(r, counting(4096))
	moved := func(what string, want uint64, do func() error) {
		before := r.fakes[1].Counts().CopiedBytes
		r.ok(do())
		if got := r.fakes[1].Counts().CopiedBytes - before; got != want {
			t.Errorf("%s moved %d bytes, not %d", what, got, want)
		}
	}
	sub, err := m.NewSubBuffer(0, 1024, 256)
	keep(r, sub, err)
	moved("a sub-buffer", 256, func() error { return gpu.Migrate([]*cl.Mem{sub}, 0, block) })
	moved("the rest", 4096-256, func() error { return gpu.Migrate([]*cl.Mem{m}, 0, block) })
	moved("a fill", 0, func() error { return filler(gpu, sub, 9)(block) })
	moved("a read", 256, func() error { return cpu.Read(m, 0, cl.Slice(make([]byte, 4096)), block) })
	moved("fresh memory", 0, func() error { return gpu.Migrate([]*cl.Mem{r.buffer(64)}, 0, block) })
}

func TestMappingAFewBytesPinsNothingLarge(t *testing.T) {
	r := newRig(t, separate)
	q, m := r.queue(0, 0), r.buffer(32<<20)
	r.ok(q.Write(m, 1<<20, cl.Slice([]byte{8, 9}), block))
	mapped, err := q.Map(m, cl.MapRead, 1<<20, 2, block)
	r.ok(err)
	if got, live := cl.View[byte](mapped), r.fakes[0].Counts().Live; got[1] != 9 || live["allocation"] != 1 {
		t.Errorf("got %d, with %v", got, live)
	}
}

func TestTheCPUUsesHostMemoryInPlace(t *testing.T) {
	r := newRig(t, host)
	q, memory := r.queue(0, 0), make([]byte, 1000)
	m, err := r.NewBuffer(cl.MemUseHostPtr, 1000, cl.Slice(memory), nil)
	r.ok(filler(q, keep(r, m, err), 3)(cl.Sync{}))
	mapped, err := q.Map(m, cl.MapRead|cl.MapWrite, 10, 20, block)
	r.ok(err)
	r.ok(q.Unmap(m, mapped.Pointer(), block))
	r.ok(q.Read(m, 0, cl.Slice(memory), block))
	if counts := r.fakes[0].Counts(); mapped.Pointer() != unsafe.Pointer(&memory[10]) || memory[999] != 3 ||
		counts.CopiedBytes+uint64(counts.Calls["Allocate"]) != 0 {
		t.Errorf("mapped at %p for %p, with %+v", mapped.Pointer(), &memory[10], counts)
	}
}

func TestBadArgumentsGetTheirCodes(t *testing.T) {
	r := newRig(t, host)
	q, m, four := r.queue(0, 0), r.buffer(1024), cl.Slice(make([]byte, 4))
	foreign := newRig(t, host)
	hidden, err := r.NewBuffer(cl.MemReadOnly|cl.MemHostNoAccess, 256, cl.Data{}, nil)
	keep(r, hidden, err)
	low, err := m.NewSubBuffer(0, 0, 256)
	keep(r, low, err)
	high, err := m.NewSubBuffer(0, 128, 256)
	keep(r, high, err)
	const huge = math.MaxUint64
	rows := cl.Rect{RowPitch: 16}
	for i, c := range []struct {
		err  error
		want cl.Code
	}{
		{second(r.NewBuffer(0, 0, cl.Data{}, nil)), cl.InvalidBufferSize},
		{second(r.NewBuffer(0, huge, cl.Data{}, nil)), cl.InvalidBufferSize},
		{second(r.NewBuffer(cl.MemReadOnly|cl.MemWriteOnly, 4, cl.Data{}, nil)), cl.InvalidValue},
		{second(r.NewBuffer(0, 4, four, nil)), cl.InvalidHostPtr},
		{second(r.NewBuffer(cl.MemCopyHostPtr, 8, four, nil)), cl.InvalidHostPtr},
		{second(r.NewBuffer(0, 4, cl.Data{}, cl.Properties{1, 2})), cl.InvalidProperty},
		{second(m.NewSubBuffer(0, 4, 4)), cl.MisalignedSubBufferOffset},
		{second(m.NewSubBuffer(0, 128, huge)), cl.InvalidValue},
		{second(low.NewSubBuffer(0, 0, 4)), cl.InvalidMemObject},
		{second(hidden.NewSubBuffer(cl.MemReadWrite, 0, 4)), cl.InvalidValue},
		{q.Read(nil, 0, four, block), cl.InvalidMemObject},
		{q.Read(m, huge-1, four, block), cl.InvalidValue},
		{q.Read(m, 0, cl.Raw(nil, 4), block), cl.InvalidValue},
		{q.Read(hidden, 0, four, block), cl.InvalidOperation},
		{q.Read(foreign.buffer(4), 0, four, block), cl.InvalidContext},
		{q.Marker(cl.Sync{Wait: []*cl.Event{nil}}), cl.InvalidEventWaitList},
		{q.Marker(cl.Sync{Wait: []*cl.Event{foreign.gate()}}), cl.InvalidContext},
		{q.Copy(low, high, 128, 0, 4, block), cl.MemCopyOverlap},
		{q.Copy(low, high, 0, 0, 128, block), cl.Success},
		{q.Fill(m, four, 2, 4, block), cl.InvalidValue},
		{q.CopyRect(m, m, rows, cl.Rect{Origin: [3]uint64{8}, RowPitch: 16}, [3]uint64{8, 4, 1}, block), cl.Success},
		{q.CopyRect(m, m, rows, cl.Rect{Origin: [3]uint64{9}, RowPitch: 16}, [3]uint64{8, 4, 1}, block), cl.MemCopyOverlap},
		{q.ReadRect(m, cl.Rect{Origin: [3]uint64{0, 1 << 60}, RowPitch: 16}, rows, [3]uint64{1, 1, 1}, four, block), cl.InvalidValue},
		{q.ReadRect(m, rows, rows, [3]uint64{4, 2, 1}, four, block), cl.InvalidValue},
		{second(q.Map(m, cl.MapRead|cl.MapWriteInvalidateRegion, 0, 4, block)), cl.InvalidValue},
		{q.Unmap(m, four.Pointer(), block), cl.InvalidValue},
		{second(r.NewQueue(foreign.devices[0], nil)), cl.InvalidDevice},
		{second(r.NewQueueWithFlags(r.devices[0], cl.QueueOnDevice|cl.QueueOutOfOrderExecModeEnable)), cl.InvalidValue},
		{second(r.devices[0].Info(0x4000)), cl.InvalidValue},
	} {
		if cl.CodeOf(c.err) != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.err, c.want)
		}
	}
}

func TestImagesFillCopyAndMap(t *testing.T) {
	eachMemory(t, func(r *rig) {
		const width, height, depth, rowPitch, slicePitch = 5, 7, 6, 24, 24 * 8
		q, pixels := r.queue(0, 0), counting(slicePitch*depth)
		want := slices.Clone(pixels)
		desc := cl.ImageDesc{
			Type: cl.MemObjectImage3D, Width: width, Height: height, Depth: depth, RowPitch: rowPitch, SlicePitch: slicePitch,
		}
		format := cl.Format{Order: cl.BGRA, Type: cl.UnormInt8}
		used, err := r.NewImage(cl.MemUseHostPtr, &format, &desc, cl.Slice(pixels), nil)
		keep(r, used, err)
		copied, err := r.NewImage(cl.MemCopyHostPtr, &format, &desc, cl.Slice(pixels), nil)
		keep(r, copied, err)

		r.ok(q.FillImage(copied, cl.Slice([]float32{1, 0.5, -3, 0.2}), [3]uint64{1, 1, 0}, [3]uint64{3, 5, 6}, cl.Sync{}))
		r.ok(q.CopyImage(copied, used, [3]uint64{}, [3]uint64{}, [3]uint64{width, height, depth}, cl.Sync{}))
		for i := range 3 * 5 * 6 {
			copy(want[4*(1+i%3)+rowPitch*(1+i/3%5)+slicePitch*(i/15):], []byte{0, 128, 255, 51})
		}
		mapped, err := q.MapImage(used, cl.MapRead, [3]uint64{}, [3]uint64{width, height, depth}, block)
		r.ok(err)
		if !bytes.Equal(pixels, want) || mapped.Pointer() != unsafe.Pointer(&pixels[0]) || mapped.SlicePitch != slicePitch {
			r.Errorf("got\n%d, want\n%d", pixels, want)
		}
		r.ok(q.Unmap(used, mapped.Pointer(), block))
		r.fails(q.FillImage(used, cl.Slice(make([]float32, 4)), [3]uint64{0, 0, 1}, [3]uint64{1, 1, depth}, block), cl.InvalidValue)
	})
}

func TestSharedMemory(t *testing.T) {
	eachFake(t, func(r *rig) {
		q, gate := r.queue(0, 0), r.gate()
		svm, err := r.AllocSVM(0, 64, 4096)
		r.ok(err)
		usm, err := r.AllocUSM(cl.MemTypeDeviceIntel, r.devices[0], nil, 64, 0)
		r.ok(err)
		r.fails(second(r.NewBuffer(cl.MemUseHostPtr, 65, cl.Unsized(svm.Pointer()), nil)), cl.InvalidBufferSize)
		m, err := r.NewBuffer(cl.MemUseHostPtr, 64, svm, nil)
		keep(r, m, err)
		r.ok(q.FillUSM(usm, cl.Slice([]uint16{0x0201}), cl.Sync{Wait: []*cl.Event{gate}}))
		r.ok(q.CopyUSM(svm.Pointer(), usm.Pointer(), 64, cl.Sync{}))
		if base, _ := r.USMInfo(unsafe.Add(usm.Pointer(), 63), cl.MemAllocBasePtrIntel); base != usm.Pointer() {
			r.Errorf("the base is %v", base)
		}
		r.fails(q.CopyUSM(svm.Pointer(), usm.Pointer(), 65, block), cl.InvalidValue)
		r.ok(r.FreeUSM(usm.Pointer(), false))
		r.fails(r.FreeUSM(usm.Pointer(), false), cl.InvalidValue)
		if live := r.fakes[0].Counts().Live["allocation"]; live != 2 || uintptr(svm.Pointer())%4096 != 0 {
			r.Errorf("%d allocations are left under waiting commands; SVM is at %p", live, svm.Pointer())
		}
		r.ok(gate.SetStatus(cl.Complete))
		r.ok(q.FreeSVM([]unsafe.Pointer{svm.Pointer()}, nil, block))
		if got := contents[uint16](r, q, m); got[31] != 0x0201 {
			r.Errorf("the buffer holds %x", got)
		}
	})
}

func TestMapsAndMigrationsOfSharedMemoryPrefetch(t *testing.T) {
	const size = 1 << 20
	r := newRig(t, separate)
	q := r.queue(0, 0)
	whole, err := r.AllocSVM(0, size, 0)
	r.ok(err)
	half := cl.Slice(cl.View[byte](whole)[size/2:])
	var toHost, toDevice uint64
	expect := func(err error, moreToHost, moreToDevice uint64) {
		t.Helper()
		r.ok(err)
		toHost, toDevice = toHost+moreToHost, toDevice+moreToDevice
		if got := r.fakes[0].Counts(); got.PrefetchedToHost != toHost || got.PrefetchedToDevice != toDevice {
			t.Fatalf("got %+v, want %d bytes to the host and %d to the device", got, toHost, toDevice)
		}
	}
	expect(q.MapSVM(half, cl.MapWrite, block), size/2, 0)
	expect(q.UnmapSVM(half.Pointer(), block), 0, size/2)
	expect(q.MigrateSVM([]cl.Data{cl.Raw(half.Pointer(), 0)}, 0, block), 0, size)
	expect(q.MigrateUSM(half, cl.MigrateMemObjectHost, block), size/2, 0)
	expect(q.MapSVM(cl.Raw(whole.Pointer(), 4), cl.MapRead, block), 0, 0)
}
