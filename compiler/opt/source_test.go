package opt_test

import (
	"os"
	"testing"

	"gocl/compiler"
	"gocl/internal/settings"
	"gocl/target"
)

var (
	cpu = target.X86(target.AVX2)
	gpu = &target.Target{Family: "sm_90", ISA: target.PTX, SubGroupSize: 32, Double: true, MaxLocalBytes: 48 << 10}
	// usual is the variant of most launches.
	usual = target.Variant{GroupSize: [3]uint32{64, 1, 1}, Whole: true, DistinctBuffers: true}
)

func TestMain(m *testing.M) {
	os.Setenv(settings.Cache.Name, "off")
	os.Exit(m.Run())
}

// build returns the first kernel of a source.
func build(t testing.TB, source, options string, on *target.Target) *compiler.Kernel {
	t.Helper()
	parsed, err := compiler.ParseOptions(options, compiler.BuildStep)
	if err != nil {
		t.Fatal(err)
	}
	program, err := compiler.Build(compiler.Source{Text: []byte(source)}, parsed, on)
	if err != nil {
		t.Fatal(err)
	}
	return program.Kernels[0]
}
