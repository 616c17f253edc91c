package simd_test

import (
	"testing"

	"gocl/cl"
	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/kerneltest"
	"gocl/target"
)

func TestGroupsAreTurnedOnlyToFollowMemory(t *testing.T) {
	for _, c := range []struct {
		body string
		want int
	}{
		{"out[x * n + y] = 2 * in[x * n + y];", 1},
		{"out[(x * n + y) * n + z] = in[(x * n + y) * n + z] + in[z];", 2},
		{"if (x < n - 1 && y < n) out[(x + 1) * n + y] -= in[x * n] * out[y];", 1},
		{"out[y * n + x] = 2 * in[y * n + x];", 0},
		{"out[y * n + x] = in[x * n + y];", 0},
	} {
		source := `kernel void k(global const float *in, global float *out, int n) {
			int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);` + c.body + "}"
		program, err := compiler.Build(compiler.Source{Text: []byte(source)}, options.Options{}, target.X86(target.AVX2))
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range [][3]uint32{{256, 1, 1}, {256, 4, 1}, {64, 4, 2}} {
			image, err := program.Kernels[0].Image(target.Variant{GroupSize: size, Whole: true})
			if err != nil {
				t.Fatal(err)
			}
			if image.Hints.BetterAxis != c.want {
				t.Errorf("%s in groups of %d: axis %d, want %d", c.body, size, image.Hints.BetterAxis, c.want)
			}
		}
	}
}

// Each kernel's accesses follow its second id, so its gangs would rather lie along that.
func TestColumnWiseKernelsWithVisibleGroups(t *testing.T) {
	const side = 16
	for body, want := range map[string]func(x, y int, in []int32) int32{
		"tile[x * 16 + y] = v; barrier(CLK_LOCAL_MEM_FENCE); v = tile[(15 - x) * 16 + y];": func(x, y int, in []int32) int32 {
			return in[(side-1-x)*side+y]
		},
		"v = work_group_reduce_add(v);": func(int, int, []int32) int32 { return side * side * (side*side - 1) / 2 },
	} {
		source := `kernel void k(global const int *in, global int *out, int n, int times) {
			local int tile[256];
			int x = get_local_id(0), y = get_local_id(1), v = in[x * n + y];
			for (int i = 0; i < times; i++) v ^= in[(x + i) * n + y] ^ in[x * n + y + i];` + body + "out[x * n + y] = v; }"
		in, out := make([]int32, side*side), make([]int32, side*side)
		for i := range in {
			in[i] = int32(i)
		}
		kerneltest.Each(t, func(d *kerneltest.Device) {
			group := []uint64{side, side}
			d.Build(source, "-cl-std=CL3.0").Run("k", cl.NDRange{Global: group, Local: group}, in, out, int32(side), int32(1))
			for i, got := range out {
				if want := want(i/side, i%side, in); got != want {
					d.Fatalf("%s: item %d has %d, want %d", body, i, got, want)
				}
			}
		})
	}
}
