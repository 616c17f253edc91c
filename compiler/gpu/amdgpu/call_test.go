package amdgpu_test

import (
	"testing"

	"gocl/internal/kerneltest/sampler"
	"gocl/target"
)

func TestCallsCompile(t *testing.T) {
	forFamilies(t, func(t *testing.T, on *target.Target, turn int) {
		if turn < 2 { // one of each wave size
			for _, image := range sampler.WithCalls(t, on) {
				checkMetadata(t, on, image, nil)
			}
		}
	})
}
