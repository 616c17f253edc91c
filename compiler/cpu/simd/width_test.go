package simd_test

import (
	"slices"
	"testing"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/target"
)

// rivalsOf returns the tunings that are to race a kernel's first code, in their order.
func rivalsOf(t *testing.T, isa target.ISA, typ, body string) []target.Tuning {
	t.Helper()
	program, err := compiler.Build(compiler.Source{Text: []byte(kernel(typ, body))}, options.Options{}, target.X86(isa))
	if err != nil {
		t.Fatal(err)
	}
	image, err := program.Kernels[0].Image(target.Variant{GroupSize: [3]uint32{64, 1, 1}, Whole: true})
	if err != nil {
		t.Fatal(err)
	}
	return image.Hints.Tunings
}

func TestWorkItemsWithMemoryOfTheirOwnStartSingly(t *testing.T) {
	for index, want := range map[string]bool{"id * n + i": true, "id * 100 + i": true, "(size_t)i * n + get_global_id(0)": false} {
		body := "T x = 0; for (uint i = 0; i < n; i++) out[" + index + "] = x = in[" + index + "] - x * 0.5;"
		for _, isa := range []target.ISA{target.AVX2, target.AVX512} {
			rivals := rivalsOf(t, isa, "double", body)
			// The unrolled rival keeps the first code's width.
			unrolled := rivals[slices.IndexFunc(rivals, func(r target.Tuning) bool { return r.Unroll })]
			if singly := unrolled.Width == 1; singly != want {
				t.Errorf("%s on %v: gangs of %d", index, isa, unrolled.Width)
			}
			if !slices.ContainsFunc(rivals, func(r target.Tuning) bool { return r.Width > 1 }) {
				t.Errorf("%s on %v: gangs get no chance among %v", index, isa, rivals)
			}
		}
	}
}

func TestVectorsLoadedOnlyOnceDoNotDelayWiderGangs(t *testing.T) {
	rivals := rivalsOf(t, target.AVX512, "uint4", "T v = in[id]; for (uint i = 0; i < n; i++) v = rotate(v, 5u) + (v.yzwx ^ i); out[id] = v;")
	if rivals[0].Width == 1 {
		t.Errorf("the rivals are %v", rivals)
	}
}
