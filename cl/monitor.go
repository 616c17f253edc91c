package cl

import "sync"

// monitor is a lock that puts off, until it is let go, whatever may enter the
// application or take another monitor. So no two are ever held together.
type monitor struct {
	mu      sync.Mutex
	changed sync.Cond
	due     []func()
	// ended lists commands whose objects are to be dropped.
	ended commandList
}

func (m *monitor) init() { m.changed.L = &m.mu }
func (m *monitor) lock() { m.mu.Lock() }

// later has f called after the next unlock.
func (m *monitor) later(f func()) { m.due = append(m.due, f) }

func (m *monitor) unlock() {
	due, ended := m.due, m.ended
	m.due, m.ended = nil, commandList{}
	m.mu.Unlock()
	for _, f := range due {
		f()
	}
	for ended.head != nil {
		ended.pop().recycle()
	}
}

// catchUp lets go of the lock for what was put off, and reports whether there was any.
func (m *monitor) catchUp() bool {
	if m.due == nil && m.ended.head == nil {
		return false
	}
	m.unlock()
	m.lock()
	return true
}

// sleep waits for a change. It may return early.
func (m *monitor) sleep() {
	if !m.catchUp() {
		m.changed.Wait()
	}
}
