package stream

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/hw/internal/poll"
)

// A flag is a word of pinned memory that a stream sets when it gets there. The
// host sees that about a microsecond sooner than it would an event.
type flag struct {
	// mu keeps the values in the stream in order.
	mu      sync.Mutex
	address hw.Address
	last    uint32
}

func (f *flag) word() *atomic.Uint32 { return (*atomic.Uint32)(pointerTo(f.address)) }

// flagPool holds the flags of closed queues, and unused ones.
type flagPool struct {
	mu    sync.Mutex
	idle  []*flag
	pages []uintptr
}

// takeFlag returns nil if the device has no flags.
func (d *device) takeFlag() *flag {
	p := &d.flags
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 && d.api.WriteValue.Address != 0 {
		base, err := d.Reserve(hw.HostMemory, pageBytes)
		if err != nil {
			return nil
		}
		p.pages = append(p.pages, uintptr(base))
		for offset := hw.Address(0); offset < pageBytes; offset += cacheLine {
			f := &flag{address: base + offset}
			f.word().Store(0)
			p.idle = append(p.idle, f)
		}
	}
	if len(p.idle) == 0 {
		return nil
	}
	f := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return f
}

func (p *flagPool) put(f *flag) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, f)
}

func (q *queue) Finish() error {
	submitted := q.submitted.Load()
	if q.completed.Load() == submitted {
		return nil
	}
	q.feeder.flush()
	err := cmp.Or(q.awaitStream(), q.feeder.failed())
	if err == nil {
		q.markCompleted(submitted)
	}
	return err
}

func (q *queue) markCompleted(submitted uint64) {
	q.completed.Store(submitted) // a racing Finish may lower it, which costs only a needless wait
	q.releaseUploads(submitted)
}

func (q *queue) awaitStream() error {
	if value, ok := q.submitFlagWrite(); ok {
		return q.awaitFlag(value)
	}
	handle, err := q.mark(false)
	if err != nil {
		return err
	}
	defer q.events.put(handle, false)
	return q.await(handle)
}

// submitFlagWrite has the stream set its flag to a new value. Not every system allows that.
func (q *queue) submitFlagWrite() (value uint32, ok bool) {
	f := q.flag
	if f == nil {
		return 0, false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last++
	return f.last, q.context.status(&q.api.WriteValue, q.stream, uintptr(f.address), uintptr(f.last), 0) == 0
}

// faultCheckGap is the time between two questions to the vendor, since a stream that has failed never sets its flag.
const faultCheckGap = 200 * time.Microsecond

func (q *queue) awaitFlag(value uint32) error {
	word, nextCheck := q.flag.word(), faultCheckGap
	return poll.UntilTimed(func(waited time.Duration) (bool, error) {
		if int32(word.Load()-value) >= 0 {
			return true, nil
		}
		if waited < nextCheck {
			return false, nil
		}
		nextCheck = waited + faultCheckGap
		return q.query(&q.api.StreamQuery, q.stream)
	})
}
