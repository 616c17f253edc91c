package cl_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

var smallGrid = fake.Options{Adjust: func(i *hw.Info) { i.MaxGroups = [3]uint32{5, 2, 2} }}

func TestEveryItemRunsOnceAndSeesTheWholeRange(t *testing.T) {
	const source = `kernel void k(global uint *out) {
		out += 25 * get_global_linear_id();
		out[24]++;
		for (int d = 0; d < 3; d++, out += 8) {
			out[0] = get_global_id(d); out[1] = get_local_id(d); out[2] = get_group_id(d); out[3] = get_local_size(d);
			out[4] = get_enqueued_local_size(d); out[5] = get_num_groups(d); out[6] = get_global_size(d); out[7] = get_global_offset(d);
		}
	}`
	r := newRig(t, smallGrid)
	q, k := r.queue(0, 0), r.kernel(source, "-cl-std=CL3.0")
	for _, n := range []cl.NDRange{
		{Offset: []uint64{0, 0, 0}, Global: []uint64{8, 2, 2}, Local: []uint64{4, 2, 1}},
		{Offset: []uint64{0, 0, 0}, Global: []uint64{24, 6, 3}, Local: []uint64{2, 2, 1}},
		{Offset: []uint64{3, 1, 4}, Global: []uint64{23, 7, 5}, Local: []uint64{4, 3, 2}},
		{Offset: []uint64{3, 1, 5}, Global: []uint64{23, 7, 5}, Local: []uint64{4, 3, 2}},
		{Offset: []uint64{3, 1, 5}, Global: []uint64{23, 7, 5}, Local: []uint64{4, 3, 1}},
		{Offset: []uint64{1, 2, 3}, Global: []uint64{8, 2, 2}, Local: []uint64{4, 2, 1}},
		{Offset: []uint64{1 << 31, 0, 0}, Global: []uint64{3, 9, 1}, Local: []uint64{8, 2, 2}},
	} {
		count := n.Global[0] * n.Global[1] * n.Global[2]
		out := bufferOf(r, make([]uint32, 25*count))
		r.ok(k.SetArgs(out))
		r.ok(q.Launch(k, n, cl.Sync{}))
		for item, got := range contents[[25]uint32](r, q, out) {
			want, rest := [25]uint32{24: 1}, uint64(item)
			for d, size := range n.Global {
				id, local := rest%size, n.Local[d]
				rest /= size
				for i, v := range []uint64{
					id + n.Offset[d], id % local, id / local, min(local, size-id/local*local),
					local, (size + local - 1) / local, size, n.Offset[d],
				} {
					want[8*d+i] = uint32(v)
				}
			}
			if got != want {
				t.Fatalf("%v, item %d: got %d, want %d", n, item, got, want)
			}
		}
	}
}

func TestRegroupingRunsEveryItemOnce(t *testing.T) {
	r := newRig(t, smallGrid)
	q := r.queue(0, 0)
	k := r.kernel(`kernel void k(global uchar *out) { out[get_global_id(1) * get_global_size(0) + get_global_id(0)]++; }`, "")
	for _, n := range []cl.NDRange{items(1), items(1009), items(10007), items(3, 1009), items(1031, 7), {Global: []uint64{999}, Local: []uint64{1}}} {
		count := n.Global[0] * append(n.Global, 1)[1]
		out := bufferOf(r, make([]byte, count+64))
		r.ok(k.SetArgs(out))
		r.ok(q.Launch(k, n, cl.Sync{}))
		if got := contents[byte](r, q, out); !slices.Equal(got, append(slices.Repeat([]byte{1}, int(count)), make([]byte, 64)...)) {
			t.Errorf("%v: got %d", n, got)
		}
	}
}

func TestBuffersOver4GiB(t *testing.T) {
	const far = 1<<32 + 256
	r := newRig(t, host)
	m, err := r.NewBuffer(0, far+256, cl.Data{}, nil) // only the pages that are touched take memory
	if errors.Is(err, cl.InvalidBufferSize) {
		t.Skip("this machine has too little memory")
	}
	q, got := r.queue(0, 0), make([]byte, 256)
	k := r.kernel(`kernel void k(global uchar *x) { x[get_global_id(0)] += get_global_id(0) >> 32; }`, "", keep(r, m, err))
	r.ok(q.Fill(m, cl.Slice([]byte{7}), far, 256, cl.Sync{}))
	r.ok(q.Launch(k, cl.NDRange{Offset: []uint64{far}, Global: []uint64{256}}, cl.Sync{}))
	r.ok(q.Read(m, far, cl.Slice(got), block))
	if !slices.Equal(got, slices.Repeat([]byte{8}, 256)) {
		t.Errorf("got %d", got)
	}
}

