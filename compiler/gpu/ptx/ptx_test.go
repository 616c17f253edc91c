package ptx_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/gpu/ptx"
	"gocl/compiler/ir"
	"gocl/compiler/options"
	"gocl/internal/kerneltest/sampler"
	"gocl/internal/oracle"
	"gocl/target"
)

func compile(t *testing.T, f *ir.Function, family string, v target.Variant) *target.Image {
	t.Helper()
	image, err := ptx.Compile(f, &target.Target{Family: family, ISA: target.PTX, SubGroupSize: 32, Double: true, MaxLocalBytes: 227 << 10}, v)
	if err != nil {
		t.Fatal(err)
	}
	return image
}

func parse(t *testing.T, text string) *ir.Function {
	t.Helper()
	module, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	f := module.Functions[0]
	f.Kernel.BlockSize = 256
	return f
}

// assemble has NVIDIA's assembler check the code against its .target and .version.
func assemble(t *testing.T, image *target.Image) {
	t.Helper()
	if _, err := exec.LookPath("ptxas"); err != nil {
		oracle.MissingFromConda(t, "ptxas is not on PATH")
	}
	source := filepath.Join(t.TempDir(), "kernel.ptx")
	if err := os.WriteFile(source, image.Code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command("ptxas", "-O0", "-arch=sm_90", "-o", source+".cubin", source).CombinedOutput()
	if err != nil {
		t.Fatalf("ptxas: %v\n%.4000s", err, out)
	}
}

func TestEveryOperationAssembles(t *testing.T) {
	f := sampler.Kernel()
	if err := f.Verify(); err != nil {
		t.Fatal(err)
	}
	for _, family := range []string{"sm_61", "sm_70"} {
		image := compile(t, f, family, target.Variant{})
		if again := compile(t, f, family, target.Variant{}); !bytes.Equal(image.Code, again.Code) {
			t.Errorf("%s: two compilations differ", family)
		}
		assemble(t, image)
	}
}

const copyKernel = `kernel @copy() void exported {
b0:
  %p = argument ptr.global offset=168
  %id = localid i32
  %wide = sext i64 %id
  %at = address ptr.global %p, %wide scale=16 offset=32
  %v = load f32x4 %at align=16 invariant
  %x = extract f32 %v index=1
  %q = fdiv f32 %x, 3:f32 relaxed
  %r = fsqrt f32 %x
  %s = fadd f32 %q, %r contract
  %t = fmul f32 %q, %r
  %pair = build f32x2 %s, %t
  store %at, %pair align=8
  return
}`

func TestFlagsAndVariantsChooseInstructions(t *testing.T) {
	f := parse(t, copyKernel)
	image := compile(t, f, "sm_120", target.Variant{GroupSize: [3]uint32{64, 2, 1}})
	for _, want := range []string{
		".target sm_90", ".reqntid 64,2,1", "mul.wide.s32", "ld.global.nc.v4", "+32]",
		"div.full.f32", "sqrt.rn.f32", "add.rn.f32", "mul.rn.f32", "st.global.v2",
	} {
		if !bytes.Contains(image.Code, []byte(want)) {
			t.Errorf("no %q in\n%s", want, image.Code)
		}
	}
	if code := compile(t, f, "sm_86", target.Variant{}).Code; !bytes.Contains(code, []byte(".maxntid 1024")) {
		t.Errorf("the general variant must launch with the largest group:\n%s", code)
	}
	assemble(t, image)
}

func TestIdiomsGetTheirInstructions(t *testing.T) {
	sm90, _ := target.ForFamily("sm_90")
	for body, want := range map[string]string{
		"*out = dot(bytes[0], as_char4(bytes[1]))":                         "dp4a.u32.s32",
		"*out = dot_4x8packed_uu_uint(out[1], out[2])":                     "dp4a.u32.u32",
		"*out = as_long(vload8(0, (global uchar *)bytes + *out)) % 7":      "shf.r.wrap",
		"*out += abs_diff(bytes->y, bytes->w)":                             "sad.u32",
		"*out = read_imagef(image, CLK_FILTER_LINEAR, (float2)(out[1])).z": "tex.2d.v4",
	} {
		source := "kernel void k(global int *out, global uchar4 *bytes, image2d_t image) { " + body + "; }"
		parsed, _ := options.Parse(sampler.Options, options.Build)
		program, err := compiler.Build(compiler.Source{Text: []byte(source)}, parsed, sm90)
		if err != nil {
			t.Fatal(err)
		}
		image, err := program.Kernels[0].Image(target.Variant{})
		if err != nil {
			t.Fatal(err)
		}
		if !bytes.Contains(image.Code, []byte(want)) {
			t.Errorf("%s has no %s:\n%s", body, want, image.Code)
		}
		t.Run(want, func(t *testing.T) { assemble(t, image) })
	}
}

func TestLargeLocalVariablesAreDynamic(t *testing.T) {
	const text = `var @a local [3 x i8]
var @b local [COUNT x i32]
kernel @k() void exported {
b0:
  %argument = localargument ptr.local offset=168
  %x = load i8 @a align=1
  store @b, %x align=1
  store %argument, %x align=1
  return
}`
	for count, want := range map[string]struct {
		bytes  int
		static bool
	}{"12287": {48 << 10, true}, "12288": {48<<10 + 128, false}} {
		image := compile(t, parse(t, strings.Replace(text, "COUNT", count, 1)), "sm_90", target.Variant{})
		if static := bytes.Contains(image.Code, []byte("\n.shared")); image.LocalBytes != want.bytes || static != want.static {
			t.Errorf("%s words: %d bytes, static %v; want %v", count, image.LocalBytes, static, want)
		}
		assemble(t, image)
	}
}

// Some releases of the driver convert a float that is given to a narrow store.
func TestNarrowStoresTakeNarrowRegisters(t *testing.T) {
	code := compile(t, sampler.Kernel(), "sm_90", target.Variant{}).Code
	stores := regexp.MustCompile(`(?m)^st\.\S*\.u(8|16) .*$`).FindAll(code, -1)
	for _, store := range stores {
		if _, data, _ := bytes.Cut(store, []byte("],")); bytes.Contains(data, []byte("%r")) {
			t.Fatalf("%s stores part of a word", store)
		}
	}
	if len(stores) == 0 {
		t.Error("found no narrow store")
	}
}

func TestSmallPrivateArraysMoveToSharedMemory(t *testing.T) {
	const text = `kernel @k() void exported {
  var @a private [COUNT x i64]
b0:
  %out = argument ptr.global offset=168
  %i = argument i64 offset=176
  %at = address ptr.private @a, %i scale=8
  store %at, %i align=8
  %x = load i64 @a align=8
  store %out, %x align=8
  MORE
  return
}`
	for _, c := range []struct {
		count, more string
		group       uint32
		want        string
	}{
		{"32", "", 64, ".b8 frames[16640]"},
		{"32", "", 0, "st.local.u64"},
		{"32", "", 256, "st.local.u64"},
		{"64", "", 32, "st.local.u64"},
		{"32", "%n = ptrtoint i64 %at", 64, "st.local.u64"},
		{"32", "store %out, %at align=8", 64, "st.local.u64"},
	} {
		f := parse(t, strings.NewReplacer("COUNT", c.count, "MORE", c.more).Replace(text))
		code := compile(t, f, "sm_90", target.Variant{GroupSize: [3]uint32{c.group, 1, 1}}).Code
		if !bytes.Contains(code, []byte(c.want)) || bytes.Contains(code, []byte("shared.u64")) {
			t.Errorf("%+v gives\n%s", c, code)
		}
	}
	f := parse(t, strings.NewReplacer("COUNT", "32", "MORE", "").Replace(text))
	f.Kernel.Args = append(f.Kernel.Args, target.Arg{Kind: target.LocalArg})
	if code := compile(t, f, "sm_90", target.Variant{GroupSize: [3]uint32{64, 1, 1}}).Code; bytes.Contains(code, []byte("frames")) {
		t.Errorf("a local argument, though unused, may need all shared memory:\n%s", code)
	}
}

// The code must be the same but for the entry's name, which is a plain word.
func TestNamesAreNeverSyntax(t *testing.T) {
	plain, renamed := sampler.Kernel(), sampler.Renamed()
	entry := renamed.Kernel.EntryName()
	want := bytes.ReplaceAll(compile(t, plain, "sm_90", target.Variant{}).Code, []byte(plain.Kernel.EntryName()), []byte(entry))
	if got := compile(t, renamed, "sm_90", target.Variant{}).Code; !bytes.Equal(got, want) || !regexp.MustCompile(`^\w+$`).MatchString(entry) {
		t.Errorf("the entry is %q, in\n%.2000s", entry, got)
	}
}

func TestRefusals(t *testing.T) {
	const unlowered = "kernel @k() void exported {\nb0:\n  %id = workitem i64 query=globalid\n  return\n}"
	for _, c := range []struct{ text, family, want string }{
		{copyKernel, "sm_52", "sm_60 or later"},
		{copyKernel, "gfx90a", "sm_60 or later"},
		{unlowered, "sm_90", "workitem"},
	} {
		_, err := ptx.Compile(parse(t, c.text), &target.Target{Family: c.family}, target.Variant{})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.family, err, c.want)
		}
	}
}
