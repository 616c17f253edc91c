package stream

import (
	"cmp"
	"encoding/binary"

	"gocl/hw"
	"gocl/internal/contain"
	"gocl/target"
)

// This file has the transfers of pageable memory that need no more than one
// slot. Their time is mostly the vendor's calls, so they make as few as they can.

// From splitBytes on, the device copies three quarters while the host copies the rest.
const splitBytes = 384 << 10

// uploadSlot is a slot that a queue's uploads fill one after another. It has no
// event, since a Finish is likely to come before it is full.
type uploadSlot struct {
	slot slot
	used uint64
	// until is the count of queue.submitted up to which work reads it.
	until uint64
}

// uploadRow takes up to slotBytes.
func (q *queue) uploadRow(r Rows) error {
	isWord := r.Width == widestSet && r.Dst%widestSet == 0
	// The vendor would take an address in another GPU's mirrored memory for that GPU's copy.
	if !isWord && (r.Width > q.quirks.InlineBytes || liveMappings.Load() > 0) {
		return q.uploadThroughSlot(r)
	}
	return contain.Call(func() error {
		if isWord { // as a fill, it is half a microsecond sooner
			return q.context.CallWithNumbers(&q.api.Set32, uintptr(r.Dst), uintptr(binary.NativeEndian.Uint32(bytesAt(r.Src, r.Width))), 1, q.stream)
		}
		touch(r)
		return q.submit(r)
	})
}

func (q *queue) uploadThroughSlot(r Rows) error {
	u, err := q.uploadSlotFor(r.Width)
	if err != nil {
		return err
	}
	defer q.uploads.Store(&uploadSlot{u.slot, target.AlignUp(u.used+r.Width, cacheLine), q.submitted.Load() + 1})
	send := func(start, end uint64) error {
		staged := u.slot.base + hw.Address(u.used+start)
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

// uploadSlotFor takes the queue's slot if it has room for so many bytes, and otherwise a new one.
func (q *queue) uploadSlotFor(size uint64) (u uploadSlot, err error) {
	if current := q.uploads.Swap(nil); current != nil {
		if current.used+size <= slotBytes {
			return *current, nil
		}
		full := current.slot
		if full.inUse, err = q.mark(false); err != nil {
			q.uploads.Store(current)
			return u, err
		}
		q.staging.put(full)
	}
	u.slot, err = q.takeSlot()
	return u, err
}

// releaseUploads gives back the queue's slot if the calls that read it have completed.
func (q *queue) releaseUploads(completed uint64) {
	if u := q.uploads.Load(); u != nil && u.until <= completed && q.uploads.CompareAndSwap(u, nil) {
		q.staging.put(u.slot)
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
	q.noteWork()
	if err = cmp.Or(err, q.Finish()); err != nil {
		q.staging.put(sl)
		return err
	}
	return q.drain(sl, out)
}
