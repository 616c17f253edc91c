// Package schedule decides when commands go to a driver, and finds out when they
// end. It knows nothing of what a command does: that is its [Work].
//
// A [Timeline] is one in-order queue of a driver. An in-order [Queue] has one, and
// an out-of-order queue routes its commands over several (route.go).
//
// A command whose dependencies are complete, or lie on timelines of the same GPU,
// goes to the driver on the caller's thread (submit.go). Any other is pending, and
// is submitted by whichever thread ends its last dependency (pending.go). So
// submitted work never depends on work that is not, and waiting for it cannot deadlock.
//
// Nothing asks the driver whether work has ended until someone needs to know
// (timeline.go, wait.go). A failure reaches every dependant (failure.go).
//
// Each timeline has a lock, which unexported methods need unless they say otherwise.
// Exported ones take it themselves, except for those that say that they serve a Work.
package schedule
