package spirv_test

import (
	"testing"

	"gocl/internal/kerneltest/sampler"
	"gocl/internal/oracle"
	"gocl/target"
)

func TestIntelsCompilerTakesCalls(t *testing.T) {
	on, _ := target.ForFamily("pvc")
	for _, image := range sampler.WithCalls(t, on) {
		oracle.Validate(t, image.Code)
		expectZebin(t, on.Family, [][]byte{image.Code}, []string{image.Kernel.EntryName()})
	}
}
