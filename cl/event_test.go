package cl_test

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"
	"unsafe"

	"gocl/cl"
)

func TestUserEventHoldsOnlyWhatFollowsIt(t *testing.T) {
	r := newRig(t, host)
	q, gate := r.queue(0, cl.QueueOutOfOrderExecModeEnable), r.gate()
	held := r.event(filler(q, r.buffer(8), 1), gate)
	r.ok(cl.Wait(r.event(filler(q, r.buffer(8), 2))))
	marker := r.event(q.Marker)
	r.ok(cl.Wait(r.event(filler(q, r.buffer(8), 3))))
	r.ok(q.Barrier(cl.Sync{}))
	last := r.event(filler(q, r.buffer(8), 4))
	for i, e := range []*cl.Event{held, marker, last} {
		if e.Status() != cl.Queued {
			t.Errorf("command %d has status %d before its dependency ended", i, e.Status())
		}
	}
	r.ok(gate.SetStatus(cl.Complete))
	r.ok(cl.Wait(last, marker, held))
	r.fails(gate.SetStatus(cl.Complete), cl.InvalidOperation)
}

func TestFailedUserEventFailsDependants(t *testing.T) {
	r := newRig(t, host, separate)
	q, other, gate := r.queue(0, 0), r.queue(1, 0), r.gate()
	m := bufferOf(r, []byte{7})
	direct := r.event(filler(q, m, 1), gate)
	behind := r.event(filler(q, m, 2))
	elsewhere := r.event(filler(other, m, 3), direct)
	statuses := make(chan int32, 9)
	for _, e := range []*cl.Event{direct, behind, elsewhere} {
		for _, at := range []int32{cl.Submitted, cl.Running, cl.Complete} {
			r.ok(e.AddCallback(at, func(status int32) { statuses <- status }))
		}
	}
	r.ok(gate.SetStatus(-42))
	for range cap(statuses) {
		if status := <-statuses; status >= 0 {
			t.Errorf("a callback got status %d", status)
		}
	}
	r.fails(cl.Wait(elsewhere), cl.ExecStatusErrorForEventsInWaitList)
	r.fails(filler(q, m, 4)(cl.Sync{Wait: []*cl.Event{gate}, Block: true}), cl.ExecStatusErrorForEventsInWaitList)
	r.ok(q.Finish())
	if got := contents[byte](r, q, m); got[0] != 7 {
		t.Errorf("a failed command wrote %d", got[0])
	}
}

func TestCallbacksMayReleaseCompleteAndEnqueue(t *testing.T) {
	eachMemory(t, func(r *rig) {
		q, m, gates := r.queue(0, 0), r.buffer(1<<20), []*cl.Event{r.gate()}
		done := make(chan error, 1)
		const links = 50
		for i := range links {
			var e *cl.Event
			r.ok(filler(q, m, byte(i))(cl.Sync{Wait: gates[i:], Event: &e}))
			next := r.gate()
			gates = append(gates, next)
			r.ok(e.AddCallback(cl.Complete, func(int32) {
				r.ok(e.Release())
				r.ok(next.SetStatus(cl.Complete))
				if i == links-1 {
					done <- filler(q, m, 99)(block)
				}
			}))
		}
		r.ok(gates[0].SetStatus(cl.Complete))
		r.ok(<-done) // with no call to drive the queue
		if got := contents[byte](r, q, m); got[0] != 99 {
			r.Errorf("got %d", got[0])
		}
	})
}

func TestALoopOfCallbacksDoesNotNest(t *testing.T) {
	r := newRig(t, host)
	q, m, depths := r.queue(0, 0), r.buffer(4), make(chan int, 1000)
	var next func(left int)
	next = func(left int) {
		if depths <- runtime.Callers(0, make([]uintptr, 500)); left == 1 {
			close(depths)
			return
		}
		var e *cl.Event
		r.ok(filler(q, m, 1)(cl.Sync{Event: &e}))
		r.ok(e.AddCallback(cl.Complete, func(int32) { next(left - 1) }))
		r.ok(e.Release())
	}
	next(cap(depths))
	deepest := 0
	for depth := range depths {
		deepest = max(deepest, depth)
	}
	if deepest > 200 {
		t.Errorf("a callback ran under %d frames", deepest)
	}
}

func TestACallbackMayWaitForAQueueThatFollowsItsOwn(t *testing.T) {
	r := newRig(t, separate, host)
	q, other, m, got := r.queue(0, 0), r.queue(1, 0), r.buffer(1), []byte{0}
	gate, done := r.gate(), make(chan error)
	r.ok(r.event(filler(q, m, 1), gate).AddCallback(cl.Complete, func(int32) {
		var e *cl.Event
		err := filler(q, r.buffer(32<<20), 0)(cl.Sync{})
		err = errors.Join(err, filler(q, m, 2)(cl.Sync{Event: &e}))
		done <- errors.Join(err, other.Read(m, 0, cl.Slice(got), cl.Sync{Wait: []*cl.Event{e}, Block: true}), e.Release())
	}))
	r.ok(gate.SetStatus(cl.Complete))
	if r.ok(<-done); got[0] != 2 {
		t.Errorf("read %d", got[0])
	}
}

