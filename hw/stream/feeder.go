package stream

import (
	"math"
	"runtime"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/internal/contain"
	"gocl/internal/futex"
)

// A vendor's launch takes the host about 3 µs, which is longer than a small
// kernel runs. So during a burst of launches a second thread, the feeder, makes
// the vendor's calls, while the application's thread prepares the next ones.
const (
	// A burst is so many launches in a row, each within burstGap of the last on average.
	burstLaunches = 32
	burstGap      = 7 * time.Microsecond
	// The feeder ends once its idle budget is spent. Each call that it makes adds to that, up to the limit.
	feederIdleLimit   = 30 * time.Microsecond
	idleCreditPerCall = 2 * time.Microsecond

	ringEntries = 256
	// flushSpin is as long as a full ring takes while the device keeps up.
	flushSpin = time.Millisecond
)

// call is an entry of the ring: the record of an event, or else a launch.
type call struct {
	event   *event
	program *program
	launch  hw.Launch
}

// feeder is a ring of calls from a queue's submitter to the thread that makes them.
type feeder struct {
	// These are the submitter's.
	burstLength int
	burstStart  time.Duration
	ring        *[ringEntries]call

	// started is true while there is a goroutine.
	started atomic.Bool
	// failure ends the queue. The feeder gets only kernels that have run before, so the cause is a lost device.
	failure atomic.Pointer[error]

	_ [cacheLine]byte
	// state is the count of calls put in the ring, plus accepting if the thread will make more.
	state atomic.Uint64
	_     [cacheLine]byte
	made  futex.Counter
	_     [cacheLine]byte
}

const (
	accepting = 1 << 32
	cacheLine = 64
)

// noteLaunch counts a launch that the submitter made itself, and starts the feeder in a burst.
func (q *queue) noteLaunch() {
	f := &q.feeder
	if q.completed.Load() == q.submitted.Load() {
		f.burstLength = 0 // and a lone launch reads no clock
	}
	if f.burstLength++; f.burstLength == 2 {
		f.burstStart = q.clock.now()
	}
	if f.burstLength < burstLaunches {
		return
	}
	f.burstLength = 0
	if q.clock.now()-f.burstStart < burstLaunches*burstGap && runtime.NumCPU() > 1 {
		q.startFeeder(feederIdleLimit)
	}
}

func (q *queue) startFeeder(idleBudget time.Duration) {
	f := &q.feeder
	if f.started.Swap(true) {
		return
	}
	if f.ring == nil {
		f.ring = new([ringEntries]call)
	}
	contain.Go(func() { q.feed(idleBudget) })
}

// nextCall returns the entry for push, or nil if no feeder runs.
func (f *feeder) nextCall() *call {
	state := f.state.Load()
	if state&accepting == 0 {
		return nil
	}
	count := uint32(state)
	if count-f.made.Load() == ringEntries {
		f.waitUntilMade(count-ringEntries/2, 0)
	}
	return &f.ring[count%ringEntries]
}

// push hands over the entry from nextCall. If that fails, the feeder has made all earlier calls and ended.
func (f *feeder) push() bool {
	count := uint32(f.state.Load())
	return f.state.CompareAndSwap(accepting|uint64(count), accepting|uint64(count+1))
}

func (f *feeder) offerLaunch(p *program, l *hw.Launch) bool {
	c := f.nextCall()
	if c == nil {
		return false
	}
	room := c.launch.Arguments[:0]
	*c = call{program: p, launch: *l}
	room = append(room, l.Arguments...)
	c.launch.Arguments = room
	return f.push()
}

func (f *feeder) offerRecord(e *event) bool {
	c := f.nextCall()
	if c == nil {
		return false
	}
	c.event, e.turn = e, uint32(f.state.Load())+1
	e.inRing.Store(true)
	if f.push() {
		return true
	}
	e.inRing.Store(false)
	return false
}

func (f *feeder) waitUntilMade(count uint32, spin time.Duration) {
	if int32(count-f.made.Load()) <= 0 {
		return
	}
	for made, start := f.made.Load(), time.Now(); int32(count-made) > 0; made = f.made.Load() {
		if !f.made.Spin(made, spin-time.Since(start)) {
			f.made.Sleep(made)
		}
	}
}

// flush waits until the calls so far have been made.
func (f *feeder) flush() { f.waitUntilMade(uint32(f.state.Load()), flushSpin) }

// endBurst comes before any call that the feeder does not make.
func (f *feeder) endBurst() {
	f.burstLength = 0
	f.flush()
}

func (f *feeder) failed() error {
	if failure := f.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (q *queue) feed(idleLimit time.Duration) {
	f := &q.feeder
	defer f.started.Store(false)
	f.state.Or(accepting)
	for idleBudget := idleLimit; ; {
		made := f.made.Load()
		if idleBudget = f.awaitCall(made, idleBudget); idleBudget < 0 && f.state.CompareAndSwap(accepting|uint64(made), uint64(made)) {
			return
		}
		for count := uint32(f.state.Load()); made != count; {
			q.makeCall(&f.ring[made%ringEntries])
			f.made.Advance()
			if made++; made == count || made%(ringEntries/2) == 0 {
				f.made.Wake(math.MaxInt32)
			}
			idleBudget = min(idleBudget+idleCreditPerCall, idleLimit)
		}
	}
}

// awaitCall spins until there is a call to make or its idle budget is spent, and returns what is left of that.
func (f *feeder) awaitCall(made uint32, idleBudget time.Duration) time.Duration {
	var idle time.Duration
	for start := time.Now(); uint32(f.state.Load()) == made && idle <= idleBudget; {
		idle = time.Since(start)
	}
	return idleBudget - idle
}

func (q *queue) makeCall(c *call) {
	var err error
	if c.event != nil {
		err = q.record(c.event.handle.Load())
		defer c.event.inRing.Store(false)
	} else {
		err = q.launch(c.program, &c.launch)
	}
	if err != nil {
		q.feeder.failure.CompareAndSwap(nil, new(err))
	}
}
