package stream

import "gocl/hw"

// Feed does what a burst of launches would, and returns the number of calls that feeders have made.
func Feed(on hw.Queue) uint32 {
	q := on.(*queue)
	q.startFeeder()
	return q.feeder.made.Load()
}
