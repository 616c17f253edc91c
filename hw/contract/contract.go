// Package contract is the test suite that every driver must pass: what package
// hw promises, checked on a real or a pretended device.
package contract

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw"
)

// Run tests a device. It leaves the device usable, so faults are left to each driver's own tests.
func Run(t *testing.T, device hw.Device) {
	RunWithoutKernels(t, device)
	run(t, device, []check{
		{"Symbols", testSymbols},
		{"Grids", testGrids},
		{"Bursts", testBursts},
		{"LocalMemory", testLocalMemory},
		{"Partitions", testPartitions},
	})
}

// RunWithoutKernels is the part of Run that suits a stand-in for a vendor's library.
func RunWithoutKernels(t *testing.T, device hw.Device) {
	run(t, device, []check{
		{"Info", testInfo},
		{"Allocations", testAllocations},
		{"Copies", testCopies},
		{"UploadsInARow", testUploadsInARow},
		{"RectangularCopies", testRectangularCopies},
		{"Fills", testFills},
		{"HostVisibleMemory", testHostVisibleMemory},
		{"Events", testEvents},
		{"Await", testAwait},
		{"ManyThreads", testManyThreads},
		{"Recordings", testRecordings},
	})
}

type check struct {
	name string
	test func(*rig)
}

func run(t *testing.T, device hw.Device, checks []check) {
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) { c.test(newRig(t, device)) })
	}
}

// A rig is a test with a device and a queue. Its helpers end the test on any
// error, and release what they make when it ends.
type rig struct {
	*testing.T
	device hw.Device
	queue  hw.Queue
}

func newRig(t *testing.T, device hw.Device) *rig {
	r := &rig{T: t, device: device}
	r.queue = r.newQueue()
	return r
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// release calls f when the test ends, once the rig's queue is idle.
func (r *rig) release(f func() error) {
	r.Cleanup(func() {
		r.ok(r.queue.Finish())
		r.ok(f())
	})
}

func (r *rig) newQueue() hw.Queue {
	q, err := r.device.NewQueue()
	r.ok(err)
	r.Cleanup(func() {
		r.ok(q.Finish())
		r.ok(q.Close())
	})
	return q
}

func (r *rig) allocate(kind hw.MemoryKind, size int) hw.Address {
	r.Helper()
	address, err := r.device.Allocate(kind, uint64(size))
	r.ok(err)
	r.release(func() error { return r.device.Free(address) })
	return address
}

// hostBytes returns pageable memory that Go neither moves nor frees.
func (r *rig) hostBytes(size int) []byte {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	r.ok(err)
	r.release(func() error { return unix.Munmap(memory) })
	return memory
}

func (r *rig) record(q hw.Queue, timed bool) hw.Event {
	event, err := q.Record(timed)
	r.ok(err)
	r.Cleanup(event.Release)
	return event
}

func hostSide(memory []byte) hw.Side {
	return hw.Side{Address: hw.Address(unsafe.Pointer(&memory[0])), Host: true}
}

func linear(dst, src hw.Side, size int) *hw.Copy {
	return &hw.Copy{Dst: dst, Src: src, Size: [3]uint64{uint64(size), 1, 1}}
}

// read returns device memory as it is after the queue's work.
func (r *rig) read(address hw.Address, size int) []byte {
	r.Helper()
	memory := r.hostBytes(size)
	r.ok(r.queue.Copy(linear(hostSide(memory), hw.Side{Address: address}, size)))
	r.ok(r.queue.Finish())
	return memory
}

func (r *rig) expect(got, want []byte, what ...any) {
	r.Helper()
	if string(got) == string(want) {
		return
	}
	for i := range want {
		if got[i] != want[i] {
			r.Fatalf("%v: byte %d is %#x, want %#x", what, i, got[i], want[i])
		}
	}
}
