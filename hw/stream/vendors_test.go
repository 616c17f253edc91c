package stream_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"testing"
	"time"
	"unsafe"

	"gocl/hw"
	"gocl/internal/dynlib"
	"gocl/target"
)

// This file has the quirks of particular libraries, releases and systems.

// variantRig has no queue yet.
func variantRig(t *testing.T, v vendor, defines ...string) *rig {
	library := buildStandIn(t, v, defines...)
	return &rig{T: t, vendor: v, device: must(v.driver(library).Devices())[0], library: must(dynlib.Open(library))}
}

func bytesAt(address hw.Address, size int) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
}

// The stand-in for HIP refuses a kernel whose atomics the bus would lose.
func testKernelsReachEveryMemory(r *rig) {
	kinds := []hw.MemoryKind{hw.HostMemory}
	if info := r.device.Info(); info.ConcurrentShared || info.CoarseShared {
		kinds = append(kinds, hw.SharedMemory)
	}
	for _, kind := range kinds {
		out := r.allocate(kind, 28)
		r.ok(errors.Join(r.queue.Launch(r.probe(out)), r.queue.Finish()))
		if got := bytesAt(out, 28); !bytes.Equal(got, r.probed()) {
			r.Errorf("memory of kind %d holds %v", kind, got)
		}
	}
}

func TestHIPWithoutMigration(t *testing.T) {
	r := variantRig(t, vendors[1], "-DHMM=false")
	r.queue = must(r.device.NewQueue())
	testKernelsReachEveryMemory(r)
}

// ROCm 5.2 runs a launch that it is asked to record.
func TestOldROCmIsRefused(t *testing.T) {
	_, err := vendors[1].driver(buildStandIn(t, vendors[1], "-DVERSION=50221153")).Devices()
	if err == nil || !strings.Contains(err.Error(), "5.2") || !strings.Contains(err.Error(), "5.4") {
		t.Errorf("got %v", err)
	}
}

func testSmallWritesNeverWait(r *rig) {
	const writes, size = 500, 3000
	device := r.allocate(hw.DeviceMemory, writes*size)
	source, from := r.pageable(size)
	got, to := r.pageable(writes * size)
	var want []byte
	ask(r.library, "standin_hold")
	for i := range writes {
		copy(source, bytes.Repeat([]byte{byte(i), byte(i >> 8)}, size/2))
		want = append(want, source...)
		if err := r.queue.Copy(linear(hw.Side{Address: device + hw.Address(i*size)}, from, size)); err != nil {
			r.Error(err)
			break
		}
	}
	ask(r.library, "standin_resume")
	r.ok(r.queue.Copy(linear(to, hw.Side{Address: device}, writes*size)))
	if !bytes.Equal(got, want) {
		r.Error("the writes were mixed up")
	}
}

func testEventsOutliveQueues(r *rig) {
	device := hw.Side{Address: r.allocate(hw.DeviceMemory, 4<<20)}
	_, host := r.pageable(4 << 20)
	before := ask(r.library, "standin_streams")
	for range 5 {
		q := must(r.device.NewQueue())
		r.ok(q.Copy(linear(device, host, 4<<20)))
		event := must(q.Record(true))
		r.ok(errors.Join(q.Finish(), q.Close()))
		_, err := event.Time()
		r.ok(err)
		event.Release()
	}
	if after := ask(r.library, "standin_streams"); after > before+1 {
		r.Errorf("%d streams became %d", before, after)
	}
}

// Inline assembly may use any instruction that the installed driver knows.
func testNewestPTX(r *rig) {
	if r.name != "cuda" {
		return
	}
	kernel := &target.Kernel{Name: "probe", HasAssembly: true}
	program, err := r.device.Load(&target.Image{Kernel: kernel, Code: []byte(".version 7.1\nk_probe recent")})
	r.ok(err)
	r.ok(program.Close())
	_, err = r.device.Load(&target.Image{Kernel: kernel, Code: []byte(".version 7.1\nk_probe frobnicate")})
	if !errors.Is(err, hw.ErrInvalidImage) || !strings.Contains(err.Error(), "under .version 8.4") {
		r.Errorf("got %v", err)
	}
}

func testEarlyPackedLaunch(r *rig) {
	if r.name != "cuda" {
		return
	}
	out, before := r.allocate(hw.HostMemory, 28), ask(r.library, "standin_early_launches")
	launch := r.probeCalledAs(target.Interface{AwaitsPredecessor: true, GroupsPerBlock: 4}, out)
	launch.Groups, launch.GroupSize = [3]uint32{901, 2, 3}, [3]uint32{8, 1, 1}
	r.ok(errors.Join(r.queue.Launch(launch), r.queue.Finish()))
	want := must(binary.Append(nil, binary.NativeEndian, [7]uint32{226, 2, 3, 8, 1, 4, 60<<10 + r.ownLocal}))
	if early := ask(r.library, "standin_early_launches") - before; before != 0 || early != 1 || !bytes.Equal(bytesAt(out, 28), want) {
		r.Errorf("%d and then %d launches were early, and the kernel saw %v", before, early, bytesAt(out, 28))
	}
}

func TestAFullGPUIsTriedAgain(t *testing.T) {
	r := variantRig(t, vendors[0])
	ask(r.library, "standin_occupy")
	if _, err := r.device.NewQueue(); !errors.Is(err, hw.ErrOutOfMemory) {
		t.Errorf("a full GPU gives %v", err)
	}
	ask(r.library, "standin_vacate")
	r.queue = must(r.device.NewQueue())
	testLaunch(r)
}

func TestComputeModes(t *testing.T) {
	if variantRig(t, vendors[0], "-DMODE=CU_COMPUTEMODE_PROHIBITED").device.(hw.Claimer).Claim() == nil {
		t.Error("claimed a GPU that serves no process")
	}
	r := variantRig(t, vendors[0], "-DMODE=CU_COMPUTEMODE_EXCLUSIVE_PROCESS")
	claimer := r.device.(hw.Claimer)
	for range 2 {
		ask(r.library, "standin_occupy")
		if claimer.Claim() == nil {
			t.Error("claimed another process's GPU")
		}
		ask(r.library, "standin_vacate")
		r.ok(claimer.Claim())
		t.Run("Work", func(t *testing.T) {
			r := *r
			r.T, r.queue = t, must(r.device.NewQueue())
			testLaunch(&r)
			testEventsOutliveQueues(&r)
			testSmallWritesNeverWait(&r)
			if claimer.Yield() == nil || ask(r.library, "standin_retained") != 1 {
				t.Error("yielded a GPU that is in use")
			}
			r.ok(r.queue.Close())
		})
		r.ok(claimer.Yield())
		if ask(r.library, "standin_retained") != 0 {
			t.Error("the GPU is still locked")
		}
	}
}

func TestBatchedWorkStartsUnasked(t *testing.T) {
	r := variantRig(t, vendors[0], "-DWSL=true")
	r.queue = must(r.device.NewQueue())
	out := r.allocate(hw.HostMemory, 28)
	for range 3 {
		clear(bytesAt(out, 28))
		r.ok(r.queue.Launch(r.probe(out)))
		for start := time.Now(); !bytes.Equal(bytesAt(out, 28), r.probed()); time.Sleep(time.Millisecond) {
			if time.Since(start) > 20*time.Second {
				t.Fatal("the kernel never ran")
			}
		}
	}
	r.ok(errors.Join(r.queue.Finish(), r.queue.Close()))
}
