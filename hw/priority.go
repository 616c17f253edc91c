package hw

// Priority orders the work of queues that compete for a device. That of Device.NewQueue is zero.
type Priority int

// The other priorities.
const (
	LowPriority  Priority = -1
	HighPriority Priority = 1
)

// Prioritizer is a Device that can favour some queues.
type Prioritizer interface {
	NewPriorityQueue(Priority) (Queue, error)
}
