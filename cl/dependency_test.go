package cl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"gocl/cl"
)

// mayPrint needs a printf buffer, though it stays silent for zero.
const mayPrint = `kernel void k(int loud) { if (loud) printf("heard\n"); }`

// gated is an out-of-order queue in which each fill has a user event of its own, as in a task graph.
type gated struct {
	*cl.Queue
	gates, fills []*cl.Event
}

func newGated(r *rig, m *cl.Mem) gated {
	g := gated{Queue: r.queue(0, cl.QueueOutOfOrderExecModeEnable)}
	for i := range m.Size() {
		g.gates = append(g.gates, r.gate())
		g.fills = append(g.fills, r.event(func(s cl.Sync) error { return g.Fill(m, cl.Slice([]byte{1}), i, 1, s) }, g.gates[i]))
	}
	return g
}

func TestEachGateLetsOnlyItsOwnCommandGo(t *testing.T) {
	eachFake(t, func(r *rig) {
		m := bufferOf(r, make([]byte, 6))
		g, want := newGated(r, m), make([]byte, 6)
		joined, marker := r.event(g.Marker, g.fills[1], g.gates[4], g.fills[1], g.fills[5]), r.event(g.Marker)
		for step, i := range []int{5, 1, 4, 0, 3, 2} {
			if (joined.Status() == cl.Queued) != (step < 3) || marker.Status() != cl.Queued {
				r.Errorf("with %d gates open, the markers have the statuses %d and %d", step, joined.Status(), marker.Status())
			}
			r.ok(g.gates[i].SetStatus(cl.Complete))
			r.ok(cl.Wait(g.fills[i]))
			if want[i] = 1; !slices.Equal(contents[byte](r, r.queue(0, 0), m), want) {
				r.Errorf("gate %d did not leave %d", i, want)
			}
		}
		r.ok(cl.Wait(joined, marker))
	})
}

func TestAFailureNeedsNoOtherGateToOpen(t *testing.T) {
	eachFake(t, func(r *rig) {
		g := newGated(r, r.buffer(3))
		first := r.event(g.Marker, g.gates[0], g.fills[1])
		second := r.event(g.Marker, g.fills[2], first)
		r.ok(g.gates[1].SetStatus(-1))
		r.fails(cl.Wait(second), cl.ExecStatusErrorForEventsInWaitList)
		for _, i := range []int{0, 2} {
			r.ok(g.gates[i].SetStatus(cl.Complete))
			r.ok(cl.Wait(g.fills[i]))
		}
	})
}

func TestAFaultEndsADependantThatHasAGateToo(t *testing.T) {
	r := newRig(t, host)
	q, first, shut := r.queue(0, cl.QueueOutOfOrderExecModeEnable), r.gate(), r.gate()
	k := r.kernel(`kernel void k(global int *p) { *p = 1; }`, "", (*cl.Mem)(nil))
	faulty := r.event(func(s cl.Sync) error { return q.Task(k, s) }, first)
	dependant := r.event(func(s cl.Sync) error { return q.Task(k, s) }, faulty, shut)
	r.ok(first.SetStatus(cl.Complete))
	r.fails(cl.Wait(faulty), cl.ExecStatusErrorForEventsInWaitList)
	r.fails(cl.Wait(dependant), cl.ExecStatusErrorForEventsInWaitList)
}

// More kernels print than a queue has buffers for, behind a command that stays shut in.
func TestKernelsThatPrintPassAGatedCommand(t *testing.T) {
	eachFake(t, func(r *rig) {
		g, gate := newGated(r, r.buffer(1)), r.gate()
		k := r.kernel(mayPrint, "", int32(0))
		var launches []*cl.Event
		for range 100 {
			launches = append(launches, r.event(func(s cl.Sync) error { return g.Task(k, s) }, gate))
		}
		r.ok(gate.SetStatus(cl.Complete))
		r.ok(cl.Wait(launches...))
		r.ok(g.gates[0].SetStatus(cl.Complete))
		r.ok(g.Finish())
	})
}

// Threads open and fail gates while a graph grows. All of it must end with no call that waits, and nothing after a failure may complete.
func TestARandomGraphEndsWhateverItsGatesDo(t *testing.T) {
	eachFake(t, func(r *rig) {
		k := r.kernel(mayPrint, "", int32(0))
		for seed := range uint64(30) {
			const outOfOrder = cl.QueueOutOfOrderExecModeEnable
			queues := []*cl.Queue{r.queue(0, 0), r.queue(0, outOfOrder), r.queue(0, outOfOrder)}
			random, m, mayFail := rand.New(rand.NewPCG(seed, 0)), r.buffer(300), seed%2 == 1
			var setters sync.WaitGroup
			var events []*cl.Event
			waits := map[*cl.Event][]*cl.Event{}
			for i := range m.Size() {
				q, wait := queues[random.IntN(len(queues))], []*cl.Event{}
				for range min(random.IntN(3), len(events)) {
					wait = append(wait, events[len(events)-1-random.IntN(min(len(events), 40))])
				}
				if random.IntN(3) == 0 {
					gate, status := r.gate(), int32(cl.Complete)
					if mayFail && random.IntN(20) == 0 {
						status = -1
					}
					wait = append(wait, gate)
					delay := time.Duration(random.IntN(2)*random.IntN(2000)) * time.Microsecond
					setters.Go(func() { time.Sleep(delay); gate.SetStatus(status) })
				}
				fill := func(s cl.Sync) error { return q.Fill(m, cl.Slice([]byte{1}), i, 1, s) }
				task := func(s cl.Sync) error { return q.Task(k, s) }
				kinds := []func(cl.Sync) error{fill, fill, fill, fill, task, task, q.Marker, q.Barrier}
				e := r.event(kinds[random.IntN(len(kinds))], wait...)
				events, waits[e] = append(events, e), wait
			}
			setters.Wait()
			failed := func(e *cl.Event) bool { return e.Status() < 0 }
			for i, e := range events {
				if !eventually(func() bool { return e.Status() <= cl.Complete }) {
					r.Fatalf("seed %d: command %d is stuck at status %d", seed, i, e.Status())
				}
				if failed(e) && !mayFail || !failed(e) && slices.ContainsFunc(waits[e], failed) {
					r.Errorf("seed %d: command %d has the status %d", seed, i, e.Status())
				}
			}
		}
	})
}

// The time for each command should not grow with their number.
func BenchmarkGates(b *testing.B) {
	for _, count := range []uint64{300, 30000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b, host)
			m := r.buffer(count)
			for b.Loop() {
				g := newGated(r, m)
				r.ok(g.Marker(cl.Sync{Wait: g.fills}))
				for _, gate := range g.gates {
					r.ok(gate.SetStatus(cl.Complete))
				}
				r.ok(g.Finish())
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(count), "ns/command")
		})
	}
}
