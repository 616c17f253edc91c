package contract

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"gocl/hw"
)

// slowBytes takes long enough to fill that a missing wait shows.
const slowBytes = 16 << 20

func testEvents(r *rig) {
	memory := r.allocate(hw.DeviceMemory, slowBytes)
	start, err := r.device.Now()
	r.ok(err)
	before := r.record(r.queue, true)
	r.ok(r.queue.Fill(memory, []byte{1}, slowBytes))
	abandoned, err := r.queue.Record(false)
	r.ok(err)
	abandoned.Release()
	after := r.record(r.queue, true)
	for done := false; !done; time.Sleep(100 * time.Microsecond) { // nothing but polling
		done, err = after.Done()
		r.ok(err)
	}
	r.ok(before.Wait())
	r.ok(after.Wait())
	first, err := before.Time()
	r.ok(err)
	second, err := after.Time()
	r.ok(err)
	end, err := r.device.Now()
	r.ok(err)
	const clockError = time.Millisecond // a driver may have to relate two clocks
	if first >= second || !slices.IsSorted([]time.Duration{start - clockError, first, second, end + clockError}) {
		r.Errorf("times are out of order: %v, %v, %v, %v", start, first, second, end)
	}
}

// testAwait passes a buffer back and forth between two queues.
func testAwait(r *rig) {
	const rounds, tail = 8, 64
	other := r.newQueue()
	memory, results := r.allocate(hw.DeviceMemory, slowBytes), r.allocate(hw.DeviceMemory, rounds*tail)
	var want []byte
	for round := range byte(rounds) {
		r.ok(other.Fill(memory, []byte{round + 1}, slowBytes))
		r.ok(r.queue.Await(r.record(other, false)))
		r.ok(r.queue.Copy(linear(hw.Side{Address: results + hw.Address(len(want))}, hw.Side{Address: memory + slowBytes - tail}, tail)))
		r.ok(other.Await(r.record(r.queue, false)))
		want = append(want, bytes.Repeat([]byte{round + 1}, tail)...)
	}
	r.expect(r.read(results, len(want)), want)
}

func testManyThreads(r *rig) {
	var threads sync.WaitGroup
	for thread := range 8 {
		threads.Go(func() {
			r.Run(fmt.Sprint(thread), func(t *testing.T) {
				r := newRig(t, r.device)
				for round := range 20 {
					size, value := 1<<round, []byte{byte(thread*20 + round)}
					memory := r.allocate(hw.DeviceMemory, size)
					r.ok(r.queue.Fill(memory, value, uint64(size)))
					finished := make(chan error, 1)
					go func() { finished <- r.queue.Finish() }() // Finish may overlap other calls
					got := r.read(memory, size)
					r.ok(<-finished)
					r.expect(got, bytes.Repeat(value, size), round)
				}
			})
		})
	}
	threads.Wait()
}

func testRecordings(r *rig) {
	recorder, ok := r.device.(hw.Recorder)
	if !ok {
		r.Skip("the device is no Recorder")
	}
	const size = 256
	memory := r.allocate(hw.DeviceMemory, 2*size)
	r.ok(r.queue.Fill(memory, []byte{1}, 2*size))
	recording, err := recorder.Capture(func(q hw.Queue) error {
		r.ok(q.Copy(linear(hw.Side{Address: memory + size}, hw.Side{Address: memory}, size)))
		return q.Fill(memory, []byte{2}, size)
	})
	r.ok(err)
	r.release(recording.Close)
	for replays, halves := range [][2]byte{{1, 1}, {2, 1}, {2, 2}} {
		want := append(bytes.Repeat(halves[:1], size), bytes.Repeat(halves[1:], size)...)
		r.expect(r.read(memory, 2*size), want, "replays", replays)
		r.ok(recording.Replay(r.queue))
	}
}
