package cl

import (
	"gocl/hw"
	"gocl/target"
)

// This file has cl_ext_buffer_device_address. A replica never moves, so a buffer
// only needs its replicas from the start, and a way back from an address to itself.

// publishAddresses allocates a new buffer on each of the context's devices.
func (m *Mem) publishAddresses() error {
	c := m.context
	for _, d := range c.devices {
		address, err := m.storage.address(c.spaceOf(d))
		if err != nil {
			return err
		}
		m.addresses = append(m.addresses, uint64(address))
		c.addressable.add(&sharedAllocation{span: spanOf(uint64(address), m.size), buffer: m})
	}
	return nil
}

func (m *Mem) withdrawAddresses() {
	for _, address := range m.addresses {
		if a := m.context.addressable.find(hw.Address(address)); a != nil && a.buffer == m {
			_, _ = m.context.addressable.take(dataAt(hw.Address(address), 0).pointer) // it is there
		}
	}
}

// deviceAddresses answers CL_MEM_DEVICE_ADDRESS_EXT.
func (m *Mem) deviceAddresses() (any, error) {
	root := m
	if m.parent != nil && m.image == nil {
		root = m.parent
	}
	if root.addresses == nil {
		return nil, Errorf(InvalidOperation, "the buffer was not made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT")
	}
	var addresses []uint64
	for _, address := range root.addresses {
		addresses = append(addresses, address+m.offset)
	}
	return addresses, nil
}

// SetDevicePointerArg sets an argument to an address in a buffer that has MemDevicePrivateAddressExt.
func (k *Kernel) SetDevicePointerArg(index int, address uint64) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	if p.Kind != target.GlobalArg {
		return k.refuse(InvalidArgIndex, index, "is not a pointer to global memory")
	}
	k.store(index, argument{address: address}, bytesOf(&address))
	return nil
}

// useAddress has the command use the buffer, if any, that holds an address or ends there, and returns the buffer's size.
func (c *command) useAddress(address uint64, p *target.Arg) (uint64, error) {
	heap := &c.queue.context.addressable
	a := heap.find(hw.Address(address))
	if a == nil {
		a = heap.find(hw.Address(address - 1))
	}
	if a == nil { // which is allowed if the kernel does not follow it
		return 0, nil
	}
	_, err := c.use(a.buffer, c.queue.space, a.buffer.whole(), a.buffer.kernelAccess(p))
	return a.size(), err
}
