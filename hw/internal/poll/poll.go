// Package poll waits for a GPU without burning a core.
package poll

import (
	"time"

	"golang.org/x/sys/unix"
)

// How a wait goes. The vendors' own waits either spin for ever or need an
// interrupt for every event, by a setting that we would share with the host.
const (
	spinTime = 2 * time.Millisecond
	// Afterwards each nap is this share of the time waited, which bounds the delay that it adds.
	napShare   = 128
	longestNap = 2 * time.Millisecond
)

// origin spares a wait the reading of the calendar clock.
var origin = time.Now()

// Until calls reached until it reports true, and returns its error.
func Until(reached func() (bool, error)) error {
	return UntilTimed(func(time.Duration) (bool, error) { return reached() })
}

// UntilTimed is Until for a function that wants to know how long the wait has lasted.
func UntilTimed(reached func(waited time.Duration) (bool, error)) error {
	for start, waited := time.Since(origin), time.Duration(0); ; {
		if done, err := reached(waited); done {
			return err
		}
		if waited = time.Since(origin) - start; waited > spinTime {
			nap(min(waited/napShare, longestNap))
		}
	}
}

// Doze gives up the core for about the shortest time that the system allows.
func Doze() { nap(20 * time.Microsecond) }

// nap does not use Go's timers, which are too coarse. A signal only shortens it.
func nap(d time.Duration) { _ = unix.Nanosleep(new(unix.NsecToTimespec(int64(d))), nil) }
