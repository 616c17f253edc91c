package stream

import (
	"cmp"
	"encoding/binary"

	"gocl/hw"
	"gocl/internal/contain"
)

// This file has the transfers of pageable memory that need no more than one
// slot. Their time is mostly the vendor's calls, so they make as few as they can.

const (
	// inlineBytes is the size up to which the vendors' libraries, which send small
	// sources within the command, match staging.
	inlineBytes = 32 << 10
	// From splitBytes on, the device copies three quarters while the host copies the rest.
	splitBytes = 384 << 10
)

// loan is a slot that a queue's work uses, up to a count of queue.submitted. It
// has no event, since a Finish is likely to come first.
type loan struct {
	slot  slot
	until uint64
}

// uploadRow takes up to slotBytes.
func (q *queue) uploadRow(r Rows) error {
	if r.Width > inlineBytes {
		return q.uploadThroughSlot(r)
	}
	return contain.Call(func() error {
		if r.Width == widestSet && r.Dst%widestSet == 0 { // as a fill, it is half a microsecond sooner
			return q.context.CallWithNumbers(&q.api.Set32, uintptr(r.Dst), uintptr(binary.NativeEndian.Uint32(bytesAt(r.Src, r.Width))), 1, q.stream)
		}
		touch(r)
		return q.submit(r)
	})
}

func (q *queue) uploadThroughSlot(r Rows) error {
	if err := q.endLoan(); err != nil {
		return err
	}
	sl, err := q.takeSlot()
	if err != nil {
		return err
	}
	defer q.loan.Store(&loan{sl, q.submitted.Load() + 1})
	send := func(start, end uint64) error {
		staged := sl.base + hw.Address(start)
		copyPastCaches(span(staged, r.Src+hw.Address(start), end-start))
		return q.submit(span(r.Dst+hw.Address(start), staged, end-start))
	}
	return contain.Call(func() error {
		if r.Width < splitBytes {
			return send(0, r.Width)
		}
		cut := r.Width * 3 / 4 &^ (pageBytes - 1)
		if err := send(0, cut); err != nil {
			return err
		}
		return send(cut, r.Width)
	})
}

// endLoan gives back a slot that may be in use.
func (q *queue) endLoan() (err error) {
	l := q.loan.Swap(nil)
	if l == nil {
		return nil
	}
	sl := l.slot
	if sl.inUse, err = q.mark(false); err == nil {
		q.staging.put(sl)
	} else {
		q.loan.Store(l)
	}
	return err
}

// repay gives back the slot if the first settled of the queue's calls cover its use.
func (q *queue) repay(settled uint64) {
	if l := q.loan.Load(); l != nil && l.until <= settled && q.loan.CompareAndSwap(l, nil) {
		q.staging.put(l.slot)
	}
}

// downloadPiece needs no event, since nothing overlaps with it.
func (q *queue) downloadPiece(r Rows) error {
	sl, err := q.takeSlot()
	if err != nil {
		return err
	}
	in, out := r.through(sl)
	err = q.submit(in)
	q.submitted.Add(1)
	if err = cmp.Or(err, q.Finish()); err != nil {
		q.staging.put(sl)
		return err
	}
	return q.drain(sl, out)
}
