package cl_test

import (
	"slices"
	"testing"

	"gocl/cl"
)

func TestAnUpdateChangesOnlyLaterRuns(t *testing.T) {
	eachMemory(t, func(r *rig) {
		q, m, gate := r.queue(0, 0), bufferOf(r, make([]int32, 4)), r.gate()
		k := r.kernel(`kernel void k(global int *x, int n) { x[get_global_id(0)] += n; }`, "", m)
		b, err := q.NewCommandBuffer(cl.Properties{cl.CommandBufferFlagsKHR, cl.CommandBufferMutableKHR})
		keep(r, b, err)
		command, _, err := b.LaunchMutable(k, items(1), nil, nil)
		r.ok(err)
		r.ok(second(b.Copy(m, m, 0, 12, 4, nil)))
		r.ok(b.Finalize())
		r.fails(b.Enqueue(nil, cl.Sync{}), cl.InvalidOperation)
		adding := func(n any, ndRange cl.NDRange) cl.Update {
			return cl.Update{Command: command, Range: ndRange, SetArguments: func(k *cl.Kernel) error { return k.SetArg(1, n) }}
		}
		r.ok(b.Update(adding(int32(1), cl.NDRange{})))
		r.ok(b.Enqueue(nil, cl.Sync{Wait: []*cl.Event{gate}}))
		r.ok(b.Update(adding(int32(10), cl.NDRange{Offset: []uint64{1}, Global: []uint64{2}})))
		r.fails(b.Update(adding(int32(7), cl.NDRange{}), adding(float32(1), cl.NDRange{})), cl.InvalidArgValue)
		r.fails(b.Update(adding(int32(7), items(1, 1))), cl.InvalidOperation)
		for range 3 {
			r.ok(b.Enqueue(nil, cl.Sync{}))
		}
		r.ok(gate.SetStatus(cl.Complete))
		if got := contents[int32](r, q, m); !slices.Equal(got, []int32{1, 30, 30, 1}) {
			r.Errorf("got %d", got)
		}
	})
}