func TestReleasingAQueueWaitsForCommandsThatFollowOtherQueues(t *testing.T) {
	r := newRig(t, host, separate)
	m, got := r.buffer(32<<20), []byte{0}
	e := r.event(filler(r.queue(1, 0), m, 2), r.event(filler(r.queue(0, 0), m, 1)))
	q, err := r.NewQueue(r.devices[0], nil)
	r.ok(err)
	r.ok(q.Read(m, 0, cl.Slice(got), cl.Sync{Wait: []*cl.Event{e}}))
	if r.ok(q.Release()); got[0] != 2 {
		t.Errorf("read %d", got[0])
	}
}

func TestCallbacksComeInTheOrderOfStatuses(t *testing.T) {
	r := newRig(t, host)
	gate := r.gate()
	e := r.event(r.queue(0, 0).Marker, gate)
	statuses := make(chan int32, 3)
	for _, at := range []int32{cl.Complete, cl.Running} {
		r.ok(e.AddCallback(at, func(status int32) { statuses <- status }))
	}
	r.ok(gate.SetStatus(cl.Complete))
	got := []int32{<-statuses, <-statuses}
	r.ok(e.AddCallback(cl.Submitted, func(status int32) { statuses <- status }))
	if got = append(got, <-statuses); !slices.Equal(got, []int32{cl.Running, cl.Complete, cl.Submitted}) {
		t.Errorf("got %d", got)
	}
}

func TestReleasedObjectsLiveUntilTheirCommandEnds(t *testing.T) {
	eachMemory(t, func(r *rig) {
		q, err := r.NewQueue(r.devices[0], nil)
		r.ok(err)
		parent, err := r.NewBuffer(cl.MemCopyHostPtr, 256, cl.Slice(bytes.Repeat([]byte{5}, 256)), nil)
		r.ok(err)
		sub, err := parent.NewSubBuffer(0, 128, 4)
		r.ok(err)
		order := make(chan int, 3)
		for i, m := range []*cl.Mem{parent, parent, sub} {
			r.ok(m.AddDestructor(func() { order <- i }))
		}
		gate, got := r.gate(), make([]byte, 4)
		r.ok(q.Read(sub, 0, cl.Slice(got), cl.Sync{Wait: []*cl.Event{gate}}))
		r.ok(parent.Release())
		r.ok(sub.Release())
		r.ok(q.Release())
		r.fails(sub.Release(), cl.InvalidMemObject)
		if len(order) > 0 {
			r.Fatal("a buffer was destroyed under its command")
		}
		r.ok(gate.SetStatus(cl.Complete))
		if calls := []int{<-order, <-order, <-order}; !slices.Equal(calls, []int{2, 1, 0}) || got[3] != 5 {
			r.Errorf("destructors ran as %d, and the read gave %d", calls, got)
		}
		r.fails(sub.Retain(), cl.InvalidMemObject)
		r.fails(r.queue(0, 0).Read(sub, 0, cl.Slice(got), block), cl.InvalidMemObject)
	})
}

func TestProfilingTimesAreInOrder(t *testing.T) {
	r := newRig(t, host)
	q, m, gate := r.queue(0, cl.QueueProfilingEnable), r.buffer(4<<20), r.gate()
	before, _, err := r.devices[0].Timers()
	r.ok(err)
	events := []*cl.Event{r.event(filler(q, m, 1), gate), r.event(filler(q, m, 2))}
	r.fails(second(events[0].ProfilingInfo(cl.ProfilingCommandEnd)), cl.ProfilingInfoNotAvailable)
	r.ok(gate.SetStatus(cl.Complete))
	r.ok(q.Finish())
	after, _, _ := r.devices[0].Timers()
	times := []uint64{uint64(before)}
	for i, e := range events {
		for param := uint32(cl.ProfilingCommandQueued + 2*i); param <= cl.ProfilingCommandComplete; param++ {
			value, err := e.ProfilingInfo(param)
			r.ok(err)
			times = append(times, value.(uint64))
		}
	}
	if times = append(times, uint64(after)); !slices.IsSorted(times) || times[3] == times[4] {
		t.Errorf("times: %d", times)
	}
	plain := r.event(r.queue(0, 0).Marker)
	r.ok(cl.Wait(plain))
	r.fails(second(plain.ProfilingInfo(cl.ProfilingCommandEnd)), cl.ProfilingInfoNotAvailable)
}

