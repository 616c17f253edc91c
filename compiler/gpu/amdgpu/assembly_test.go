package amdgpu_test

import (
	"errors"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/gpu/amdgpu/comgr"
	"gocl/compiler/options"
	"gocl/target"
)

func generalImage(on *target.Target, source string) (*target.Image, error) {
	program, err := compiler.Build(compiler.Source{Text: []byte(source)}, options.Options{}, on)
	if err != nil {
		return nil, err
	}
	return program.Kernels[0].Image(target.Variant{})
}

const dialect = `
#if !__AMDGCN__ || !__has_builtin(__builtin_amdgcn_sbfe) || __has_builtin(__builtin_amdgcn_none) || defined(__NV_CL_C_VERSION)
#error
#endif
#if __GFX9__ != (__AMDGCN_WAVEFRONT_SIZE == 64)
#error
#endif
#define AMD(name, ...) __builtin_amdgcn_##name(__VA_ARGS__)
kernel void k(global uint *p, global float *f, global double *d) {
	local uint shared[64];
	uint id = get_local_id(0), x = p[id], y = p[id + 1], z;
	__asm__ volatile("V_PERM_B32 %0, 0, %1, %2;" : "=v"(z) : "v"(x), "v"(0x00010203));
	__asm("v_alignbit_b32 %0, %0, %1, %2" : "+v"(z) : "v"(y), "I"(7));
	__asm("v_mov_b32 %0, %2\n\tv_not_b32 %[b], %2" : "=&v"(x), [b] "=v"(y) : "v"(z) : "vcc");
	__asm("v_add_f64 %0, %0, %1" : "+v"(d[id]) : "v"(d[id + 1]));
	__asm volatile("ds_write_b32 %0, %1" :: "v"(shared + id), "v"(x) : "memory");
	__asm("s_setprio 3");
	z = AMD(sbfe, x, 0, y) + AMD(ubfe, x, 1, y) + AMD(alignbit, x, y, z) + AMD(perm, x, y, z) + AMD(lerp, x, y, z);
	z = AMD(sad_u8, x, y, AMD(msad_u8, x, y, AMD(sad_hi_u8, x, y, AMD(sad_u16, x, y, z)))) + AMD(mbcnt_hi, x, AMD(mbcnt_lo, y, 0));
	z = AMD(mov_dpp, z, 0, 0xf, 0xf, false) + AMD(update_dpp, x, y, 0x111, 0xf, 0xf, true) + AMD(ds_swizzle, z, 0x18);
	z = AMD(ds_permute, x, z) + AMD(ds_bpermute, y, z) + AMD(readfirstlane, x) + AMD(readlane, y, 3);
	AMD(s_sleep, 0), AMD(s_setprio, 1), AMD(s_barrier), AMD(wave_barrier);
	f[id] = AMD(fmed3f, AMD(rcpf, AMD(rsqf, AMD(sqrtf, f[id]))), AMD(sinf, x), AMD(cosf, AMD(fractf, f[id])));
	d[id] = AMD(rcp, AMD(rsq, AMD(fract, d[id])));
	p[id] = z + rotate(x, y) + shared[y % 64];
}`

func TestAMDsDialectCompiles(t *testing.T) {
	t.Setenv("GOCL_VERIFY", "1")
	forFamilies(t, func(t *testing.T, on *target.Target, _ int) {
		image, err := generalImage(on, dialect)
		checkMetadata(t, on, image, err)
	})
}

// LLVM runs inside the host's process, and must never be given cause to end it.
func TestBadAssemblyIsNamed(t *testing.T) {
	forFamilies(t, func(t *testing.T, on *target.Target, turn int) {
		if turn > 1 {
			return
		}
		for statement, want := range map[string]string{
			`asm("v_frobnicate %0" : "+v"(x))`:                  "inline asm",
			`asm("v_add_u32 %0, %0, %1" : "+v"(x) : "I"(1000))`: "constraint",
			`asm("v_mov_b32 %0, 0" : "={v999}"(x))`:             "constraint",
			`asm("v_mov_b32 %0, 0" : "={exec}"(x))`:             "no constraint",
			`asm("v_mov_b32 %0, 0" : "=l"(x))`:                  "no constraint",
			`asm("v_mov_b32 %0, %q0" : "+v"(x))`:                "modifier",
			`x = __builtin_amdgcn_ds_swizzle(x, x)`:             "must be a constant",
			`x = __builtin_amdgcn_ds_swizzle(x)`:                "takes 2",
			`asm("v_mov_b32 %0, %1" : "=v"(x) : "0"(p))`:        "does not fit",
		} {
			_, err := generalImage(on, "kernel void k(global int *p) { int x = p[get_local_id(0)]; "+statement+"; *p = x; }")
			if errors.Is(err, comgr.ErrUnknownFamily) {
				t.Skip(err)
			}
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", statement, err, want)
			}
		}
	})
}
