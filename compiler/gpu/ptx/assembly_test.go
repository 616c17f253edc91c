package ptx_test

import (
	"bytes"
	"math"
	"math/bits"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/ir"
	"gocl/compiler/options"
	"gocl/internal/kerneltest"
	"gocl/target"
)

// Each item fills a row of out. No statement names the memory that it touches, as is usual.
const inlinePTX = `
#define LUT(result, a, b, c, table) asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(result) : "r"(a), "r"(b), "r"(c), "n"(table))
uint choose(uint a, uint b, uint c, const int table) { uint r; LUT(r, a, b, c, table); return r; }
kernel void k(global uint *out, global const uint *in, global float *sum) {
	local uint shared[64];
	uint id = get_global_id(0), x = in[id], y = in[id ^ 1], own[4] = {1, 2, 3, 4};
	global uint *row = out + 16 * id;
	row[0] = choose(x, y, id, 0x96);
	uint2 halves;
	asm("mov.b64 {%0, %1}, %2;" : "=r"(halves.y), "=r"(halves.x) : "l"((ulong)x * y));
	row[1] = halves.x;
	uint low = x, high = 5;
	asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(y));
	asm volatile("addc.u32 %[sum], %[sum], 0;" : [sum] "=r"(high) : "0"(high));
	row[2] = low, row[3] = high;
	asm("mov.u32 %0, %laneid;" : "=r"(row[4]));
	float mine = id, theirs;
	asm volatile("shfl.sync.idx.b32 %0, %1, %2, 0x1f, 0xffffffff;" : "=f"(theirs) : "f"(mine), "r"(id ^ 3));
	row[5] = theirs;
	short narrow = x;
	asm("neg.s16 %0, %0;" : "+h"(narrow));
	row[6] = narrow;
	asm("prmt.b32 %0, %1, %2, 0x4123;" : "=r"(row[7]) : "r"(as_uchar4(x)), "r"((char)y));
	for (int i = 0; i < 2; i++)
		asm("{ .reg .pred %%odd; and.b32 %0, %1, 1; setp.ne.u32 %%odd, %0, 0; @%%odd bra $skip%=; mov.u32 %0, 7; $skip%=: }"
			: "=&r"(row[8 + i]) : "r"(x >> i));
	asm volatile("st.shared.u32 [%0], %1;" :: "l"(shared + get_local_id(0)), "r"(x));
	barrier(CLK_LOCAL_MEM_FENCE);
	asm volatile("ld.shared.u32 %0, [%1];" : "=r"(row[10]) : "r"((uint)(size_t)&shared[get_local_id(0) ^ 33]));
	asm volatile("st.local.u32 [%0], 9;" :: "l"(own + x % 4));
	row[11] = own[y % 4];
	uint before = row[12];
	asm volatile("st.global.u32 [%0], %1;" :: "l"(row + 12), "r"(x));
	row[13] = row[12] - before;
	double root;
	asm("sqrt.rn.f64 %0, %1;" : "=d"(root) : "d"((double)x));
	row[14] = root;
	asm volatile("red.global.add.f32 [%0], %1;" :: "l"(sum), "f"(1.0f));
}`

func buildFor(family, source string) (*compiler.Program, error) {
	on, err := target.ForFamily(family)
	if err != nil {
		return nil, err
	}
	return compiler.Build(compiler.Source{Text: []byte(source)}, options.Options{}, on)
}

