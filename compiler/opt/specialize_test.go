package opt

import (
	"slices"
	"testing"

	"gocl/compiler/ir"
	"gocl/target"
)

var (
	cpu = target.X86(target.AVX2)
	gpu = &target.Target{Family: "sm_90", ISA: target.PTX, SubGroupSize: 32, Double: true}
)

// assertLowered checks what Specialize promises its back ends.
func assertLowered(t *testing.T, f *ir.Function) {
	t.Helper()
	if len(f.Params) > 0 || f.Dominators().Loops().Irreducible {
		t.Fatalf("parameters or an irreducible cycle remain:\n%v", f)
	}
	for _, b := range f.Blocks {
		for v := range b.All {
			switch {
			case isCall(v) || isBulk(v) || v.Op == ir.OpWorkItem || v.Type == ir.Image,
				v.Op == ir.OpAddress && len(v.Args) == 2 && v.Offset != 0,
				isVector(v) && v.Op != ir.OpLoad && v.Op != ir.OpBuild,
				slices.ContainsFunc(v.Args, isVector) && v.Op != ir.OpExtract && v.Op != ir.OpStore,
				v.Op == ir.OpStore && isVector(v.Args[1]) && v.Args[1].Op != ir.OpBuild,
				v.Op == ir.OpExtract && v.Args[0].Op != ir.OpLoad:
				t.Fatalf("%s remains in\n%v", v.Definition(), f)
			}
		}
	}
}
