package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrDependency is in the error of a command that follows a failed one.
var ErrDependency = errors.New("a command or event that this one follows has failed")

// DeviceFailure is the root of the error of each command that a device's failure
// has cost. A command that the application cancels through a host event has none.
type DeviceFailure struct{ error }

func (f *DeviceFailure) Unwrap() error { return f.error }

// DeviceFailureIn returns nil for an error that no device caused.
func DeviceFailureIn(err error) *DeviceFailure {
	f, _ := errors.AsType[*DeviceFailure](err)
	return f
}

// Fail names the work that a device has lost, and sees that the application is told. It serves a Work.
func (t *Timeline) Fail(what string, cause error) error {
	return t.report(&DeviceFailure{t.describe(what, cause)})
}

func (t *Timeline) describe(what string, cause error) error {
	return fmt.Errorf("%s on %s: %w", what, t.queue.info.Name, cause)
}

func (t *Timeline) report(err error) error {
	t.later(func() { t.queue.Owner.Report(err) })
	return t.queue.block(err)
}

// block fails the queue's commands until a call has returned an error.
func (q *Queue) block(err error) error {
	q.unreported.CompareAndSwap(nil, &err)
	return err
}

// reported notes that a call returns an error.
func (q *Queue) reported(err error) {
	if known := q.unreported.Load(); known != nil && *known == err { //nolint:errorlint // only the same failure counts
		q.unreported.CompareAndSwap(known, nil)
	}
}

// dependencyFailed returns the error of a command that follows a failed one.
func (t *Timeline) dependencyFailed(failure error) error {
	if cause := DeviceFailureIn(failure); cause != nil {
		return t.queue.block(fmt.Errorf("%w: %w", ErrDependency, cause))
	}
	return ErrDependency
}

// stoppedWith returns the failure, if any, of an event whose work is known to have stopped, though its timeline may not have noticed.
func (e *Event) stoppedWith() error {
	status, m := e.status.Load(), e.marker.Load()
	if status == Failed {
		return e.failure
	}
	if status != Complete && m != nil {
		if _, err := m.done(); err != nil {
			return &DeviceFailure{err}
		}
	}
	return nil
}

// suspects names the running kernels up to a position or, if there are none, the commands.
func (t *Timeline) suspects(position uint64) string {
	const most = 4
	var kernels, others []string
	for c := t.running.head; c != nil && c.position <= position; c = c.next {
		names := &others
		if c.IsKernel {
			names = &kernels
		}
		if name := c.Work.Name(); len(*names) < most && !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	if kernels == nil {
		kernels = others
	}
	return cmp.Or(strings.Join(kernels, " or "), "a transfer")
}
