package cl_test

import (
	"slices"
	"testing"

	"gocl/cl"
)

func TestDeviceAddressesBringTheirBuffersToEachDevice(t *testing.T) {
	r := newRig(t, host, separate)
	addressable := func(values ...int32) (*cl.Mem, []uint64) {
		m, err := r.NewBuffer(cl.MemCopyHostPtr, cl.Slice(values).Size(), cl.Slice(values), cl.Properties{cl.MemDevicePrivateAddressExt, cl.True})
		addresses, err := cl.Query[[]uint64](keep(r, m, err), cl.MemDeviceAddressExt)
		r.ok(err)
		return m, addresses
	}
	direct, directAt := addressable(1, 2)
	hidden, hiddenAt := addressable(10)
	k := r.kernel(`kernel void k(global int *direct, ulong hidden) { *direct += ++*(global int *)hidden; }`, "")
	for _, device := range []int{1, 0, 1} {
		r.ok(k.SetDevicePointerArg(0, directAt[device]+4))
		r.ok(k.SetArg(1, hiddenAt[device]))
		r.ok(k.SetExecInfo(cl.KernelExecInfoDevicePtrsExt, cl.Slice(hiddenAt[device:][:1])))
		r.ok(r.queue(device, 0).Task(k, block))
	}
	q := r.queue(0, 0)
	if got := append(contents[int32](r, q, direct), contents[int32](r, q, hidden)...); !slices.Equal(got, []int32{1, 38, 13}) {
		t.Errorf("got %d", got)
	}
	r.fails(second(r.buffer(4).Info(cl.MemDeviceAddressExt)), cl.InvalidOperation)
}

func TestNothingWritesAnImmutableBuffer(t *testing.T) {
	r := newRig(t, separate)
	q, other := r.queue(0, 0), r.buffer(4)
	r.fails(second(r.NewBuffer(cl.MemImmutableExt, 4, cl.Data{}, nil)), cl.InvalidValue)
	whole, err := r.NewBuffer(cl.MemImmutableExt|cl.MemCopyHostPtr, 4, cl.Slice([]int32{7}), nil)
	m, err := keep(r, whole, err).NewSubBuffer(0, 0, 4)
	keep(r, m, err)
	for _, err := range []error{
		filler(q, m, 1)(block), q.Write(m, 0, cl.Slice([]int32{1}), block), q.Copy(other, m, 0, 0, 4, block),
		second(q.Map(m, cl.MapWrite, 0, 4, block)),
	} {
		r.fails(err, cl.InvalidOperation)
	}
	k := r.kernel(increment, "", other, m)
	r.fails(k.SetArg(0, m), cl.InvalidArgValue)
	r.ok(q.Migrate([]*cl.Mem{m}, cl.MigrateMemObjectHost|cl.MigrateMemObjectContentUndefined, block))
	r.ok(q.Task(k, cl.Sync{}))
	if got := contents[int32](r, q, other); got[0] != 8 {
		t.Errorf("got %d", got)
	}
}

func TestAQueueWithHintsRuns(t *testing.T) {
	r := realRig(t)
	for _, d := range r.devices {
		r.fails(second(r.NewQueue(d, cl.Properties{cl.QueuePriorityKHR, 3})), cl.InvalidValue)
		for _, level := range []uint64{cl.QueuePriorityLowKHR, cl.QueuePriorityHighKHR, cl.QueuePriorityMedKHR} {
			q, err := r.NewQueue(d, cl.Properties{cl.QueuePriorityKHR, level, cl.QueueThrottleKHR, level})
			m := r.buffer(4 << 20)
			r.ok(filler(keep(r, q, err), m, byte(level))(cl.Sync{}))
			if got := contents[byte](r, q, m); got[len(got)-1] != byte(level) {
				t.Errorf("level %d gave %d", level, got[len(got)-1])
			}
		}
	}
}