func TestAKernelThatWasQuickMayWaitForTheHost(t *testing.T) {
	r := newRig(t, host)
	svm, err := r.AllocSVM(cl.MemSVMFineGrainBuffer|cl.MemSVMAtomics, 4, 0)
	r.ok(err)
	q, flag := r.queue(0, 0), &cl.View[atomic.Int32](svm)[0]
	k := r.kernel(`kernel void k(global atomic_int *flag) { while (!atomic_load(flag)); atomic_store(flag, 2); }`, "-cl-std=CL3.0", svm)
	flag.Store(1)
	for range 30 {
		r.ok(q.Task(k, block))
	}
	flag.Store(0)
	rescue := time.AfterFunc(10*time.Second, func() { flag.Store(1) })
	r.ok(q.Task(k, cl.Sync{}))
	flag.Store(1)
	if r.ok(q.Finish()); !rescue.Stop() || flag.Load() != 2 {
		t.Errorf("the enqueue waited for the kernel, or the flag is %d", flag.Load())
	}
}

// Applications keep buffers' addresses between launches, though only SVM promises that they stay.
func TestAStoredPointerMayAliasAnArgument(t *testing.T) {
	r := newRig(t, host)
	q, data, table := r.queue(0, 0), r.buffer(8), r.buffer(8)
	r.ok(q.Task(r.kernel(`kernel void k(global int *p, global ulong *table) { *table = (ulong)p; }`, "", data, table), block))
	for _, through := range []string{"*(global int *)*table", "**(global int *global *)table"} {
		r.ok(q.Task(r.kernel(`kernel void k(global int *p, global ulong *table) { p[0] = 1; `+through+` = 2; p[1] = p[0]; }`,
			"", data, table), block))
		if got := contents[int32](r, q, data); !slices.Equal(got, []int32{2, 2}) {
			t.Errorf("through %s: got %d", through, got)
		}
	}
}

func TestASweepOverSizesCompilesFewVariants(t *testing.T) {
	t.Setenv("GOCL_JIT", "wait")
	t.Setenv("GOCL_CACHE", "off")
	r := newRig(t, host)
	out := r.buffer(4)
	q, k := r.queue(0, 0), r.kernel(`kernel void k(global int *out) { *out = get_local_size(0); }`, "", out)
	launch := func(size uint64) {
		r.ok(q.Launch(k, cl.NDRange{Global: []uint64{size}, Local: []uint64{size}}, cl.Sync{}))
	}
	for size := range uint64(100) {
		launch(size + 1)
		if got := contents[int32](r, q, out)[0]; got != int32(size+1) {
			t.Fatalf("size %d ran as %d", size+1, got)
		}
	}
	swept := r.fakes[0].Counts().Calls["Load"]
	time.Sleep(100 * time.Millisecond)
	for range 10 {
		launch(77)
	}
	if hot := r.fakes[0].Counts().Calls["Load"]; swept != 5 || hot != 6 {
		t.Errorf("%d variants after the sweep, and %d once a size was hot", swept, hot)
	}
}

