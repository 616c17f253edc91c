package cl

import (
	"cmp"

	"gocl/hw"
)

// This file has what a device says of its maker, and the extensions by which makers describe their own GPUs.

// maker gives a device whose driver names none an id outside the ranges of PCI and of Khronos.
func (d *Device) maker() hw.Maker {
	return cmp.Or(d.info.Maker, hw.Maker{Name: vendor, ID: 0x6c636f67})
}

func (d *Device) pciAddress() hw.PCIAddress { return *cmp.Or(d.info.PCI, &hw.PCIAddress{}) }

// nvidiaInfo answers cl_nv_device_attribute_query, with the queries that only NVIDIA's own header has.
func (d *Device) nvidiaInfo(param uint32) any {
	if !d.has("cl_nv_device_attribute_query") {
		return nil
	}
	a, pci := &d.info.Architecture, d.pciAddress()
	switch param {
	case DeviceComputeCapabilityMajorNV:
		return uint32(a.Major)
	case DeviceComputeCapabilityMinorNV:
		return uint32(a.Minor)
	case DeviceRegistersPerBlockNV:
		return uint32(a.RegistersPerGroup)
	case DeviceWarpSizeNV:
		return uint32(d.subGroupSize())
	case DeviceGPUOverlapNV:
		return a.CopyEngines > 0
	case DeviceKernelExecTimeoutNV:
		return a.Watchdog
	case DeviceIntegratedMemoryNV:
		return a.Integrated
	case DeviceAttributeAsyncEngineCountNV:
		return uint32(a.CopyEngines)
	case DevicePCIBusIDNV:
		return pci.Bus
	case DevicePCISlotIDNV:
		return pci.Device<<3 | pci.Function
	case DevicePCIDomainIDNV:
		return pci.Domain
	}
	return nil
}

// amdInfo answers cl_amd_device_attribute_query. The constants are ROCm's, which are the same from gfx900 on.
func (d *Device) amdInfo(param uint32) any {
	if !d.has("cl_amd_device_attribute_query") {
		return nil
	}
	switch a := &d.info.Architecture; param {
	case DeviceBoardNameAMD:
		return d.info.Name
	case DeviceTopologyAMD:
		pci := d.pciAddress()
		return []byte{0: DeviceTopologyTypePcieAMD, 21: byte(pci.Bus), 22: byte(pci.Device), 23: byte(pci.Function)}
	case DeviceGlobalFreeMemoryAMD:
		return d.freeKiB()
	case DeviceGfxipMajorAMD:
		return uint32(a.Major)
	case DeviceGfxipMinorAMD:
		return uint32(a.Minor)
	case DeviceWavefrontWidthAMD:
		return uint32(d.subGroupSize())
	case DeviceSIMDWidthAMD:
		if a.Major < 10 {
			return uint32(16)
		}
		return uint32(32)
	case DeviceSIMDPerComputeUnitAMD, DeviceGlobalMemChannelBanksAMD:
		return uint32(4) // from gfx10 on, HIP counts a pair of compute units as one
	case DeviceSIMDInstructionWidthAMD:
		return uint32(1)
	case DeviceGlobalMemChannelsAMD:
		return uint32(a.MemoryBusBits / 32)
	case DeviceGlobalMemChannelBankWidthAMD:
		return uint32(256)
	case DeviceLocalMemSizePerComputeUnitAMD:
		return uint32(d.info.Target.MaxLocalBytes)
	case DeviceLocalMemBanksAMD:
		return uint32(32)
	case DeviceAvailableAsyncQueuesAMD:
		return uint32(8)
	case DevicePreferredWorkGroupSizeAMD:
		return uint64(256)
	case DeviceMaxWorkGroupSizeAMD:
		return uint64(d.info.MaxGroupItems)
	case DevicePreferredConstantBufferSizeAMD:
		return uint64(16 << 10)
	case DeviceThreadTraceSupportedAMD:
		return false
	case DeviceProfilingTimerOffsetAMD:
		return uint64(0)
	}
	return nil
}

// intelInfo answers cl_intel_device_attribute_query.
func (d *Device) intelInfo(param uint32) any {
	if !d.has("cl_intel_device_attribute_query") {
		return nil
	}
	switch a, ip := &d.info.Architecture, d.info.Target.IntelIP; param {
	case DeviceIPVersionIntel:
		return uint32(ip)
	case DeviceIDIntel:
		return a.DeviceID
	case DeviceNumSlicesIntel:
		return a.Slices
	case DeviceNumSubSlicesPerSliceIntel:
		return a.SubSlicesPerSlice
	case DeviceNumEusPerSubSliceIntel:
		return a.UnitsPerSubSlice
	case DeviceNumThreadsPerEUIntel:
		return a.ThreadsPerUnit
	case DeviceFeatureCapabilitiesIntel:
		return flagIf(ip.HasDP4A(), DeviceFeatureFlagDP4AIntel) | flagIf(ip.MatrixColumns() != 0, DeviceFeatureFlagDPASIntel)
	}
	return nil
}

// freeKiB returns all the free memory, and the most that one buffer can have of it.
func (d *Device) freeKiB() []uint64 {
	free := d.info.MemoryBytes
	if reporter, ok := d.driver.(hw.MemoryReporter); ok {
		left, err := reporter.FreeBytes()
		logFailure("asking for the free memory", err)
		free = min(free, left)
	}
	return []uint64{free >> 10, min(free, d.info.MaxAllocation) >> 10}
}

// NewBufferNV is NewBuffer with the flags of cl_nv_create_buffer. Under MemLocationHostNV the
// bytes stay in the host, where a mapping shows what running kernels write. MemPinnedNV
// alone is MemAllocHostPtr.
func (c *Context) NewBufferNV(flags, nvidiaFlags, size uint64, host Data) (*Mem, error) {
	switch {
	case nvidiaFlags&^(MemLocationHostNV|MemPinnedNV) != 0:
		return nil, Errorf(InvalidValue, "flags_NV %#x has a bit that is no flag", nvidiaFlags)
	case flags&MemAllocHostPtr != 0, flags&MemUseHostPtr != 0 && nvidiaFlags != 0:
		return nil, Errorf(InvalidValue, "flags %#x and flags_NV %#x both say where the memory is", flags, nvidiaFlags)
	case nvidiaFlags&MemLocationHostNV == 0:
		return c.NewBuffer(flags|flagIf(nvidiaFlags != 0, MemAllocHostPtr), size, host, nil)
	}
	if err := firstError(checkMemFlags(flags), checkHostPointer(flags, host)); err != nil {
		return nil, err
	}
	memory, err := c.AllocUSM(MemTypeHostIntel, nil, nil, size, 0)
	if err != nil {
		return nil, err
	}
	if host.pointer != nil {
		d := c.devices[0]
		if err = host.require("host_ptr", size); err == nil {
			err = d.copyNow(linear(d.side(memory.address()), d.side(host.address()), size), host)
		}
	}
	var m *Mem
	if err == nil {
		m, err = c.NewBuffer(flags&^MemCopyHostPtr|MemUseHostPtr, size, memory, nil)
	}
	if err == nil {
		m.flags = cmp.Or(flags, MemReadWrite)
	}
	// The buffer now holds the allocation.
	return m, firstError(err, c.freeShared(memory.pointer))
}
