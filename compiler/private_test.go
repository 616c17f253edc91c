package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/target"
)

func TestPrivateMemoryBeyondAGPUsFailsTheBuild(t *testing.T) {
	for family, kibibytes := range map[string]int{"gfx90a": 128, "gfx1030": 256, "sm_90": 512} {
		on, _ := target.ForFamily(family)
		for _, size := range []int{kibibytes - 1, kibibytes + 1} {
			source := fmt.Appendf(nil, "kernel void k(global int *o) { char a[%d << 10]; a[*o] = 1; *o = a[o[1]]; }", size)
			_, err := compiler.Build(compiler.Source{Text: source}, options.Options{}, on)
			if refused := err != nil && strings.Contains(err.Error(), "private memory"); refused != (size > kibibytes) {
				t.Errorf("%d KiB on %s gives %v", size, family, err)
			}
		}
	}
}