func TestStructsAndThreeVectorsByValue(t *testing.T) {
	r := newRig(t, host)
	out := r.buffer(16)
	type record struct {
		Tag int8
		_   [15]byte
		V   [4]int32
	}
	q, k := r.queue(0, 0), r.kernel(`typedef struct { char tag; int3 v; } record;
		kernel void k(global int *out, char c, record s, short3 v, local int *scratch) {
			*scratch = c; out[0] = *scratch; out[1] = s.tag; out[2] = s.v.z; out[3] = v.z;
		}`, "", out, int8(-1), record{Tag: 2, V: [4]int32{2: 3}})
	r.fails(k.SetArg(3, [3]int16{}), cl.InvalidArgSize)
	r.ok(k.SetArg(3, [4]int16{2: 4}))
	r.fails(q.Task(k, block), cl.InvalidKernelArgs)
	r.ok(k.SetArg(4, cl.LocalMemory(1<<40)))
	r.fails(q.Task(k, block), cl.OutOfResources)
	r.ok(k.SetArg(4, cl.LocalMemory(4)))
	clone, err := k.Clone()
	keep(r, clone, err)
	r.ok(k.SetArg(1, int8(9)))
	r.ok(q.Task(clone, cl.Sync{}))
	if got := contents[int32](r, q, out); !slices.Equal(got, []int32{-1, 2, 3, 4}) {
		t.Errorf("got %d", got)
	}
	r.fails(q.Launch(k, cl.NDRange{Global: []uint64{10}, Local: []uint64{4}}, block), cl.InvalidWorkGroupSize)
	r.fails(q.Launch(k, cl.NDRange{Global: []uint64{2}, Offset: []uint64{1<<64 - 1}}, block), cl.InvalidGlobalOffset)
	r.fails(q.Launch(k, items(1<<40, 1<<40), block), cl.InvalidGlobalWorkSize)
	r.fails(q.Launch(k, items(), block), cl.InvalidWorkDimension)
	r.ok(q.Launch(k, items(0), block))
}

func TestKernelsReadImagesOnEachDevice(t *testing.T) {
	r := newRig(t, host, separate)
	pixels, out := bufferOf(r, []float32{1, 2, 0, 3, 4, 0}), r.buffer(4)
	desc := cl.ImageDesc{Type: cl.MemObjectImage2D, Width: 2, Height: 2, RowPitch: 12, Parent: pixels}
	image, err := r.NewImage(0, &cl.Format{Order: cl.R, Type: cl.Float}, &desc, cl.Data{}, nil)
	keep(r, image, err)
	sampler, err := r.NewSampler(true, cl.AddressClampToEdge, cl.FilterLinear)
	k := r.kernel(`kernel void k(image2d_t in, sampler_t s, global float *out) { *out = read_imagef(in, s, (float2)0.5f).x; }`,
		"", image, keep(r, sampler, err), out)
	r.fails(k.SetArg(0, out), cl.InvalidMemObject)
	for d := range r.devices {
		q := r.queue(d, 0)
		r.ok(q.Write(pixels, 0, cl.Slice([]float32{float32(1 + 4*d)}), block))
		r.ok(q.Task(k, cl.Sync{}))
		if got := contents[float32](r, q, out)[0]; got != 2.5+float32(d) {
			t.Errorf("device %d read %v", d, got)
		}
	}
}

func TestPrintfKeepsTheOrderOfLaunches(t *testing.T) {
	eachMemory(t, func(r *rig) {
		q, k := r.queue(0, 0), r.kernel(`kernel void k(int n) { printf("%v2d ", (int2)(n, -n)); }`, "")
		file, err := os.Create(r.TempDir() + "/out")
		r.ok(err)
		defer file.Close()
		saved, err := syscall.Dup(1)
		r.ok(err)
		r.ok(syscall.Dup2(int(file.Fd()), 1))
		for n := range int32(7) {
			err = errors.Join(err, k.SetArgs(n), q.Task(k, cl.Sync{}))
		}
		r.ok(errors.Join(err, q.Launch(k, items(3000), cl.Sync{}), q.Finish(), syscall.Dup2(saved, 1), syscall.Close(saved)))
		if got, _ := os.ReadFile(file.Name()); string(got) != "0,0 1,-1 2,-2 3,-3 4,-4 5,-5 "+strings.Repeat("6,-6 ", 3001) {
			r.Errorf("got %q", got)
		}
	})
}

func TestAFaultFailsTheCommandAndItsDependants(t *testing.T) { eachFake(t, faultAndRecover) }

func faultAndRecover(r *rig) {
	t := r.TB
	q, other, m := r.queue(0, 0), r.queue(0, 0), r.buffer(4)
	k := r.kernel(`kernel void k(global int *p) { *p = 1; }`, "", nil)
	faulty := r.event(func(s cl.Sync) error { return q.Task(k, s) })
	r.fails(cl.Wait(r.event(filler(other, m, 1), faulty)), cl.ExecStatusErrorForEventsInWaitList)
	if err := q.Finish(); !errors.Is(err, hw.ErrFault) || faulty.Status() >= 0 {
		t.Errorf("got %v and status %d", err, faulty.Status())
	}
	if message := <-r.messages; !strings.Contains(message, "kernel k") {
		t.Errorf("the context was told %q", message)
	}
	r.ok(filler(q, m, 0)(block))
	r.ok(q.Task(k, cl.Sync{}))
	r.fails(q.Read(m, 0, cl.Slice(make([]byte, 4)), block), cl.OutOfResources)
	r.ok(k.SetArgs(m))
	r.ok(q.Task(k, block))
	r.ok(q.Finish())
}

