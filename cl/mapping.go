package cl

import (
	"slices"
	"unsafe"

	"gocl/hw"
)

// mapping is a part of a memory object that the host has mapped. It lies in the host's replica.
type mapping struct {
	pointer unsafe.Pointer
	span
	written bool
}

// mapAccess returns what the application may do with a mapping.
func mapAccess(flags uint64) (access, error) {
	switch flags {
	case MapRead:
		return reads, nil
	case MapWrite, MapWriteInvalidateRegion:
		return writes, nil
	case 0, MapRead | MapWrite:
		return reads | writes, nil
	}
	return 0, Errorf(InvalidValue, "map_flags %#x is not a valid set of map flags", flags)
}

// CheckMapFlags says whether the object may be mapped so.
func (m *Mem) CheckMapFlags(flags uint64) error {
	allowed, err := mapAccess(flags)
	if err == nil && flags != 0 {
		err = m.allowsHost(allowed)
	}
	return err
}

// Map gives the host a part of a buffer, from the end of the command until Unmap.
func (q *Queue) Map(buffer *Mem, flags, offset, size uint64, s Sync) (Data, error) {
	c := q.newCommand(CommandMapBuffer)
	err := c.checkRange("buffer", buffer, offset, size)
	if err == nil && size == 0 {
		err = Errorf(InvalidValue, "size is zero")
	}
	if err != nil {
		return Data{}, q.enqueue(c, err, s)
	}
	return q.mapBox(c, buffer, flags, line(offset, size), s)
}

func (q *Queue) mapBox(c *command, m *Mem, flags uint64, b box, s Sync) (Data, error) {
	if err := m.CheckMapFlags(flags); err != nil {
		return Data{}, q.enqueue(c, err, s)
	}
	allowed, _ := mapAccess(flags)
	needed := allowed | reads
	if m.allows(writes) != nil {
		needed = reads
	}
	if flags == MapWriteInvalidateRegion {
		needed = b.writing()
		c.affectBox(m, b, writes)
	} else {
		c.affect(m, b.span(), reads)
	}
	address, err := c.locate(m, hostSpace, b.span(), needed)
	if err != nil {
		return Data{}, q.enqueue(c, &Error{MapFailure, err}, s)
	}
	data := dataAt(address+hw.Address(b.offset), b.span().size())
	// It is on record first, because a callback of the command's may unmap it.
	entry := mapping{data.pointer, b.span(), allowed&writes != 0 && m.allows(writes) == nil}
	if m.storage.shared.isMirrored() {
		c.operation = &mirrorMap{data, needed}
	}
	m.addMapping(entry)
	if err := q.enqueue(c, nil, s); err != nil {
		m.takeMapping(func(other mapping) bool { return other == entry })
		return Data{}, err
	}
	return data, nil
}

func (m *Mem) addMapping(entry mapping) {
	m.mappingsMu.Lock()
	defer m.mappingsMu.Unlock()
	m.mappings = append(m.mappings, entry)
}

func (m *Mem) takeMapping(match func(mapping) bool) (mapping, bool) {
	m.mappingsMu.Lock()
	defer m.mappingsMu.Unlock()
	i := slices.IndexFunc(m.mappings, match)
	if i < 0 {
		return mapping{}, false
	}
	entry := m.mappings[i]
	m.mappings = slices.Delete(m.mappings, i, i+1)
	return entry, true
}

// Unmap ends the mapping that starts at p.
func (q *Queue) Unmap(mem *Mem, p unsafe.Pointer, s Sync) error {
	c := q.newCommand(CommandUnmapMemObject)
	if err := c.checkMem("memobj", mem); err != nil {
		return q.enqueue(c, err, s)
	}
	entry, ok := mem.takeMapping(func(other mapping) bool { return other.pointer == p })
	if !ok {
		return q.enqueue(c, Errorf(InvalidValue, "mapped_ptr %p is not a mapping of memobj", p), s)
	}
	var a access
	if entry.written {
		a = writes
		c.affect(mem, entry.span, writes|inPart)
	}
	if mem.storage.shared.isMirrored() {
		c.operation = &mirrorUnmap{Raw(p, 0).address()}
	}
	_, err := c.locate(mem, hostSpace, entry.span, a)
	if err = q.enqueue(c, err, s); err != nil {
		mem.addMapping(entry)
	}
	return err
}
