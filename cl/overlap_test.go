package cl_test

import (
	"sync/atomic"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

// busyQueue is an out-of-order queue on a GPU that runs a kernel until it is let go.
type busyQueue struct {
	*cl.Queue
	kernel *cl.Event
	flag   *int32
}

func newBusyQueue(r *rig) busyQueue {
	flag, err := r.AllocSVM(cl.MemSVMFineGrainBuffer, 4, 0)
	r.ok(err)
	b := busyQueue{Queue: r.queue(0, cl.QueueOutOfOrderExecModeEnable), flag: &cl.View[int32](flag)[0]}
	*b.flag = 0
	k := r.kernel(`kernel void k(volatile global int *flag) { while (!atomic_or(flag, 0)) {} }`, "")
	r.ok(k.SetPointerArg(0, flag.Pointer()))
	b.kernel = r.event(func(s cl.Sync) error { return b.Task(k, s) })
	r.Cleanup(b.letGo)
	return b
}

func (b busyQueue) letGo() { atomic.StoreInt32(b.flag, 1) }

func TestIndependentCommandsOfOneQueueOverlap(t *testing.T) {
	r := newRig(t, fake.Options{SeparateMemory: true, Adjust: func(i *hw.Info) { i.ComputeUnits = 8 }})
	q, m, got := newBusyQueue(r), r.buffer(4), []int32{0}
	written := r.event(func(s cl.Sync) error { return q.Write(m, 0, cl.Slice([]int32{20}), s) })
	double := r.kernel(`kernel void k(global int *x) { *x *= 2; }`, "", m)
	doubled := r.event(func(s cl.Sync) error { return q.Task(double, s) }, written)
	r.ok(q.Read(m, 0, cl.Slice(got), cl.Sync{Wait: []*cl.Event{doubled}, Block: true}))
	if got[0] != 40 || q.kernel.Status() == cl.Complete {
		t.Errorf("read %d, with the first kernel at status %d", got[0], q.kernel.Status())
	}
	if owner, _ := cl.Query[*cl.Queue](written, cl.EventCommandQueue); owner != q.Queue {
		t.Error("the write's event names another queue")
	}
	q.letGo()
	r.ok(q.Finish())
}

func TestMarkersAndBarriersSpanTimelines(t *testing.T) {
	r := newRig(t, separate)
	q, m, gate := r.queue(0, cl.QueueOutOfOrderExecModeEnable), r.buffer(1), r.gate()
	got := []byte{0}
	r.ok(q.Write(m, 0, cl.Slice([]byte{7}), cl.Sync{Wait: []*cl.Event{gate}}))
	marker := r.event(q.Marker)
	r.ok(q.Barrier(cl.Sync{}))
	read := r.event(func(s cl.Sync) error { return q.Read(m, 0, cl.Slice(got), s) })
	if marker.Status() != cl.Queued || read.Status() != cl.Queued {
		t.Errorf("ahead of the write, the marker has status %d and the read %d", marker.Status(), read.Status())
	}
	r.ok(gate.SetStatus(cl.Complete))
	if r.ok(cl.Wait(read)); got[0] != 7 {
		t.Errorf("read %d", got[0])
	}

	gate = r.gate()
	r.ok(q.Barrier(cl.Sync{Wait: []*cl.Event{gate}}))
	write := r.event(func(s cl.Sync) error { return q.Write(m, 0, cl.Slice([]byte{8}), s) })
	r.ok(gate.SetStatus(-1))
	r.fails(cl.Wait(write), cl.ExecStatusErrorForEventsInWaitList)
	if got := contents[byte](r, q, m); got[0] != 7 {
		t.Errorf("a write behind a failed barrier left %d", got[0])
	}
}

func TestCopiesOverlapWithKernelsOnAGPU(t *testing.T) {
	r := realRig(t)
	if kind, _ := cl.Query[uint64](r.devices[0], cl.DeviceType); kind != cl.DeviceTypeGPU {
		t.Skip("this machine has no GPU")
	}
	q, flag, saw := r.queue(0, cl.QueueOutOfOrderExecModeEnable), r.buffer(4), r.buffer(4)
	k := r.kernel(`kernel void k(volatile global int *flag, global int *saw) {
		for (int i = 0; i < 1 << 22 && !(*saw = atomic_or(flag, 0)); i++) {}
	}`, "", flag, saw)
	r.ok(q.Write(flag, 0, cl.Slice([]int32{0}), block))
	r.ok(q.Task(k, cl.Sync{}))
	r.ok(q.Write(flag, 0, cl.Slice([]int32{1}), cl.Sync{}))
	r.ok(q.Finish())
	if contents[int32](r, q, saw)[0] != 1 {
		t.Error("the write waited for the kernel")
	}
}