func TestAFaultOnTheCPUFailsAChainOverQueues(t *testing.T) {
	r := newRig(t, host)
	data, flag := []byte{7}, new(int32)
	m, err := r.NewBuffer(cl.MemUseHostPtr, 1, cl.Slice(data), nil)
	keep(r, m, err)
	k := r.kernel(`kernel void k(volatile global int *flag, global int *p) { while (!atomic_or(flag, 0)) {} *p = 1; }`,
		"", cl.Raw(unsafe.Pointer(flag), 4), nil)
	e := r.event(func(s cl.Sync) error { return r.queue(0, 0).Task(k, s) })
	for range 3 {
		e = r.event(filler(r.queue(0, 0), m, 1), e)
	}
	atomic.StoreInt32(flag, 1)
	r.fails(cl.Wait(e), cl.ExecStatusErrorForEventsInWaitList)
	if data[0] != 7 {
		t.Error("a dependant of the faulty kernel ran")
	}
}

func TestWaitingBurnsNoCore(t *testing.T) {
	r := newRig(t, separate)
	q, gate := r.queue(0, 0), r.gate()
	e := r.event(q.Marker, gate)
	r.fakes[0].Follow(func(string) error { time.Sleep(20 * time.Millisecond); return nil })
	time.AfterFunc(50*time.Millisecond, func() { gate.SetStatus(cl.Complete) })
	done := make(chan error)
	go func() { done <- q.Finish() }()
	r.ok(errors.Join(cl.Wait(e), <-done))
	if calls := r.fakes[0].Counts().Calls; calls["Done"] > 0 || calls["Finish"]+calls["Wait"] > 1 {
		t.Errorf("waiters polled the driver: %v", calls)
	}
}

func TestSubDevicesUseTheirParentsBuild(t *testing.T) {
	whole := realRig(t)
	parent := whole.devices[len(whole.devices)-1]
	parts, err := parent.Partition(cl.Properties{cl.DevicePartitionEqually, 1})
	if errors.Is(err, cl.InvalidValue) {
		t.Skip("the CPU has one core")
	}
	whole.ok(err)
	context, err := cl.Default().NewContext([]*cl.Device{parts[0], parts[1], parent}, nil, nil)
	r := &rig{TB: t, Context: keep(whole, context, err), devices: parts}
	for _, part := range parts {
		r.ok(part.Release())
	}
	p, err := r.NewProgram(`global int count; kernel void k(global int *out) { *out = ++count; }`)
	r.ok(keep(r, p, err).Build([]*cl.Device{parent}, "-cl-std=CL3.0"))
	k, err := p.NewKernel("k")
	out := r.buffer(4)
	r.ok(keep(r, k, err).SetArgs(out))
	r.ok(r.queue(0, 0).Task(k, block))
	q := r.queue(1, 0)
	r.ok(q.Task(k, block))
	if got := contents[int32](r, q, out)[0]; got != 2 {
		t.Errorf("got %d", got)
	}
}

func BenchmarkLaunch(b *testing.B) {
	r := realRig(b)
	q, n := r.queue(0, 0), items(64)
	k := r.kernel(`kernel void k(global int *a, global int *b) { a[get_global_id(0)] = b[0]; }`, "", r.buffer(256), r.buffer(4))
	m, four := r.buffer(4), cl.Slice(make([]byte, 4))
	var e *cl.Event
	for _, c := range []struct {
		name string
		run  func() error
	}{
		{"batch", func() error { return q.Launch(k, n, cl.Sync{}) }},
		{"finish", func() error { return errors.Join(q.Launch(k, n, cl.Sync{}), q.Finish()) }},
		{"event", func() error { return errors.Join(q.Launch(k, n, cl.Sync{Event: &e}), cl.Wait(e), e.Release()) }},
		{"read", func() error { return q.Read(m, 0, four, block) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := c.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
