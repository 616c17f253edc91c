package sampler

import (
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/kerneltest"
	"gocl/target"
)

// Build compiles Source for a target.
func Build(t *testing.T, on *target.Target) []*compiler.Kernel {
	t.Helper()
	parsed, err := options.Parse(Options, options.Build)
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Build(compiler.Source{Text: []byte(Source)}, parsed, on)
	if err != nil {
		t.Fatal(err)
	}
	return program.Kernels
}

// WithCalls returns the general code of the kernels of Source whose functions stay calls.
func WithCalls(t *testing.T, on *target.Target) (images []*target.Image) {
	t.Helper()
	for _, k := range Build(t, on) {
		if strings.HasPrefix(k.Name, "calls") {
			image, err := k.Image(target.Variant{})
			if err != nil {
				t.Fatal(err)
			}
			images = append(images, image)
		}
	}
	return images
}

// Results holds the output of each kernel of Source, by name.
type Results map[string][]uint32

// Run runs every kernel on every device, and returns the CPU's results apart.
func Run(t *testing.T) (cpu Results, others []Results) {
	t.Helper()
	kernels := Build(t, target.X86(target.AVX2))
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program, results := d.Build(Source, Options), Results{}
		for _, k := range kernels {
			results[k.Name] = make([]uint32, Items)
			program.Run(k.Name, kerneltest.Items(Items, GroupSize), results[k.Name], Input(), cl.LocalMemory(ScratchBytes))
		}
		if kind, _ := d.Device.Info(cl.DeviceType); kind == uint64(cl.DeviceTypeCPU) {
			cpu = results
		} else {
			others = append(others, results)
		}
	})
	if cpu == nil {
		t.Skip("there is no CPU device to compare with")
	}
	return cpu, others
}

// Expect reports the kernels whose results differ.
func (want Results) Expect(t *testing.T, got Results) {
	t.Helper()
	for name, words := range want {
		for i, word := range words {
			if got[name][i] != word {
				t.Errorf("%s: item %d gives %#x, and %#x on the CPU", name, i, got[name][i], word)
				break
			}
		}
	}
}
