package cl

import "gocl/hw"

const maxPattern = 128

// fill is the operation that repeats a pattern over a box.
type fill struct {
	dst hw.Side
	box box
	// pattern holds its first length bytes twice, so that every rotation of them is a slice.
	pattern [2 * maxPattern]byte
	length  uint64
	// host keeps Go memory alive that dst names.
	host Data
}

func (c *command) setFill(dst hw.Side, b box, pattern []byte) {
	if b.bytes() == 0 {
		return
	}
	f := &c.fill
	f.dst, f.box, f.length, c.operation = dst, b, uint64(len(pattern)), f
	copy(f.pattern[copy(f.pattern[:], pattern):], pattern)
}

// submit fills the first row, and doubles what is done by copies, which takes few calls for many rows.
func (f *fill) submit(q hw.Queue, _ hw.Address) error {
	if f.box.contiguous() {
		return f.fillStart(q, f.box.bytes())
	}
	err := f.fillStart(q, f.box.size[0])
	done := f.box
	done.size[1], done.size[2] = 1, 1
	for i, pitch := range [2]uint64{f.box.rowPitch, f.box.slicePitch} {
		for dim := i + 1; err == nil && done.size[dim] < f.box.size[dim]; {
			part := done
			part.size[dim] = min(done.size[dim], f.box.size[dim]-done.size[dim])
			job := between(part.shift(done.size[dim]*pitch), f.dst, part, f.dst)
			err = q.Copy(&job)
			done.size[dim] += part.size[dim]
		}
	}
	return err
}

// fillStart fills the box's first bytes. A driver fills only at a multiple of
// the pattern's length, which the application's own memory need not be.
func (f *fill) fillStart(q hw.Queue, size uint64) error {
	start := f.dst
	start.Address += hw.Address(f.box.offset)
	head := -uint64(start.Address) & (f.length - 1)
	if head == 0 {
		return q.Fill(start.Address, f.pattern[:f.length], size)
	}
	pattern := hw.Side{Address: Slice(f.pattern[:]).address(), Host: true}
	last := start
	last.Address += hw.Address(size - f.length)
	for _, end := range []hw.Side{start, last} {
		job := linear(end, pattern, f.length)
		if err := q.Copy(&job); err != nil || size == f.length {
			return err
		}
	}
	return q.Fill(start.Address+hw.Address(head), f.pattern[head:][:f.length], size-f.length)
}

// checkPattern checks a pattern, and that it divides where it goes.
func checkPattern(pattern Data, start, size uint64) error {
	switch {
	case pattern.pointer == nil:
		return Errorf(InvalidValue, "pattern is null")
	case !isPowerOfTwo(pattern.size) || pattern.size > maxPattern:
		return Errorf(InvalidValue, "pattern_size %d is not a power of two up to %d", pattern.size, maxPattern)
	case (start|size)%pattern.size != 0:
		return Errorf(InvalidValue, "pattern_size %d does not divide the start %#x and the size %d", pattern.size, start, size)
	}
	return nil
}

// Fill repeats a pattern, whose size is a power of two up to 128, over a part of a buffer.
func (q *Queue) Fill(buffer *Mem, pattern Data, offset, size uint64, s Sync) error {
	c := q.newCommand(CommandFillBuffer)
	return q.enqueue(c, c.fillRange(buffer, pattern, offset, size), s)
}

func (c *command) fillRange(buffer *Mem, pattern Data, offset, size uint64) error {
	if err := firstError(c.checkRange("buffer", buffer, offset, size), checkPattern(pattern, offset, size)); err != nil {
		return err
	}
	return c.fillBox(buffer, line(offset, size), View[byte](pattern))
}

func (c *command) fillBox(m *Mem, b box, pattern []byte) error {
	side, err := c.useBox(m, b, writes)
	c.setFill(side, b, pattern)
	return err
}
