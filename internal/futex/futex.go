// Package futex lets threads wait for a counter to move, first by spinning and
// then in the kernel. Go's channels cost a host's thread ten times as much,
// because each wait hands the goroutine to another thread and back.
package futex

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Counter is a number that threads can wait on. Its zero value is ready for use.
//
// A waiter calls Load, checks its condition, and passes what it loaded to Spin
// or Sleep. A waker changes the condition, calls Advance, and then Wake.
type Counter struct {
	value    atomic.Uint32
	sleepers atomic.Int32
}

const (
	waitPrivate = 128
	wakePrivate = 129

	// pausesPerYield lasts a few microseconds.
	pausesPerYield = 256
)

// Load returns the counter's value.
func (c *Counter) Load() uint32 { return c.value.Load() }

// Advance ends every Spin, and any Sleep that has not yet begun.
func (c *Counter) Advance() { c.value.Add(1) }

// Sleepers counts the threads in Sleep.
func (c *Counter) Sleepers() int { return int(c.sleepers.Load()) }

// Wake ends the Sleep of up to count threads.
func (c *Counter) Wake(count int) {
	if count > 0 && c.Sleepers() > 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&c.value)), wakePrivate, uintptr(count))
	}
}

// Broadcast advances the counter and wakes every sleeper.
func (c *Counter) Broadcast() {
	c.Advance()
	c.Wake(1 << 30)
}

// Spin reports whether the counter moves on from seen within about limit. It
// gives way to other threads that want its core.
func (c *Counter) Spin(seen uint32, limit time.Duration) bool {
	var start time.Time
	for limit > 0 {
		for range pausesPerYield {
			if c.Load() != seen {
				return true
			}
			pause()
		}
		if start.IsZero() {
			start = time.Now()
		} else if time.Since(start) > limit {
			break
		}
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
	}
	return c.Load() != seen
}

// Sleep blocks until a Wake, unless the counter has moved on from seen. It may
// return early.
func (c *Counter) Sleep(seen uint32) {
	c.sleepers.Add(1)
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&c.value)), waitPrivate, uintptr(seen), 0, 0, 0)
	c.sleepers.Add(-1)
}

// pause tells the core that the thread is spinning.
func pause()
