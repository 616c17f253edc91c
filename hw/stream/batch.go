package stream

import (
	"sync"
	"sync/atomic"
	"time"

	"gocl/internal/contain"
)

// batchDelay lets the library gather a burst of commands, which costs it far less than sending each.
const batchDelay = 200 * time.Microsecond

// batch sends the work that a library holds back, as NVIDIA's does under WSL2, since
// an hw.Queue must make progress with no further call.
type batch struct {
	armed atomic.Bool

	mu sync.Mutex
	// queue is nil once it is closed, and its stream may be another's.
	queue *queue
}

func (b *batch) noteWork() {
	if b != nil && !b.armed.Swap(true) {
		contain.After(batchDelay, b.send)
	}
}

func (b *batch) send() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.armed.Store(false)
	if q := b.queue; q != nil {
		q.feeder.flush()
		q.context.status(&q.api.StreamQuery, q.stream) // the next wait reports a failure
	}
}

func (b *batch) close() {
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queue = nil
	}
}
