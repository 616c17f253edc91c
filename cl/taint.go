package cl

import (
	"slices"
	"sync"
	"sync/atomic"

	"gocl/cl/internal/schedule"
	"gocl/hw"
	"gocl/target"
)

// This file keeps a failed command's output from passing for a result. When a
// device fails, the bytes that the lost commands would have written are tainted.
// A command that reads tainted bytes fails, and taints its own output in turn.
// Bytes are good again once a write, a fill or a copy has replaced them.
//
// Commands are checked as they are submitted, which is after all that they follow
// has been checked. If one of those fails later, so does the command, which
// restores any taint that it had cleared.

// taint is the bytes of one allocation that hold no valid data, and the last failure that added to them.
type taint struct {
	spans spanSet
	cause error
}

// taintLock guards all the taints of a context. It comes after a timeline's lock.
type taintLock struct {
	sync.Mutex
	// used is set at the first failure. Until then commands need no check.
	used atomic.Bool
}

// effect is what a command does to some bytes. They are wholly replaced if the access is writes alone.
type effect struct {
	taint *taint
	span
	access access
}

// inPart, added to writes, says that some of the bytes may keep their values.
const inPart = writes << 1

// affect notes an effect on some bytes of a memory object.
func (c *command) affect(m *Mem, part span, a access) {
	e := effect{&m.storage.taint, part.shift(m.offset), a}
	if shared := m.storage.shared; shared != nil {
		e.taint, e.span = &shared.taint, e.shift(uint64(m.storage.user.address()))
	}
	if o := m.storage.gl; o != nil && a&writes != 0 {
		o.changed.Store(true)
	}
	c.effects = append(c.effects, e)
}

// allEffects adds those on shared memory, which are worked out only after a failure, to spare each command the search.
func (c *command) allEffects() []effect {
	all, heap := slices.Clone(c.effects), &c.queue.context.shared
	add := func(side hw.Side, size [3]uint64, how access) {
		if a := heap.find(side.Address); a != nil {
			b := box{uint64(side.Address), side.RowPitch, side.SlicePitch, size}
			all = append(all, effect{&a.taint, b.span().intersect(a.span), b.effectOf(how)})
		}
	}
	switch o := c.operation.(type) {
	case *transfer:
		add(o.Src, o.Size, reads)
		add(o.Dst, o.Size, writes)
	case *fill:
		if o.host.pointer != nil {
			add(o.dst, o.box.size, writes)
		}
	case *launch:
		all = append(all, o.sharedEffects(heap, c.indirect)...)
		if x := o.code.executable; o.code.UsesSegment {
			for _, v := range x.compiled.Segment.Variables {
				all = append(all, effect{&x.taint, spanOf(uint64(v.Offset), flagIf(!v.Constant, uint64(v.Size))), reads | writes})
			}
		}
	case *commandSequence:
		for _, recorded := range o.commands {
			all = append(all, recorded.allEffects()...)
		}
	}
	return all
}

// sharedEffects takes a kernel to use all of each allocation that it may reach.
func (l *launch) sharedEffects(heap *sharedHeap, indirect bool) (all []effect) {
	if indirect {
		for _, a := range heap.all() {
			all = append(all, effect{&a.taint, a.span, reads | writes})
		}
		return all
	}
	for i := range l.code.Args {
		if p := &l.code.Args[i]; takesPointer(p) && slices.Contains(View[uint64](Slice(l.pointers)), *l.slot(p)) {
			how := reads | writes
			if p.Unwritten || p.Kind == target.ConstantArg {
				how = reads
			}
			if a := heap.find(hw.Address(*l.slot(p))); a != nil {
				all = append(all, effect{&a.taint, a.span, how})
			}
		}
	}
	return all
}

// effectOf returns the effect on a box's span of an access to its rows.
func (b box) effectOf(a access) access {
	if a == writes && !b.contiguous() {
		return writes | inPart
	}
	return a
}

// checkTaint fails a command that reads tainted bytes, and clears those that it replaces.
func (c *command) checkTaint() error {
	lock := &c.queue.context.taints
	if !lock.used.Load() {
		return nil
	}
	effects := c.allEffects()
	lock.Lock()
	defer lock.Unlock()
	for _, e := range effects {
		if e.access&reads != 0 && len(e.taint.spans.inside(e.span)) > 0 && e.size() > 0 {
			return Errorf(OutOfResources, "%s needs memory that is invalid until it is overwritten, after this failure: %w",
				c.Name(), e.taint.cause)
		}
		if e.access == writes && e.size() > 0 {
			e.taint.spans.remove(e.span)
		}
	}
	return nil
}

// taintOutput marks what a command would have written, if a device is to blame.
func (c *command) taintOutput(failure error) {
	cause := schedule.DeviceFailureIn(failure)
	if cause == nil {
		return
	}
	effects, lock := c.allEffects(), &c.queue.context.taints
	lock.Lock()
	defer lock.Unlock()
	lock.used.Store(true)
	for _, e := range effects {
		if e.access&writes != 0 && e.size() > 0 {
			e.taint.spans.add(e.span)
			e.taint.cause = cause
		}
	}
}
