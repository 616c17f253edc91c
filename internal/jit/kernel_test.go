package jit

import (
	"os"
	"testing"
	"time"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/hw"
	"gocl/hw/fake"
	"gocl/target"
)

func TestMain(m *testing.M) {
	os.Setenv("GOCL_CACHE", "off")
	os.Unsetenv("GOCL_CPU_TUNING")
	m.Run()
}

// newKernel returns a source's first kernel, on a fake device of one compute unit.
func newKernel(t *testing.T, source string) *Kernel {
	device, err := fake.New(fake.Options{Adjust: func(i *hw.Info) { i.ComputeUnits = 1 }})
	if err != nil {
		t.Skip(err)
	}
	o, _ := options.Parse("", options.Build)
	p, err := compiler.Build(compiler.Source{Text: []byte(source)}, o, device.Info().Target)
	if err != nil {
		t.Fatal(err)
	}
	k := NewKernel(p.Kernels[0], Options{Driver: device, Report: func(string, time.Time, error) {}})
	t.Cleanup(func() { k.Close() })
	return k
}

func (k *Kernel) fake() *fake.Device { return k.Driver.(*fake.Device) }

func (k *Kernel) launchOf(groupSize uint32) *Launch {
	v := target.Variant{GroupSize: [3]uint32{groupSize, 1, 1}}
	return &Launch{Variant: v, Items: 1024, Uniform: true, Arguments: make([]byte, k.BlockSize)}
}

const fill = "kernel void k(global int *out) { out[get_global_id(0)] = get_local_size(0); }"

func TestAFailedVariantIsTriedAgainOnlyIfNothingElseWorks(t *testing.T) {
	t.Setenv("GOCL_JIT", "wait")
	k := newKernel(t, fill)
	failures := 0
	k.fake().Follow(func(call string) error {
		if failures--; call == "Load" && failures >= 0 {
			return hw.ErrOutOfMemory
		}
		return nil
	})
	failures = 4 // the launch's own variant and the general one, each in two forms
	if _, _, err := k.Choose(k.launchOf(64)); err == nil {
		t.Fatal("a launch had code though none loads")
	}
	failures = 2
	for range 10 {
		if _, _, err := k.Choose(k.launchOf(64)); err != nil {
			t.Fatal(err)
		}
	}
	if loads := k.fake().Counts().Calls["Load"]; loads != 7 {
		t.Errorf("%d loads, want 7", loads)
	}
}
