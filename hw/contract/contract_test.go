package contract

import (
	"testing"

	"gocl/hw/discover"
	"gocl/hw/fake"
)

func TestMachinesDevices(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	for _, result := range discover.Results() {
		t.Run(result.Driver, func(t *testing.T) {
			if result.Absence != nil {
				t.Skip(result.Absence)
			}
			for _, device := range result.Devices {
				Run(t, device)
			}
		})
	}
}

func TestFakeDevice(t *testing.T) {
	t.Setenv("GOCL_CACHE", "off")
	device, err := fake.New(fake.Options{SeparateMemory: true})
	if err != nil {
		t.Skip(err)
	}
	Run(t, device)
	if live := device.Counts().Live; len(live) != 0 {
		t.Errorf("the suite leaves %v", live)
	}
}
