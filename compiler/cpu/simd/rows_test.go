package simd_test

import (
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
	"gocl/target"
)

func onPlane(body string) string {
	return `kernel void k(global const uint *in, global uint *out, int n) {
		local uint tile[8][16];
		int x = get_global_id(0), y = get_global_id(1), tx = get_local_id(0), ty = get_local_id(1);
		uint v = 0;` + body + "out[y * 32 + x] = v; }"
}

func TestJoinedRowsGiveTheSameResults(t *testing.T) {
	const product = "for (int k = 0; k < n; k++) v += in[y * 32 + k] * in[k * 32 + x];"
	const exchange = "tile[ty][tx] = v + x; barrier(CLK_LOCAL_MEM_FENCE); v = tile[7 - ty][15 - tx]; barrier(CLK_LOCAL_MEM_FENCE);"
	in := make([]uint32, 32*32)
	for i := range in {
		in[i] = uint32(i+1) * 2654435761 >> 7
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, body := range []string{
			product,
			"if (x >= n + 5 || y >= n) return;" + product,
			"for (int k = 0; k < y; k++) { if (in[k + y] % 7 == 0) break; v += in[k * 32 + x]; }" + product,
			"for (int k = 0; k < n; k++) { if (in[y + k] & 1) continue; if (k > 3) v ^= in[k]; else v += in[x + k]; }",
			"for (int k = 0; k < n; k += 4) { v += y + k < n ? in[(y + k) * 32 + x] : 1;" + exchange + "}",
			"if (y - ty < n) {" + exchange + "}",
			"if (in[y - ty] + ty > ty) {" + exchange + "}",
			// Once they are merged, the bytes are a vector at the place of a word that is known.
			"v = in[x + y * 32]; uchar4 b = *(const global uchar4 *)&in[x + y * 32]; v += b.x + b.y + b.z + b.w;",
			"atomic_inc(&out[1023]); atomic_add(&out[1022], y);",
		} {
			var want []uint32
			for _, tuning := range []string{"8", "8r", "16ur", "1r"} {
				d.Setenv(settings.CPUTuning.Name, tuning)
				out := make([]uint32, len(in))
				d.Build(onPlane(body), "").Run("k", cl.NDRange{Global: []uint64{32, 24}, Local: []uint64{16, 8}}, in, out, int32(14))
				if want == nil {
					want = out
				} else if !slices.Equal(out, want) {
					d.Errorf("tuning %s differs: %s", tuning, body)
				}
			}
		}
	})
}

func TestJoinedRowsShareTheirLoads(t *testing.T) {
	source := onPlane("if (y >= n) return; for (int k = 0; k < n; k++) v += in[y * 32 + k] * in[k * 32 + x];")
	program, err := compiler.Build(compiler.Source{Text: []byte(source)}, options.Options{}, target.X86(target.AVX2))
	if err != nil {
		t.Fatal(err)
	}
	f, err := program.Kernels[0].Vectorized(target.Variant{GroupSize: [3]uint32{16, 8, 1}, Whole: true, Tuning: target.Tuning{Width: 8, Rows: true}})
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range strings.Split(f.String(), "\nb") {
		if strings.Count(block, "= mul i32x8") == 4 && strings.Count(block, "= load i32x8") == 1 {
			return
		}
	}
	t.Errorf("no loop has four products of one load:\n%v", f)
}
