package ptx_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"gocl/internal/kerneltest"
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

// On NVIDIA, so much code in so many functions goes through the driver's linker.
func TestAHugeProgramOfCallsRuns(t *testing.T) {
	const functions, steps = 100, 250
	source := "uint f0(uint x) { return x; }"
	for i := range functions {
		source += fmt.Sprintf("__attribute__((noinline)) uint f%d(uint x) { %s return f%d(x) + %[1]d; }\n",
			i+1, strings.Repeat("x = (x ^ x >> 7) * 5;", steps), i)
	}
	source += fmt.Sprintf("kernel void k(global uint *p) { p[get_global_id(0)] = f%d(get_global_id(0)); }", functions)
	kerneltest.Each(t, func(d *kerneltest.Device) {
		got := make([]uint32, 70)
		d.Build(source, "").Run("k", kerneltest.Items(len(got), len(got)), got)
		for id := range got {
			x := uint32(id)
			for range functions * steps {
				x = (x ^ x>>7) * 5
			}
			if want := x + functions*(functions+1)/2; got[id] != want {
				d.Fatalf("item %d gives %#x, want %#x", id, got[id], want)
			}
		}
	})
}
