package opt_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gocl/compiler/ir"
	"gocl/compiler/opt"
	"gocl/target"
)

// knowing returns a variant that knows all that a launch of a kernel, whose last argument is n, can tell.
func knowing(k *target.Kernel, n uint32) target.Variant {
	v := usual
	v.Words[0], v.Tuning.Unroll = target.Word{Offset: uint32(k.Args[len(k.Args)-1].Offset), Bits: n}, true
	return v
}

func TestNothingIsLeftForAVendorToRoundOtherwise(t *testing.T) {
	k := build(t, `kernel void k(global float *f, int n) {
		float product = f[0] * f[1];
		f[2] = product + f[3], f[4] = product, f[5] = f[6] / n + native_log2((float)n) + sqrt((float)get_local_size(0));
	}`, "-cl-fast-relaxed-math", gpu)
	f, err := k.Optimized(knowing(k.Kernel, 7))
	if err != nil {
		t.Fatal(err)
	}
	approximations := 0
	for _, v := range f.Entry().Values {
		if v.Op == ir.OpFDiv || v.Op == ir.OpFSqrt || v.Op.Is(ir.Approximation) {
			if approximations++; slices.ContainsFunc(v.Args, (*ir.Value).IsConst) {
				t.Errorf("%s shows a variant's constant", v.Definition())
			}
		} else if v.Flags&(ir.Contract|ir.Unsafe|ir.NoSignedZeros) != 0 {
			t.Errorf("%s may still change", v.Definition())
		}
	}
	if approximations != 3 {
		t.Errorf("%d approximations are left of 3 in\n%v", approximations, f)
	}
}

func TestEveryVariantGivesTheSameBits(t *testing.T) {
	for _, body := range []string{
		"for (int j = 0; j < n; j++) s += x / n;",
		"for (int j = 1; j <= n; j++) s += x / j;",
		"s = x * n * 3 / get_local_size(0) + 0.1f + n;",
		"float product = 1; for (int j = 0; j < n; j++) { s += product; product = in[j] * in[j + 9]; }",
		"for (int j = 0; j < n; j++) s += in[j] * x * in[20] + x + in[21];",
		"out[1] = x * in[1]; out[2] = in[2]; s = out[1] + in[3];",
		"float a[8]; for (int j = 0; j < n; j++) a[j] = in[j] * x; for (int j = 0; j < n; j++) s += a[j];",
		"s = -x * (n - 7) + (n - 7);",
		"s = x / in[n] + in[1] / in[7];",
	} {
		for _, words := range []string{"", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-fast-relaxed-math"} {
			k := build(t, "kernel void k(global float *out, global float *in, int n) { float x = in[0], s = 0; "+body+" *out = s; }", words, cpu)
			general, err := k.Optimized(target.Variant{})
			special, otherErr := k.Optimized(knowing(k.Kernel, 7))
			if err != nil || otherErr != nil {
				t.Fatal(err, otherErr)
			}
			for seed := range uint64(40) {
				r, in := rand.New(rand.NewPCG(seed, 0)), make([]float32, 32)
				for i := range in {
					in[i] = 1 + r.Float32()
				}
				if a, b := opt.RunOnFloats(general, in, 7), opt.RunOnFloats(special, in, 7); a != b {
					t.Fatalf("%s with %q gives %#x and %#x:\n%v\n%v", body, words, a, b, general, special)
				}
			}
		}
	}
}
