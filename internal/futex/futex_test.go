package futex

import (
	"runtime"
	"testing"
	"time"
)

func TestWaitsEndOnceTheCounterMoves(t *testing.T) {
	var c Counter
	seen := c.Load()
	if c.Spin(seen, time.Microsecond) {
		t.Fatal("Spin saw a change that nobody made")
	}
	woken := make(chan bool)
	go func() {
		for c.Load() == seen {
			c.Sleep(seen)
		}
		woken <- c.Spin(seen, time.Hour)
	}()
	for c.Sleepers() == 0 {
		runtime.Gosched()
	}
	c.Broadcast()
	if !<-woken {
		t.Fatal("Spin missed the change")
	}
	c.Sleep(seen) // returns at once
}
