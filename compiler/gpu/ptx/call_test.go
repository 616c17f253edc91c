package ptx_test

import (
	"bytes"
	"testing"

	"gocl/internal/kerneltest/sampler"
	"gocl/target"
)

func TestCallsAssemble(t *testing.T) {
	for _, family := range []string{"sm_60", "sm_90"} {
		on, _ := target.ForFamily(family)
		for _, image := range sampler.WithCalls(t, on) {
			if assemble(t, image); !bytes.Contains(image.Code, []byte("\ncall ")) {
				t.Errorf("%s makes no call", image.Kernel.Name)
			}
		}
	}
}