func TestDriverEventsAreMadeOnlyWhenNeeded(t *testing.T) {
	r := newRig(t, separate)
	q, other, m := r.queue(0, 0), r.queue(0, 0), r.buffer(64)
	for range 10 {
		r.ok(filler(q, m, 1)(cl.Sync{}))
		r.ok(cl.Wait(r.event(filler(q, m, 2))))
	}
	if calls := r.fakes[0].Counts().Calls; calls["Record"] != 0 {
		t.Errorf("waits on one queue made these calls: %v", calls)
	}
	r.ok(filler(other, m, 3)(cl.Sync{Wait: []*cl.Event{r.event(filler(q, m, 2))}}))
	if calls := r.fakes[0].Counts().Calls; calls["Record"] != 1 || calls["Await"] != 1 || calls["Fill"] != 22 {
		t.Errorf("a wait across queues did not go to the device at once: %v", calls)
	}
}

func TestWorkDoneInlineEndsAtOnce(t *testing.T) {
	r := newRig(t, host)
	q, m := r.queue(0, 0), r.buffer(4)
	for range 100 {
		if status := r.event(filler(q, m, 1)).Status(); status != cl.Complete || r.fakes[0].Counts().Calls["Record"] > 0 {
			t.Fatalf("status %d, after %v", status, r.fakes[0].Counts().Calls)
		}
	}
}

func TestBacklogIsBounded(t *testing.T) {
	r := newRig(t, separate)
	q, m := r.queue(0, 0), r.buffer(8)
	first := r.event(filler(q, m, 0))
	for range 20000 {
		r.ok(filler(q, m, 1)(cl.Sync{}))
		if live := r.fakes[0].Counts().Live["event"]; live > 100 {
			t.Fatalf("%d events pile up", live)
		}
	}
	if first.Status() != cl.Complete {
		t.Error("ended commands pile up")
	}
	for range 40 {
		large, err := r.NewBuffer(0, 16<<20, cl.Data{}, nil)
		r.ok(err)
		r.ok(q.Copy(m, large, 0, 0, 8, cl.Sync{}))
		r.ok(large.Release())
		if live := r.fakes[0].Counts().Live["allocation"]; live > 10 {
			t.Fatalf("%d released buffers linger", live)
		}
	}
}

func TestNativeKernelKeepsItsPlace(t *testing.T) {
	r := newRig(t, host, separate)
	q, m := r.queue(0, 0), r.buffer(16)
	written := r.event(filler(r.queue(1, 0), m, 20))
	r.ok(q.Native(func(p []unsafe.Pointer) {
		time.Sleep(time.Millisecond)
		*(*byte)(p[0])++
	}, []*cl.Mem{m}, cl.Sync{Wait: []*cl.Event{written}}))
	if got := contents[byte](r, q, m); got[0] != 21 || got[1] != 20 {
		t.Errorf("got %d", got)
	}
	r.fails(q.Native(func([]unsafe.Pointer) { panic("oops") }, nil, block), cl.OutOfResources)
	r.fails(r.queue(1, 0).Native(func([]unsafe.Pointer) {}, nil, block), cl.InvalidOperation)
}

func TestANativeKernelsProfileSpansItsFunction(t *testing.T) {
	r := newRig(t, host)
	var during time.Duration
	e := r.event(func(s cl.Sync) error {
		return r.queue(0, cl.QueueProfilingEnable).Native(func([]unsafe.Pointer) { during, _, _ = r.devices[0].Timers() }, nil, s)
	})
	r.ok(cl.Wait(e))
	start, _ := e.ProfilingInfo(cl.ProfilingCommandStart)
	end, _ := e.ProfilingInfo(cl.ProfilingCommandEnd)
	if times := []uint64{start.(uint64), uint64(during), end.(uint64)}; !slices.IsSorted(times) {
		t.Errorf("the start, a time in the function, and the end: %d", times)
	}
}

func TestThreadsShareQueues(t *testing.T) {
	r := newRig(t, host, separate)
	queues := []*cl.Queue{r.queue(0, 0), r.queue(0, cl.QueueProfilingEnable), r.queue(1, cl.QueueOutOfOrderExecModeEnable)}
	var threads sync.WaitGroup
	for id := range 16 {
		threads.Go(func() {
			for round := range 100 {
				m, _ := r.NewBuffer(0, 1<<(round%18), cl.Data{}, nil)
				var e *cl.Event
				got := []byte{0}
				err := filler(queues[round%3], m, byte(id+round))(cl.Sync{Event: &e})
				if err == nil {
					err = queues[(id+round/3)%3].Read(m, m.Size()-1, cl.Slice(got), cl.Sync{Wait: []*cl.Event{e}, Block: true})
				}
				if err != nil || got[0] != byte(id+round) || e.Status() < 0 || queues[id%3].Finish() != nil {
					t.Errorf("thread %d, round %d: got %d, %v", id, round, got[0], err)
					return
				}
				e.Release()
				m.Release()
			}
		})
	}
	threads.Wait()
}
