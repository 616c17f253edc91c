package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"

	"gocl/hw"
	"gocl/hw/discover"
)

// inventory is what "gocl devices -json" prints.
type inventory struct {
	Devices []deviceEntry `json:"devices"`
	Absent  []absentEntry `json:"absent"`
}

type deviceEntry struct {
	Driver       string `json:"driver"`
	Name         string `json:"name"`
	Family       string `json:"family"`
	ComputeUnits int    `json:"computeUnits"`
	MemoryBytes  uint64 `json:"memoryBytes"`
	LocalBytes   int    `json:"localBytes"`
	SubGroupSize int    `json:"subGroupSize"`
	Double       bool   `json:"double"`
	PCI          string `json:"pci,omitempty"`
}

type absentEntry struct {
	Driver string `json:"driver"`
	Reason string `json:"reason"`
}

func setUpDevices(flags *flag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(c console, _ []string) error {
		found := takeInventory()
		if *asJSON {
			encoder := json.NewEncoder(c.out)
			encoder.SetIndent("", "  ")
			if err := encoder.Encode(found); err != nil {
				return err
			}
		} else {
			found.print(c)
		}
		if len(found.Devices) == 0 {
			return errNoDevice
		}
		return nil
	}
}

var errNoDevice = errors.New("there is no device")

func takeInventory() inventory {
	found := inventory{Devices: []deviceEntry{}, Absent: []absentEntry{}}
	for _, result := range discover.Results() {
		if result.Absence != nil {
			found.Absent = append(found.Absent, absentEntry{result.Driver, result.Absence.Error()})
		}
		for _, device := range result.Devices {
			found.Devices = append(found.Devices, describeDevice(result.Driver, device.Info()))
		}
	}
	return found
}

func describeDevice(driver string, info *hw.Info) deviceEntry {
	t := info.Target
	entry := deviceEntry{driver, info.Name, t.Family, info.ComputeUnits, info.MemoryBytes, t.MaxLocalBytes, t.SubGroupSize, t.Double, ""}
	if pci := info.PCI; pci != nil {
		entry.PCI = fmt.Sprintf("%04x:%02x:%02x.%x", pci.Domain, pci.Bus, pci.Device, pci.Function)
	}
	return entry
}

func (found inventory) print(c console) {
	for i, d := range found.Devices {
		c.printf("%d: %s\n   driver %s, family %s, %d compute units, %.1f GiB, sub-groups of %d", i, d.Name,
			d.Driver, d.Family, d.ComputeUnits, float64(d.MemoryBytes)/(1<<30), d.SubGroupSize)
		if !d.Double {
			c.printf(", no double precision")
		}
		c.printf("\n")
	}
	for _, absent := range found.Absent {
		c.printf("No %s device: %s\n", absent.Driver, absent.Reason)
	}
}
