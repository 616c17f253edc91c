package hw

import (
	"fmt"
	"strconv"

	"gocl/internal/settings"
)

// LimitMemory applies GOCL_MEMORY. A driver calls it before it publishes the
// Info, and then keeps its allocations within MemoryBytes.
func (i *Info) LimitMemory() error {
	setting := settings.Memory.Value()
	if setting == "" {
		return nil
	}
	const least = 64 // OpenCL promises allocations of 32 MiB
	mebibytes, err := strconv.ParseUint(setting, 10, 40)
	if err != nil || mebibytes < least {
		return fmt.Errorf("%s is %q; it must be a number of MiB, from %d up", settings.Memory.Name, setting, least)
	}
	if limit := mebibytes << 20; limit < i.MemoryBytes {
		i.MemoryBytes, i.MaxAllocation = limit, min(i.MaxAllocation, limit/2)
	}
	return nil
}