func generalImage(t *testing.T, family, source string) *target.Image {
	t.Helper()
	program, err := buildFor(family, source)
	if err != nil {
		t.Fatal(err)
	}
	image, err := program.Kernels[0].Image(target.Variant{})
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func TestInlinePTXAssembles(t *testing.T) {
	t.Setenv("GOCL_VERIFY", "1")
	for _, family := range []string{"sm_60", "sm_75", "sm_90"} {
		image := generalImage(t, family, inlinePTX)
		if !bytes.Contains(image.Code, []byte(".target "+family)) || bytes.Contains(image.Code, []byte("ld.global.nc")) {
			t.Errorf("the target is not %s, or a load counts on unchanging memory:\n%s", family, image.Code)
		}
		if k := image.Kernel; k.Args[2].Unwritten || !k.Args[1].Unwritten || !k.UsesSubGroups {
			t.Errorf("the facts are %+v", k)
		}
		assemble(t, image)
	}
}

func TestInlinePTXRuns(t *testing.T) {
	eachNVIDIA(t, func(d *kerneltest.Device) {
		const items = 128
		out, in, sum := make([]uint32, 16*items), make([]uint32, items), []float32{0}
		for i := range in {
			in[i] = uint32(i+1) * 0x9e3779b9
		}
		d.Build(inlinePTX, "").Run("k", kerneltest.Items(items, 64), out, in, sum)
		for id := range uint32(items) {
			x, y := in[id], in[id^1]
			product, _ := bits.Mul32(x, y)
			low, carry := bits.Add32(x, y, 0)
			own := [4]uint32{1, 2, 3, 4}
			own[x%4] = 9
			want := [16]uint32{
				x ^ y ^ id, product, low, 5 + carry, id % 32, id ^ 3, uint32(-int16(x)), bits.ReverseBytes32(x)&0xffffff | y<<24,
				7 - x&1*6, 7 - x>>1&1*6, in[id^33], own[y%4], x, x, uint32(math.Sqrt(float64(x))),
			}
			if got := [16]uint32(out[16*id:]); got != want {
				d.Fatalf("item %d:\n got %x\nwant %x", id, got, want)
			}
		}
		if sum[0] != items {
			d.Errorf("the sum is %v", sum[0])
		}
	})
}

func TestOnlyUnusedPlainAssemblyGoes(t *testing.T) {
	image := generalImage(t, "sm_90", `kernel void k(global uint *p) {
		uint a, b;
		asm("brev.b32 %0, 1;" : "=r"(a));
		asm volatile("popc.b32 %0, 2;" : "=r"(b));
		asm volatile("clz.b32 %0, 3;" : "=r"(b));
		asm("mov.b64 {%0, %1}, 4;" : "=r"(a), "=r"(*p));
	}`)
	code := string(image.Code)
	if first := strings.Index(code, "popc"); strings.Contains(code, "brev") || first < 0 || strings.Index(code, "clz") < first || image.Kernel.SeesGroups {
		t.Errorf("%+v has\n%s", image.Kernel, code)
	}
}

func TestAssemblyKeepsItsPortableForms(t *testing.T) {
	program, err := buildFor("sm_80", inlinePTX)
	if err != nil {
		t.Fatal(err)
	}
	for family, want := range map[string]string{"sm_90": "", "x86-64-v3": "inline assembly", "gfx90a": "inline assembly"} {
		on, _ := target.ForFamily(family)
		loaded, err := compiler.Load(program.Binary(), on)
		switch {
		case want == "" && err == nil:
			if image, err := loaded.Kernels[0].Image(target.Variant{}); err != nil || !bytes.Equal(image.Code, generalImage(t, family, inlinePTX).Code) {
				t.Errorf("the binary gives other code than the source, or %v", err)
			}
		case want == "" || err == nil || !strings.Contains(err.Error(), want):
			t.Errorf("%s: got %v, want %q", family, err, want)
		}
	}
	const text = `func @f(%0 i32) i64 {
b0:
  %1 = assembly i32 (ptx "a \"${0}\"\n" "=r,=l,r" i32 i64 groups), %0 volatile
  %2 = output i64 %1 index=1
  memoryassembly (amdgpu "llvm.b" "" intrinsic) scope=system
  return %2
}
`
	module, err := ir.Parse(text)
	if err == nil {
		module, err = ir.Decode(module.Encode())
	}
	if err != nil || module.String() != text {
		t.Errorf("got %v, %v", module, err)
	}
}

func TestBadAssemblyIsNamed(t *testing.T) {
	for statement, want := range map[string]string{
		`asm("mov.u32 %0, %1;" : "=r"(x))`:             "no operand %1",
		`asm("mov.u32 %[y], 0;" : "=r"(x))`:            "no operand named 'y'",
		`asm("mov.u32 %0, 0;" : "r"(x))`:               "no constraint for an output",
		`asm("mov.u32 %0, 0;" : "=v"(x))`:              "'v' is no constraint of PTX",
		`asm("mov.u32 %0, 0;" : "=r"(x + 1))`:          "not assignable",
		`asm("mov.f32 %0, %1;" : "=f"(x) : "f"(1.0))`:  "needs a value of 4 bytes, not 8",
		`asm("prefetch.L1 [%0];" :: "r"(p))`:           "needs a value of 4 bytes, not 8",
		`asm("mov.u32 %0, 0;" :: "r"((float4)0))`:      "up to 8 bytes",
		`asm("bar.sync %0;" :: "n"(x))`:                "must be a constant",
		`asm("bar.sync 0;" ::: "a,b")`:                 "no register",
		`asm("bar.sync 0; %")`:                         "lone '%'",
		`__asm__ goto("bra %l0;" :::: end)`:            "'asm goto' is not supported",
		`x = __builtin_amdgcn_readfirstlane(x)`:        "unknown built-in",
		`asm("mov.u32 %0, %1;" : "=r"(x) : "1"(x))`:    "'1' is no constraint",
		`asm("mov.u32 %0, %1;" : "=r"(x) : "0"(1.0f),`: "expected",
	} {
		program, err := buildFor("sm_90", "kernel void k(global int *p, int x) { "+statement+"; *p = x; }")
		if err == nil {
			_, err = program.Kernels[0].Image(target.Variant{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", statement, err, want)
		}
	}
}
