package cl

import (
	"math"
	"slices"
	"unsafe"

	"gocl/target"
)

// The limits of pipes, which are the same on all devices that have them.
const (
	maxPipeArgs, maxPipeReservations = 64, 1024
	maxPacketSize                    = 64 << 10
	// maxPackets keeps a reservation's count out of the sign of its id.
	maxPackets = math.MaxInt32
)

// pipe is what a Mem has if it is a pipe. Its bytes are a target.PipeHeader and the packets.
type pipe struct{ packetSize, capacity uint32 }

// NewPipe returns an empty pipe.
func (c *Context) NewPipe(flags uint64, packetSize, capacity uint32, properties Properties) (*Mem, error) {
	const only = MemReadWrite | MemHostNoAccess
	header := target.PipeHeader{Writers: target.PipeEnd{Available: int64(capacity)}, PacketSize: packetSize, Capacity: capacity}
	size := uint64(unsafe.Sizeof(header)) + uint64(packetSize)*uint64(capacity)
	switch {
	case !slices.ContainsFunc(c.devices, (*Device).hasPipes):
		return nil, Errorf(InvalidOperation, "no device of the context has pipes")
	case flags&^only != 0 || len(properties) > 0 && properties[0] != 0:
		return nil, Errorf(InvalidValue, "a pipe has no properties, and no flags but CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS")
	case packetSize == 0 || packetSize > maxPacketSize || capacity == 0 || capacity > maxPackets:
		return nil, Errorf(InvalidPipeSize, "a pipe holds from 1 to %d packets of 1 to %d bytes, not %d of %d", maxPackets, maxPacketSize, capacity, packetSize)
	case size > c.maxAllocation():
		return nil, Errorf(MemObjectAllocationFailure, "the pipe needs %d bytes; no device allocates more than %d", size, c.maxAllocation())
	}
	m, err := c.newMem(only, properties)
	if err != nil {
		return nil, err
	}
	m.size, m.pipe = size, &pipe{packetSize, capacity}
	if _, err := m.own(line(0, size), line(0, size), Data{}); err != nil {
		return nil, err
	}
	contents := Slice(bytesOf(&header))
	if err := m.storage.initialize(line(0, contents.size), line(0, contents.size), contents); err != nil {
		_ = m.Release() // the reference is ours
		return nil, err
	}
	return m, nil
}

// PipeInfo answers clGetPipeInfo.
func (m *Mem) PipeInfo(param uint32) (any, error) {
	if m.pipe == nil {
		return nil, Errorf(InvalidMemObject, "pipe is not a pipe")
	}
	switch param {
	case PipePacketSize:
		return m.pipe.packetSize, nil
	case PipeMaxPackets:
		return m.pipe.capacity, nil
	case PipeProperties:
		return m.Info(MemProperties)
	}
	return nil, unknownQuery("a pipe", param)
}

func (d *Device) hasPipes() bool { return d.has("__opencl_c_pipes") }

func (d *Device) pipeInfo(param uint32) any {
	switch param {
	case DevicePipeSupport:
		return d.hasPipes()
	case DeviceMaxPipeArgs:
		return uint32(flagIf(d.hasPipes(), maxPipeArgs))
	case DevicePipeMaxActiveReservations:
		return uint32(flagIf(d.hasPipes(), maxPipeReservations))
	case DevicePipeMaxPacketSize:
		return uint32(flagIf(d.hasPipes(), maxPacketSize))
	}
	return nil
}
