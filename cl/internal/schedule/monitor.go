package schedule

import "sync"

// monitor is a lock that defers, until it is released, whatever may enter the
// application or take another monitor. So no two are ever held together.
type monitor struct {
	mu       sync.Mutex
	changed  sync.Cond
	deferred []func()
	// ended lists commands to be discarded.
	ended commandList
}

func (m *monitor) init() { m.changed.L = &m.mu }
func (m *monitor) lock() { m.mu.Lock() }

// later has f called after the next unlock.
func (m *monitor) later(f func()) { m.deferred = append(m.deferred, f) }

func (m *monitor) unlock() {
	deferred, ended := m.deferred, m.ended.head
	m.deferred, m.ended = nil, commandList{}
	m.mu.Unlock()
	for _, f := range deferred {
		f()
	}
	for ended != nil {
		c := ended
		ended = c.next
		c.Discard()
	}
}

// runDeferred releases the lock for what was deferred, and reports whether there was any.
func (m *monitor) runDeferred() bool {
	if m.deferred == nil && m.ended.head == nil {
		return false
	}
	m.unlock()
	m.lock()
	return true
}

// sleep waits for a change. It may return early.
func (m *monitor) sleep() {
	if !m.runDeferred() {
		m.changed.Wait()
	}
}
