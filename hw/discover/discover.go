// Package discover finds the machine's devices.
package discover

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"gocl/hw"
	"gocl/hw/cpu"
	"gocl/hw/cuda"
	"gocl/hw/hip"
	"gocl/hw/levelzero"
	"gocl/internal/dynlib"
	"gocl/internal/logging"
	"gocl/internal/settings"
)

// drivers lists every driver, in the default order: GPUs before the CPU.
func drivers() []hw.Driver {
	return []hw.Driver{cuda.Driver{}, levelzero.Driver{}, hip.Driver{}, cpu.Driver{}}
}

// Result is what one driver found: devices, or the reason why there is none.
type Result struct {
	Driver  string
	Devices []hw.Device
	Absence error
}

// Results asks each driver once. Those that GOCL_DEVICES chooses come first, in its order.
// Only the CPU can check kernels.
var Results = sync.OnceValue(func() []Result {
	if settings.Checking() {
		return search([]hw.Driver{cpu.Driver{}}, "")
	}
	return search(drivers(), settings.Devices.Value())
})

// Devices returns the devices of all Results, in order.
func Devices() []hw.Device {
	var devices []hw.Device
	for _, result := range Results() {
		devices = append(devices, result.Devices...)
	}
	return devices
}

// search asks the drivers that a list of names chooses, or all if it is empty.
func search(all []hw.Driver, choice string) (results []Result) {
	var known []string
	for _, driver := range all {
		known = append(known, driver.Name())
	}
	chosen := strings.Fields(strings.ToLower(strings.ReplaceAll(choice, ",", " ")))
	if len(chosen) == 0 {
		chosen = known
	}
	names := slices.Concat(chosen, known)
	for i, name := range names {
		if slices.Index(names, name) < i {
			continue
		}
		result := Result{Driver: name}
		switch index := slices.Index(known, name); {
		case index < 0:
			result.Absence = fmt.Errorf("%s names no such driver; there are %s", settings.Devices.Name, strings.Join(known, ", "))
		case i >= len(chosen):
			result.Absence = fmt.Errorf("%s leaves it out", settings.Devices.Name)
		default:
			dynlib.WithoutSignals(func() { result.Devices, result.Absence = all[index].Devices() })
		}
		if result.Absence != nil {
			logging.Logger().Info("no device", "driver", name, "reason", result.Absence)
		}
		results = append(results, result)
	}
	return results
}
