package stream

import (
	"fmt"
	"slices"
	"sync/atomic"

	"gocl/hw"
)

// mapping is a part of mirrored memory that the host has.
type mapping struct {
	start, end hw.Address
	// toAlias is added to an address to name the host's copy.
	toAlias hw.Address
	writes  bool
}

// liveMappings counts those of all devices, so that copies need no lock while there is none.
var liveMappings atomic.Int64

// Map implements hw.Mirrorer.
func (q *queue) Map(start hw.Address, size uint64, reads, writes bool) error {
	toAlias, err := q.pinMirror(start)
	if err != nil {
		return err
	}
	m := mapping{start, start + hw.Address(size), toAlias, writes}
	if reads { // which must not undo what the host wrote through another mapping
		if err = q.sendWrites(q.mappedParts(m.start, m.end)); err == nil {
			err = q.refresh([]mapping{m})
		}
	}
	if err == nil {
		q.mirrors.mu.Lock()
		defer q.mirrors.mu.Unlock()
		q.mirrors.mappings = append(q.mirrors.mappings, m)
		liveMappings.Add(1)
	}
	return err
}

func (d *device) pinMirror(at hw.Address) (toAlias hw.Address, err error) {
	block, _ := d.Lookup(at)
	d.mirrors.mu.Lock()
	defer d.mirrors.mu.Unlock()
	m := d.mirrors.byBlock[block.Base]
	if m == nil {
		return 0, fmt.Errorf("%#x is not mirrored memory", at)
	}
	if !m.pinned {
		err = d.vendor.(MirrorVendor).Pin(d.context, m.alias, m.size)
		m.pinned = err == nil
	}
	return m.alias - m.base, err
}

// Unmap implements hw.Mirrorer.
func (q *queue) Unmap(start hw.Address) error {
	first := true
	return q.sendWrites(q.endMappings(func(m mapping) bool {
		found := first && m.start == start
		first = first && !found
		return found
	}))
}

// Free is hw.Device.Free. Programs often leave memory mapped.
func (d *device) Free(base hw.Address) error {
	if a, _ := d.Lookup(base); a.Kind == hw.MirroredMemory && a.Base == base {
		d.endMappings(func(m mapping) bool { return uint64(m.start-base) < a.Size })
	}
	return d.Pool.Free(base)
}

func (d *device) endMappings(ends func(mapping) bool) (ended []mapping) {
	s := &d.mirrors
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.mappings[:0]
	for _, m := range s.mappings {
		if ends(m) {
			ended = append(ended, m)
		} else {
			kept = append(kept, m)
		}
	}
	s.mappings = kept
	liveMappings.Add(-int64(len(ended)))
	return ended
}

// mappedParts returns what the mappings have of some addresses.
func (d *device) mappedParts(start, end hw.Address) (parts []mapping) {
	if liveMappings.Load() == 0 {
		return nil
	}
	d.mirrors.mu.Lock()
	defer d.mirrors.mu.Unlock()
	for _, m := range d.mirrors.mappings {
		if m.start, m.end = max(m.start, start), min(m.end, end); m.start < m.end {
			parts = append(parts, m)
		}
	}
	return parts
}

// sendWrites copies to the device the parts that the host may have written.
func (q *queue) sendWrites(parts []mapping) error {
	for _, m := range parts {
		if m.writes {
			if err := q.copyPart(m.start, m.start+m.toAlias, m); err != nil {
				return err
			}
		}
	}
	return nil
}

// refresh copies parts to the host.
func (q *queue) refresh(parts []mapping) error {
	for _, m := range parts {
		if err := q.copyPart(m.start+m.toAlias, m.start, m); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) copyPart(dst, src hw.Address, m mapping) error {
	q.feeder.endBurst()
	defer q.noteWork()
	return q.submit(span(dst, src, uint64(m.end-m.start)))
}

// keepingMappings runs a command on the device's copy, as if the host's were the same memory.
func (q *queue) keepingMappings(read, written []mapping, command func() error) error {
	if err := q.sendWrites(slices.Concat(read, written)); err != nil {
		return err
	}
	if err := command(); err != nil {
		return err
	}
	return q.refresh(written)
}

// mappedPartsOf returns what the mappings have of one side of a copy, with the gaps between its rows.
func (d *device) mappedPartsOf(s hw.Side, size [3]uint64) []mapping {
	return d.mappedParts(s.Address, s.Address+hw.Address(size[0]+(size[1]-1)*s.RowPitch+(size[2]-1)*s.SlicePitch))
}

func (d *device) isMirrored(address hw.Address) bool {
	a, _ := d.Lookup(address)
	return a.Kind == hw.MirroredMemory
}
