package ze

import "unsafe"

// What the headers of loader 1.8 lack.
const (
	StructureTypeDeviceIPVersionExt = 0x1000f
	CommandQueueFlagInOrder         = 2
	APIVersion_1_7                  = 1<<16 | 7
)

// DeviceIPVersionExt extends DeviceProperties. Older drivers leave it as it is.
type DeviceIPVersionExt struct {
	Stype     uint32
	PNext     unsafe.Pointer
	IPVersion uint32
}
