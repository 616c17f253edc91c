package hw

// Claimer is a Device that may be set to serve one process at a time, or none.
type Claimer interface {
	// Claim fails if the device cannot serve this process now.
	Claim() error
	// Yield lets other processes have the device. It fails while a queue, program, event or allocation remains.
	Yield() error
}
