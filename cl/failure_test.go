package cl_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

// errGaveUp ends a workload at its first failed call.
var errGaveUp = errors.New("gave up")

// quitter turns a rig's Fatal into a panic, so that a workload needs no checks of its own.
type quitter struct{ testing.TB }

func (quitter) Fatal(...any) { panic(errGaveUp) }

// workload uses each kind of driver call on two devices, and returns what it computed.
func workload(r *rig) []int32 {
	cpu, gpu, second := r.queue(0, 0), r.queue(1, cl.QueueProfilingEnable), r.queue(1, cl.QueueOutOfOrderExecModeEnable)
	m, gate := bufferOf(r, []int32{1, 2, 3, 4}), r.gate()
	defer gate.SetStatus(-1)
	k := r.kernel(`global int step = 10; kernel void k(global int *x) { x[get_global_id(0)] += step; if (!step) printf("?"); }`, "-cl-std=CL3.0", m)
	launch := func(q *cl.Queue, wait ...*cl.Event) *cl.Event {
		return r.event(func(s cl.Sync) error { return q.Launch(k, items(4), s) }, wait...)
	}
	e := launch(second, launch(gpu))
	e = r.event(func(s cl.Sync) error { return gpu.Fill(m, cl.Slice([]int32{0}), 0, 4, s) }, launch(cpu, e, gate))
	r.ok(gate.SetStatus(cl.Complete))
	r.ok(cl.Wait(launch(gpu, e)))
	r.ok(second.Write(r.buffer(4), 0, cl.Slice([]int32{0}), cl.Sync{}))
	r.ok(second.Barrier(cl.Sync{}))
	shared, err := r.AllocSVM(0, 1<<16, 0)
	r.ok(err)
	r.ok(second.MigrateSVM([]cl.Data{shared}, 0, cl.Sync{}))
	mapped, err := second.Map(m, cl.MapRead, 0, 16, block)
	r.ok(err)
	return slices.Clone(cl.View[int32](mapped))
}

func TestAFailureAtEveryDriverCallNeitherHangsNorLeaksNorLies(t *testing.T) {
	for _, cause := range []error{hw.ErrOutOfMemory, hw.ErrDeviceLost} {
		var reached atomic.Bool
		reached.Store(true)
		n := 0
		for ; reached.Swap(false); n++ {
			t.Run(fmt.Sprint(cause, " at ", n), func(t *testing.T) {
				r := newRig(t, host, separate)
				nth := fake.FailNth(n, cause)
				for _, d := range r.fakes {
					d.Follow(func(call string) error {
						err := nth(call)
						if err != nil {
							reached.Store(true)
						}
						return err
					})
				}
				defer func() {
					if cause := recover(); cause != nil && (cause != any(errGaveUp) || !reached.Load()) {
						t.Errorf("the workload ended with %v", cause)
					}
				}()
				r.TB = quitter{t}
				if got := workload(r); !slices.Equal(got, []int32{10, 42, 43, 44}) {
					t.Errorf("no call failed, but the result is %d", got)
				}
			})
		}
		if n < 30 {
			t.Errorf("the workload made only %d calls", n)
		}
	}
}

func TestAllocationWaitsForMemoryThatCommandsHold(t *testing.T) {
	r := newRig(t, separate)
	q := r.queue(0, 0)
	r.fakes[0].Follow(func(call string) error {
		if call == "Allocate" && r.fakes[0].Counts().Live["allocation"] > 0 {
			return hw.ErrOutOfMemory
		}
		return nil
	})
	for range 3 {
		m, err := r.NewBuffer(0, 64, cl.Data{}, nil)
		r.ok(err)
		r.ok(filler(q, m, 1)(cl.Sync{}))
		r.ok(m.Release())
	}
	r.ok(filler(q, r.buffer(8), 1)(block))
	r.fails(filler(q, r.buffer(8), 1)(block), cl.MemObjectAllocationFailure)
}

func TestALostDeviceFailsDependantsAndNamesTheKernel(t *testing.T) {
	for _, flags := range []uint64{0, cl.QueueOutOfOrderExecModeEnable} {
		r := newRig(t, separate, host)
		q, m := r.queue(0, flags), r.buffer(4)
		k := r.kernel(`kernel void k(global int *x) { *x = 1; }`, "", m)
		r.fakes[0].Follow(func(call string) error {
			if call == "Wait" || call == "Done" || call == "Finish" {
				return hw.ErrDeviceLost
			}
			return nil
		})
		lost := r.event(func(s cl.Sync) error { return q.Task(k, s) })
		read := r.event(func(s cl.Sync) error { return q.Read(m, 0, cl.Slice(make([]byte, 4)), s) }, lost)
		r.fails(cl.Wait(r.event(filler(r.queue(1, 0), m, 1), read)), cl.ExecStatusErrorForEventsInWaitList)
		if err := q.Finish(); !errors.Is(err, hw.ErrDeviceLost) || lost.Status() >= 0 || read.Status() >= 0 {
			t.Errorf("flags %d: got %v, and the statuses %d and %d", flags, err, lost.Status(), read.Status())
		}
		if !eventually(func() bool { return len(r.messages) > 0 && strings.Contains(<-r.messages, "kernel k") }) {
			t.Errorf("flags %d: the context was not told of the kernel", flags)
		}
	}
}
