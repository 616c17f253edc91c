package stream

import (
	"runtime"

	"gocl/hw"
)

// Feed does what a burst of launches would, and returns the number of calls that feeders have made.
func Feed(on hw.Queue) uint32 {
	q := on.(*queue)
	q.startFeeder(feederIdleLimit)
	return q.feeder.made.Load()
}

// AwaitFeeder returns while a feeder takes calls. Without a free core, only one that outwaits its time slice does.
func AwaitFeeder(on hw.Queue) {
	q := on.(*queue)
	for idleBudget := feederIdleLimit; q.feeder.state.Load()&accepting == 0; runtime.Gosched() {
		if !q.feeder.started.Load() {
			q.startFeeder(idleBudget)
			idleBudget *= 2
		}
	}
}
