package emit_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/binary"
	"gocl/internal/oracle"
	"gocl/target"
)

var (
	more    = flag.String("kernels", "", "also take the OpenCL C files that match this `pattern`")
	ocloc   = flag.Bool("ocloc", false, "have ocloc compile every kernel for four families, not a few for one")
	counted = flag.String("count-for", "", "compare instruction counts for this `family`")
)

func TestMain(m *testing.M) {
	os.Setenv("GOCL_CACHE", "off")
	m.Run()
}

// eachKernel skips what does not build, such as a file that needs options or doubles.
func eachKernel(t *testing.T, family string, patterns []string, test func(*testing.T, *compiler.Kernel)) {
	device, _ := target.ForFamily(family)
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			t.Run(family+"/"+filepath.Base(path), func(t *testing.T) {
				text, _ := os.ReadFile(path)
				options, _ := compiler.ParseOptions("-cl-std=CL3.0", compiler.BuildStep)
				p, err := compiler.Build(compiler.Source{Name: path, Text: text}, options, device)
				if err != nil {
					t.Skip(err)
				}
				for _, k := range p.Kernels {
					test(t, k)
				}
			})
		}
	}
}

const (
	benchmarks = "../../../tests/bench/kernels/*.cl"
	wide       = "../testdata/builtins.cl"
)

func code(t *testing.T, k *compiler.Kernel, v target.Variant) []byte {
	image, err := k.Image(v)
	if err != nil {
		t.Fatal(err)
	}
	return image.Code
}

func TestModulesAreValid(t *testing.T) {
	eachKernel(t, "pvc", []string{benchmarks, wide, "../../../cmd/gocl/selftest.cl", *more}, func(t *testing.T, k *compiler.Kernel) {
		module := code(t, k, target.Variant{})
		oracle.Validate(t, module)
		if minor := module[5]; minor != 2 && !k.UsesSubGroups {
			t.Errorf("%s has version 1.%d", k.Name, minor)
		}
	})
}

func TestIntelsCompilerTakesModules(t *testing.T) {
	families, patterns := []string{"tgllp"}, []string{wide, strings.Replace(benchmarks, "*", "[nt]*", 1)}
	if *ocloc {
		families, patterns = []string{"skl", "tgllp", "acm-g10", "pvc"}, []string{wide, benchmarks, *more}
	}
	for _, family := range families {
		eachKernel(t, family, patterns, func(t *testing.T, k *compiler.Kernel) {
			members, err := binary.DecodeIntel(oracle.Ocloc(t, code(t, k, target.Variant{}), family, "-spirv_input", "--format", "zebin"))
			if err != nil {
				t.Fatal(err)
			}
			if kernels := members[0].Zebin.Kernels; len(kernels) != 1 || kernels[0].Name != k.EntryName() || kernels[0].Unusable != nil {
				t.Errorf("the zebin of %s holds %+v", k.Name, kernels)
			}
		})
	}
}
