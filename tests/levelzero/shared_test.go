package levelzero

import (
	"testing"

	"gocl/hw"
	"gocl/internal/contain"
)

// Go ends the process if its signal arrives on another stack than the one that it set aside.
func TestFaultsStayRecoverableUnderTheDriversHandler(t *testing.T) {
	for _, device := range []string{oldArc, arcG10} {
		pose(t, device, func(t *testing.T) {
			var null *int
			fault := func() {
				if contain.Call(func() error { *null = 1; return nil }) == nil {
					t.Error("the fault went unnoticed")
				}
			}
			d := theDevice(t)
			fault()
			if _, err := d.Allocate(hw.SharedMemory, 64); err != nil {
				t.Fatal(err)
			}
			fault()
		})
	}
}
