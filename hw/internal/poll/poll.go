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

// Until calls reached until it reports true, and returns its error.
func Until(reached func() (bool, error)) error {
	for start := time.Now(); ; {
		if done, err := reached(); done {
			return err
		}
		if waited := time.Since(start); waited > spinTime {
			// Go's own timers are too coarse. A signal only shortens the nap.
			nap := unix.NsecToTimespec(int64(min(waited/napShare, longestNap)))
			_ = unix.Nanosleep(&nap, nil)
		}
	}
}
