package spirv_test

import (
	"testing"

	"gocl/compiler"
	"gocl/internal/oracle"
	"gocl/target"
)

func TestIntelsCompilerTakesTheClock(t *testing.T) {
	eachProgram(t, "tgllp", []string{"../../builtins/testdata/clock.cl"}, func(t *testing.T, _ string, kernels []*compiler.Kernel) {
		module := code(t, kernels[0], target.Variant{})
		oracle.Validate(t, module)
		zebinOf(t, "tgllp", [][]byte{module})
	})
}
