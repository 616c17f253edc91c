package contract

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"unsafe"

	"gocl/hw"
	"gocl/target"
)

func testInfo(r *rig) {
	info := r.device.Info()
	if info.Name == "" || info.ComputeUnits < 1 || info.TimerResolution <= 0 ||
		info.MaxGroupItems < 1 || info.MaxGroupItems > target.MaxGroupItems ||
		info.MaxAllocation == 0 || info.MaxAllocation > info.MemoryBytes ||
		info.ConcurrentShared && !info.SharedMemory {
		r.Errorf("implausible: %+v", info)
	}
	if !r.device.Accepts(info.Target.Family) || r.device.Accepts("no such family") {
		r.Errorf("Accepts does not pick out the family %q", info.Target.Family)
	}
}

// hostVisibleKinds lists the kinds of memory that the host can touch.
func (r *rig) hostVisibleKinds() []hw.MemoryKind {
	if r.device.Info().SharedMemory {
		return []hw.MemoryKind{hw.HostMemory, hw.SharedMemory}
	}
	return []hw.MemoryKind{hw.HostMemory}
}

func testAllocations(r *rig) {
	for _, kind := range append(r.hostVisibleKinds(), hw.DeviceMemory) {
		for _, size := range []uint64{1, 129, 70000, 5 << 20} {
			base, err := r.device.Allocate(kind, size)
			r.ok(err)
			for _, offset := range []uint64{0, size - 1} {
				got, _ := r.device.Lookup(base + hw.Address(offset))
				if base%128 != 0 || got != (hw.Allocation{Base: base, Size: size, Kind: kind}) {
					r.Errorf("%d bytes of kind %d at %#x: byte %d is in %+v", size, kind, base, offset, got)
				}
			}
			r.ok(r.device.Free(base))
			if got, found := r.device.Lookup(base); found {
				r.Errorf("found %+v after Free", got)
			}
		}
	}
	if got, found := r.device.Lookup(hostSide(r.hostBytes(1)).Address); found {
		r.Errorf("found %+v in the host's memory", got)
	}
	if _, err := r.device.Allocate(hw.DeviceMemory, 1<<50); !errors.Is(err, hw.ErrOutOfMemory) {
		r.Errorf("allocating a pebibyte gives %v", err)
	}
}

// randomBytes returns the same bytes for the same size.
func (r *rig) randomBytes(size int) []byte {
	memory := r.hostBytes(size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(memory) // it never fails
	return memory
}

// testCopies goes to the device, across it and back, at odd addresses and between margins.
func testCopies(r *rig) {
	const margin = 67
	for _, size := range []int{1, 4, 63, 4097, 40000, 300001, 900001, 1<<20 + 1, 20<<20 + 3} {
		data := r.randomBytes(size + 1)[1:]
		first, second := r.allocate(hw.DeviceMemory, size+5)+5, r.allocate(hw.DeviceMemory, size+2*margin)
		r.ok(r.queue.Fill(second, []byte{7}, uint64(size+2*margin)))
		r.ok(r.queue.Copy(linear(hw.Side{Address: first}, hostSide(data), size)))
		r.ok(r.queue.Copy(linear(hw.Side{Address: second + margin}, hw.Side{Address: first}, size)))
		want := bytes.Repeat([]byte{7}, size+2*margin)
		copy(want[margin:], data)
		r.expect(r.read(second, len(want)), want, size)
	}
}

// testUploadsInARow has each upload start before the last has ended.
func testUploadsInARow(r *rig) {
	for _, size := range []int{4, 50000, 500000} {
		const count = 40
		data, memory := r.randomBytes(count*size), r.allocate(hw.DeviceMemory, count*size)
		for at := 0; at < len(data); at += size {
			r.ok(r.queue.Copy(linear(hw.Side{Address: memory + hw.Address(at)}, hostSide(data[at:]), size)))
		}
		r.expect(r.read(memory, len(data)), data, size)
	}
}

func testRectangularCopies(r *rig) {
	for _, c := range []struct {
		size     [3]uint64
		src, dst [2]uint64 // pitches
	}{
		{[3]uint64{5, 3, 1}, [2]uint64{7, 21}, [2]uint64{5, 15}},
		{[3]uint64{16, 4, 3}, [2]uint64{16, 64}, [2]uint64{16, 80}},
		{[3]uint64{3, 1, 9}, [2]uint64{3, 6}, [2]uint64{4, 12}},
		{[3]uint64{1, 300, 20}, [2]uint64{2, 600}, [2]uint64{3, 903}},
		{[3]uint64{40001, 9, 4}, [2]uint64{40003, 400030}, [2]uint64{41000, 369000}},
	} {
		data, want := r.randomBytes(int(c.src[1]*c.size[2])), make([]byte, c.dst[1]*c.size[2])
		for z := range c.size[2] {
			for y := range c.size[1] {
				copy(want[y*c.dst[0]+z*c.dst[1]:][:c.size[0]], data[y*c.src[0]+z*c.src[1]:])
			}
		}
		src, back := hostSide(data), r.hostBytes(len(want))
		src.RowPitch, src.SlicePitch = c.src[0], c.src[1]
		middle, dst := hw.Side{Address: r.allocate(hw.DeviceMemory, len(want)), RowPitch: c.dst[0], SlicePitch: c.dst[1]}, hostSide(back)
		dst.RowPitch, dst.SlicePitch = c.dst[0], c.dst[1]
		r.ok(r.queue.Fill(middle.Address, []byte{0}, uint64(len(want))))
		r.ok(r.queue.Copy(&hw.Copy{Dst: middle, Src: src, Size: c.size}))
		r.ok(r.queue.Copy(&hw.Copy{Dst: dst, Src: middle, Size: c.size}))
		r.expect(r.read(middle.Address, len(want)), want, "to the device", c)
		r.expect(back, want, "from the device", c)
	}
}

func testFills(r *rig) {
	for length := 1; length <= 128; length *= 2 {
		for _, count := range []int{1, 3, 1001, 70001} {
			pattern, size := r.randomBytes(length), length*(count+2)
			base := r.allocate(hw.DeviceMemory, size)
			want := make([]byte, size)
			copy(want[length:], bytes.Repeat(pattern, count))
			r.ok(r.queue.Fill(base, []byte{0}, uint64(size)))
			r.ok(r.queue.Fill(base+hw.Address(length), pattern, uint64(length*count)))
			clear(pattern) // arguments are not kept
			r.expect(r.read(base, size), want, length, count)
		}
	}
}

func testHostVisibleMemory(r *rig) {
	const size = 4096
	for _, kind := range r.hostVisibleKinds() {
		base := r.allocate(kind, 2*size)
		memory := unsafe.Slice(*(**byte)(unsafe.Pointer(&base)), 2*size)
		copy(memory, r.randomBytes(size))
		r.ok(r.queue.Copy(linear(hw.Side{Address: base + size}, hw.Side{Address: base}, size)))
		r.ok(r.queue.Finish())
		r.expect(memory[size:], r.randomBytes(size), kind)
	}
}
