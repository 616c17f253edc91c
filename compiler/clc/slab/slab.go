// Package slab allocates many small nodes at the cost of a few large ones.
package slab

// Slab hands out zeroed values of one type. The zero Slab is ready to use.
type Slab[T any] struct{ chunk []T }

// Chunks start small, since most compilations are of a few lines.
const smallestChunk, largestChunk = 8, 1024

// New returns a zero value.
func (s *Slab[T]) New() *T { return &s.Make(1)[0] }

// Copy returns a copy of items with no spare capacity.
func (s *Slab[T]) Copy(items []T) []T {
	copied := s.Make(len(items))
	copy(copied, items)
	return copied
}

// Make returns n zero values with no spare capacity.
func (s *Slab[T]) Make(n int) []T {
	if cap(s.chunk)-len(s.chunk) < n {
		s.chunk = make([]T, 0, max(n, smallestChunk, min(2*cap(s.chunk), largestChunk)))
	}
	start := len(s.chunk)
	s.chunk = s.chunk[:start+n]
	return s.chunk[start : start+n : start+n]
}

// Reset allows everything handed out so far to be overwritten.
func (s *Slab[T]) Reset() {
	clear(s.chunk)
	s.chunk = s.chunk[:0]
}
