package cl

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

// Mem is a buffer, an image or a pipe.
type Mem struct {
	Object
	context    *Context
	flags      uint64
	properties []uint64

	// The object's bytes lie in storage from offset on. It owns the storage unless it has a parent.
	storage      *storage
	offset, size uint64
	parent       *Mem
	// Both are nil for a buffer.
	image *image
	pipe  *pipe
	// addresses has one for each of the context's devices, if the application has asked for them.
	addresses []uint64

	destructors destructors
	mappingsMu  sync.Mutex
	mappings    []mapping
}

// The groups of memory flags.
const (
	kernelAccessFlags = MemReadWrite | MemReadOnly | MemWriteOnly
	hostAccessFlags   = MemHostReadOnly | MemHostWriteOnly | MemHostNoAccess
	hostPointerFlags  = MemUseHostPtr | MemAllocHostPtr | MemCopyHostPtr
)

func checkMemFlags(flags uint64) error {
	switch {
	case flags&^(kernelAccessFlags|hostAccessFlags|hostPointerFlags|MemImmutableExt) != 0:
		return Errorf(InvalidValue, "flags %#x has a bit that is no memory flag", flags)
	case bits.OnesCount64(flags&kernelAccessFlags) > 1, bits.OnesCount64(flags&hostAccessFlags) > 1:
		return Errorf(InvalidValue, "flags %#x gives two kinds of access", flags)
	case flags&MemImmutableExt != 0 && flags&(MemReadWrite|MemWriteOnly|MemHostWriteOnly) != 0:
		return Errorf(InvalidValue, "flags %#x is for writing to an immutable object", flags)
	case flags&MemUseHostPtr != 0 && flags&hostPointerFlags != MemUseHostPtr:
		return Errorf(InvalidValue, "flags has CL_MEM_USE_HOST_PTR with CL_MEM_ALLOC_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

// newMem checks what buffers and images have in common, and returns an object with no storage yet.
// It takes the boolean properties that are named.
func (c *Context) newMem(flags uint64, properties Properties, booleans ...uint64) (*Mem, error) {
	kept, err := properties.parse(InvalidProperty, func(name, value uint64) error {
		if !slices.Contains(booleans, name) || value > True {
			return unknownProperty(InvalidProperty, name)
		}
		return nil
	})
	if err == nil {
		err = checkMemFlags(flags)
	}
	return &Mem{context: c, flags: flags, properties: kept}, err
}

func checkHostPointer(flags uint64, host Data) error {
	if flags&(MemImmutableExt|MemUseHostPtr|MemCopyHostPtr) == MemImmutableExt {
		return Errorf(InvalidValue, "an immutable object needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	}
	if needed := flags&(MemUseHostPtr|MemCopyHostPtr) != 0; needed != (host.pointer != nil) {
		return Errorf(InvalidHostPtr, "host_ptr must be given with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only then")
	}
	return nil
}

// own gives a new object storage of its own. The box own of it is from in the host's memory.
func (m *Mem) own(own, from box, host Data) (*Mem, error) {
	if host.pointer != nil && host.size < from.span().end {
		return nil, Errorf(InvalidHostPtr, "host_ptr holds %d bytes of the %d needed", host.size, from.span().end)
	}
	var user Data
	if m.flags&MemUseHostPtr != 0 {
		user = host
		if a := m.context.shared.find(host.address()); a != nil && !within(uint64(host.address()), own.span().end, a.end) {
			return nil, Errorf(InvalidBufferSize, "%d bytes at host_ptr pass the end of their shared allocation", own.span().end)
		}
	}
	m.storage = m.context.newStorage(m.whole().end, user, m.flags&MemAllocHostPtr != 0)
	if m.flags&MemCopyHostPtr != 0 {
		if err := m.storage.initialize(own, from, host); err != nil {
			m.storage.free()
			return nil, err
		}
	}
	if m.flags == 0 {
		m.flags = MemReadWrite
	}
	m.init(m)
	m.context.holdAgain()
	return m, nil
}

// inherit checks a new object's flags against its parent's, and fills in the groups that they leave out.
func (m *Mem) inherit(parent *Mem) error {
	own, kernel, host := m.flags, parent.flags&kernelAccessFlags, parent.flags&hostAccessFlags
	switch {
	case own&hostPointerFlags != 0:
		return Errorf(InvalidValue, "an object made from another takes no host-pointer flags")
	case kernel&^MemReadWrite != 0 && own&kernelAccessFlags&^kernel != 0,
		parent.flags&MemImmutableExt != 0 && own&(MemReadWrite|MemWriteOnly|MemHostWriteOnly) != 0,
		host != 0 && own&hostAccessFlags&^(host|MemHostNoAccess) != 0:
		return Errorf(InvalidValue, "flags %#x allows more than the parent's %#x", own, parent.flags)
	}
	m.flags |= flagIf(own&kernelAccessFlags == 0, kernel) | flagIf(own&hostAccessFlags == 0, host) |
		parent.flags&(hostPointerFlags|MemImmutableExt)
	return nil
}

// share makes a new object a view of its parent's bytes from offset on.
func (m *Mem) share(parent *Mem, offset uint64) (*Mem, error) {
	if err := parent.hold(); err != nil {
		return nil, err
	}
	m.parent, m.storage, m.offset = parent, parent.storage, parent.offset+offset
	m.init(m)
	return m, nil
}

// NewBuffer returns a buffer. With MemUseHostPtr it lives in host, and with
// MemCopyHostPtr it starts as a copy of that; otherwise host is the zero Data.
func (c *Context) NewBuffer(flags, size uint64, host Data, properties Properties) (*Mem, error) {
	m, err := c.newMem(flags, properties, MemDevicePrivateAddressExt)
	if err != nil {
		return nil, err
	}
	if size == 0 || size > c.maxAllocation() {
		return nil, Errorf(InvalidBufferSize, "size %d is not between 1 and %d", size, c.maxAllocation())
	}
	if err := checkHostPointer(flags, host); err != nil {
		return nil, err
	}
	m.size = size
	if m, err = m.own(line(0, size), line(0, size), host); err != nil || !slices.Equal(m.properties, []uint64{MemDevicePrivateAddressExt, True, 0}) {
		return m, err
	}
	if err := m.publishAddresses(); err != nil {
		_ = m.Release() // its one reference
		return nil, err
	}
	return m, nil
}

// NewSubBuffer returns a part of a buffer.
func (m *Mem) NewSubBuffer(flags, offset, size uint64) (*Mem, error) {
	if m.image != nil || m.pipe != nil || m.parent != nil {
		return nil, Errorf(InvalidMemObject, "buffer is an image, a pipe or a sub-buffer")
	}
	sub, err := m.context.newMem(flags, nil)
	if err == nil {
		err = sub.inherit(m)
	}
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		return nil, Errorf(InvalidBufferSize, "the region's size is zero")
	case !within(offset, size, m.size):
		return nil, m.outOfBounds("the region", offset, size)
	case offset%baseAlignment != 0:
		return nil, Errorf(MisalignedSubBufferOffset, "the region's origin %d is not a multiple of %d", offset, baseAlignment)
	}
	sub.size = size
	return sub.share(m, offset)
}

func (m *Mem) outOfBounds(what string, offset, size uint64) error {
	return Errorf(InvalidValue, "%s, %d bytes at %d, passes the end of a buffer of %d", what, size, offset, m.size)
}

func (*Mem) invalid() Code { return InvalidMemObject }

// abandon sees that the object does not linger once its commands have ended.
func (m *Mem) abandon() {
	for owner := m; owner != nil; owner = owner.parent {
		if owner.destructors.any() {
			m.context.watchAll()
			return
		}
	}
	m.context.noteAbandoned(m.size)
}

func (m *Mem) destroy() {
	if m.image != nil {
		m.image.free(m.context)
	}
	if m.parent == nil {
		m.withdrawAddresses()
		m.storage.free()
	}
	m.destructors.run()
	if m.parent != nil {
		m.parent.drop()
	} else {
		m.context.drop()
	}
}

// AddDestructor has f called when the object is destroyed, and its host memory is the application's again.
func (m *Mem) AddDestructor(f func()) error { return m.destructors.add(f) }

// Size returns the object's size in bytes.
func (m *Mem) Size() uint64 { return m.size }

// Info answers clGetMemObjectInfo.
func (m *Mem) Info(param uint32) (any, error) {
	switch param {
	case MemType:
		if m.image != nil {
			return m.image.Type, nil
		}
		if m.pipe != nil {
			return uint32(MemObjectPipe), nil
		}
		return uint32(MemObjectBuffer), nil
	case MemFlags:
		return m.flags, nil
	case MemSize:
		return m.size, nil
	case MemHostPtr:
		if m.storage.user.pointer == nil {
			return unsafe.Pointer(nil), nil
		}
		return unsafe.Add(m.storage.user.pointer, m.offset), nil
	case MemMapCount:
		m.mappingsMu.Lock()
		defer m.mappingsMu.Unlock()
		return uint32(len(m.mappings)), nil
	case MemReferenceCount:
		return m.references(), nil
	case MemContext:
		return m.context, nil
	case MemAssociatedMemobject:
		return m.parent, nil
	case MemOffset:
		return flagIf(m.image == nil, m.offset), nil
	case MemUsesSVMPointer:
		return m.storage.shared != nil, nil
	case MemDeviceAddressExt:
		return m.deviceAddresses()
	case MemProperties:
		return slices.Clone(m.properties), nil
	}
	return nil, unknownQuery("a memory object", param)
}

// allowsHost checks the object's host-access flags.
func (m *Mem) allowsHost(a access) error {
	if a&reads != 0 && m.flags&(MemHostWriteOnly|MemHostNoAccess) != 0 {
		return Errorf(InvalidOperation, "the memory object's flags forbid the host to read it")
	}
	if a&writes != 0 && m.flags&(MemHostReadOnly|MemHostNoAccess) != 0 {
		return Errorf(InvalidOperation, "the memory object's flags forbid the host to write it")
	}
	return m.allows(a)
}

// allows checks that a command does not change an immutable object.
func (m *Mem) allows(a access) error {
	if a&writes != 0 && m.flags&MemImmutableExt != 0 {
		return Errorf(InvalidOperation, "the memory object is immutable")
	}
	return nil
}

// checkMem checks the argument called name.
func (c *command) checkMem(name string, m *Mem) error {
	if m == nil {
		return Errorf(InvalidMemObject, "%s is not a memory object", name)
	}
	return c.queue.context.owns(name, m.context)
}

func (c *command) checkBuffer(name string, m *Mem) error {
	if m != nil && (m.image != nil || m.pipe != nil) {
		return Errorf(InvalidMemObject, "%s is an image or a pipe, not a buffer", name)
	}
	return c.checkMem(name, m)
}

// checkRange checks a buffer and some bytes of it.
func (c *command) checkRange(name string, m *Mem, offset, size uint64) error {
	if err := c.checkBuffer(name, m); err != nil {
		return err
	}
	if !within(offset, size, m.size) {
		return m.outOfBounds("the range of "+name, offset, size)
	}
	return nil
}

// whole returns all the object's bytes. An image's last row need have no padding.
func (m *Mem) whole() span {
	if m.image != nil && m.image.smaller == nil {
		return m.image.box.span()
	}
	return span{0, m.size}
}
