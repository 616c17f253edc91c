package cl_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"gocl/cl"
)

func TestFreeingDoesNotWaitForAKernelThatWaitsForTheHost(t *testing.T) {
	r := newRig(t, host)
	flag, err := r.AllocSVM(cl.MemSVMFineGrainBuffer|cl.MemSVMAtomics, 4, 0)
	r.ok(err)
	word := &cl.View[int32](flag)[0]
	*word = 0
	q, k := r.queue(0, 0), r.kernel(`kernel void k(volatile global int *flag) { while (!atomic_or(flag, 0)) {} }`, "", flag)
	r.ok(q.Task(k, cl.Sync{}))
	for range 3 {
		large, err := r.AllocSVM(0, 64<<20, 0)
		r.ok(err)
		r.ok(r.FreeSVM(large.Pointer()))
	}
	atomic.StoreInt32(word, 1)
	r.ok(q.Finish())
}

func TestABlockingFreeWaitsOnlyForWhatMayUseTheMemory(t *testing.T) {
	r := newRig(t, host)
	q, gate, got := r.queue(0, 0), r.gate(), []byte{0}
	unused, err := r.AllocUSM(cl.MemTypeHostIntel, nil, nil, 1, 0)
	r.ok(err)
	used, err := r.AllocUSM(cl.MemTypeHostIntel, nil, nil, 1, 0)
	r.ok(err)
	cl.View[byte](used)[0] = 7
	r.ok(q.CopyUSM(cl.Slice(got).Pointer(), used.Pointer(), 1, cl.Sync{Wait: []*cl.Event{gate}}))
	r.ok(r.FreeUSM(unused.Pointer(), true))
	time.AfterFunc(10*time.Millisecond, func() { gate.SetStatus(cl.Complete) })
	if r.ok(r.FreeUSM(used.Pointer(), true)); got[0] != 7 {
		t.Error("the free returned before the copy had ended")
	}
}

func TestAFreeWaitsForEveryEarlierCommandOfAnOutOfOrderQueue(t *testing.T) {
	r := newRig(t, host)
	g := newGated(r, r.buffer(2))
	live := func() int { return r.fakes[0].Counts().Live["allocation"] }
	before := live()
	shared, err := r.AllocSVM(0, 64, 0)
	r.ok(err)
	r.ok(r.FreeSVM(shared.Pointer()))
	for _, i := range []int{1, 0} {
		if live() != before+1 {
			t.Errorf("freed before gate %d opened", i)
		}
		r.ok(g.gates[i].SetStatus(cl.Complete))
		r.ok(cl.Wait(g.fills[i]))
	}
	if !eventually(func() bool { return live() == before }) {
		t.Error("never freed")
	}
}

// The time for each allocation should not grow with their number, nor with that of the waiting commands.
func BenchmarkSharedAllocations(b *testing.B) {
	for _, count := range []int{1000, 200000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := realRig(b)
			g := newGated(r, r.buffer(uint64(count/10)))
			all := make([]cl.Data, count)
			for b.Loop() {
				for i := range all {
					var err error
					all[i], err = r.AllocSVM(0, 64, 0)
					r.ok(err)
				}
				for _, shared := range all {
					r.ok(r.FreeSVM(shared.Pointer()))
				}
			}
			for _, gate := range g.gates {
				r.ok(gate.SetStatus(cl.Complete))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/allocation")
		})
	}
}
