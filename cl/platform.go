package cl

import (
	"sync"

	"gocl/hw"
	"gocl/hw/discover"
	"gocl/internal/settings"
)

// Version is gocl's own version.
const Version = "0.2"

// vendor names the platform on all hardware: gocl never poses as another implementation.
const vendor = "gocl"

// Platform is a set of devices. It is never destroyed.
type Platform struct {
	Object
	devices []*Device
}

var defaultPlatform = sync.OnceValue(func() *Platform { return NewPlatform(discover.Devices()...) })

// Default returns the platform of the machine's devices, GPUs first.
func Default() *Platform { return defaultPlatform() }

// NewPlatform returns a platform of the given devices.
func NewPlatform(devices ...hw.Device) *Platform {
	p := &Platform{}
	p.init(p)
	for _, driver := range devices {
		p.devices = append(p.devices, newDevice(p, driver))
	}
	return p
}

func (*Platform) invalid() Code { return InvalidPlatform }
func (*Platform) destroy()      {}

// Devices returns at least one device of the given types.
func (p *Platform) Devices(types uint64) ([]*Device, error) {
	const known = DeviceTypeDefault | DeviceTypeCPU | DeviceTypeGPU | DeviceTypeAccelerator | DeviceTypeCustom
	if types == 0 || types&^known != 0 && uint32(types) != DeviceTypeAll {
		return nil, Errorf(InvalidDeviceType, "device_type %#x is not a set of device types", types)
	}
	// An application that asks for a GPU is checked on the CPU.
	standsIn := settings.Checking() && types&(DeviceTypeGPU|DeviceTypeAccelerator) != 0
	var found []*Device
	for i, d := range p.devices {
		if types&d.deviceType() != 0 || standsIn || i == 0 && types&DeviceTypeDefault != 0 {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, Errorf(DeviceNotFound, "no device has device_type %#x", types)
	}
	return found, nil
}

// Info answers clGetPlatformInfo.
func (p *Platform) Info(param uint32) (any, error) {
	switch param {
	case PlatformProfile:
		return profile, nil
	case PlatformVersion:
		return versionText(newestVersion), nil
	case PlatformNumericVersion:
		return uint32(newestVersion), nil
	case PlatformName, PlatformVendor:
		return vendor, nil
	case PlatformICDSuffixKHR:
		return "GOCL", nil
	case PlatformExtensions:
		return joinNames(p.extensions()), nil
	case PlatformExtensionsWithVersion:
		return p.extensions(), nil
	case PlatformSemaphoreTypesKHR:
		return []uint32{SemaphoreTypeBinaryKHR}, nil
	case PlatformHostTimerResolution:
		return uint64(1), nil
	}
	return nil, unknownQuery("a platform", param)
}
