// Package contain keeps panics from ending the host's process. Every goroutine
// of the library starts here.
package contain

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"gocl/internal/logging"
)

// Call returns the result of f, or its panic. An access to unmapped memory counts as one.
func Call(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bad pointer, or a fault in gocl: %v\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

func logged(f func()) {
	if err := Call(func() error { f(); return nil }); err != nil {
		logging.Logger().Error("work in the background failed", "reason", err)
	}
}

// Go runs f on a new goroutine, and logs its panic.
func Go(f func()) { go logged(f) }

// After is Go after a delay.
func After(delay time.Duration, f func()) { time.AfterFunc(delay, func() { logged(f) }) }

// Together makes count calls of work at once, one of them on the caller's
// goroutine. When all have ended, it returns the first of their failures.
func Together(count int, work func() error) error {
	failures := make([]error, max(count, 1))
	var others sync.WaitGroup
	for i := 1; i < count; i++ {
		others.Go(func() { failures[i] = Call(work) })
	}
	failures[0] = Call(work)
	others.Wait()
	return cmp.Or(failures...)
}
