package simd_test

import (
	"testing"

	"gocl/compiler"
	"gocl/target"
)

func TestGroupsAreTurnedOnlyToFollowMemory(t *testing.T) {
	for _, c := range []struct {
		body string
		want int
	}{
		{"out[x * n + y] = 2 * in[x * n + y];", 1},
		{"out[(x * n + y) * n + z] = in[(x * n + y) * n + z] + in[z];", 2},
		{"out[y * n + x] = 2 * in[y * n + x];", 0},
		{"out[y * n + x] = in[x * n + y];", 0},
	} {
		source := `kernel void k(global const float *in, global float *out, int n) {
			int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);` + c.body + "}"
		program, err := compiler.Build(compiler.Source{Text: []byte(source)}, compiler.Options{}, target.X86(target.AVX2))
		if err != nil {
			t.Fatal(err)
		}
		image, err := program.Kernels[0].Image(target.Variant{GroupSize: [3]uint32{256, 1, 1}, Whole: true})
		if err != nil {
			t.Fatal(err)
		}
		if image.BetterAxis != c.want {
			t.Errorf("%s: axis %d, want %d", c.body, image.BetterAxis, c.want)
		}
	}
}
