package clc_test

import (
	"reflect"
	"strings"
	"testing"

	"gocl/compiler/clc"
	"gocl/target"
)

// TestLowering checks what running a kernel cannot: flags, hints and what is left out.
func TestLowering(t *testing.T) {
	fast := func(c *clc.Config) { c.FastRelaxedMath = true }
	for _, test := range []struct {
		source    string
		configure func(*clc.Config)
		// want lists text that the IR has, or lacks if it starts with "!".
		want []string
	}{
		{"int f(int a) { const int b = a + 1; int c = b; return c; }", nil, []string{"nsw", "!load", "!store"}},
		{"uint f(uint a, char4 v) { return a * a + (v + v).x; }", nil, []string{"!nsw"}},
		{"long f(long a, char n) { return a << n; }", nil, []string{"63:i64"}},
		{"float f(float a) { return -(a * a) + 1 / a; }", nil, []string{"%0, %0 contract", "%0 relaxed"}},
		{"float f(float a, float b) { b -= a * a; return b; }", nil, []string{"%0, %0 contract"}},
		{"float f(float a) { float rounded = a * a; return rounded + 1; }", nil, []string{"!%0, %0 contract"}},
		{"double f(double a) { return a / a; }", nil, []string{"!relaxed"}},
		{"float f(float a) { return sqrt(a) / a; }", func(c *clc.Config) { c.CorrectlyRounded = true }, []string{"!relaxed"}},
		{"float f(float a) { return exp(a); }", fast, []string{"finite", "unsafe"}},
		{"float f(float a) { return a * 0.1; }", func(c *clc.Config) { c.SinglePrecisionConstants = true }, []string{"!f64"}},
		{"#pragma OPENCL FP_CONTRACT OFF\nfloat f(float a) { return a * a + a; }", nil, []string{"!contract"}},
		{"float f(float a) { {\n#pragma OPENCL FP_CONTRACT OFF\n} return a * a + a; }", nil, []string{"contract"}},
		{"void f(volatile global int *p) { *p; }", nil, []string{"volatile"}},
		{"kernel void k(global int *restrict p) {}", nil, []string{"noalias"}},
		{"#define N 4\nvoid f(int n) {\n#pragma unroll 2 * N\nwhile (n--); }", nil, []string{"unroll=8"}},
		{`void f(int n) { _Pragma("nounroll") do n--; while (n); }`, nil, []string{"unroll=1"}},
		{"void g(); void f(int n) { if (__builtin_expect(!n, 0)) g(); }", nil, []string{"cold"}},
		{"void g(); void f() { if (0) g(); return; g(); }", nil, []string{"!@g"}},
		{"int f(int i) { int t[] = {3, 1, 4}; return t[i]; }", nil, []string{"constant [3 x i32]", "!store"}},
		{"void f(global int4 *p) { p->yw = 1; }", nil, []string{"!load"}},
		{"struct __attribute__((packed)) s { char c; int i; }; int f(global struct s *p) { return p->i; }", nil, []string{"align=1"}},
		{"void f() {} static void g() {} inline void h() {}", nil, []string{"exported", "weak", "!@g"}},
		{"void f() {} constant int c = 1; kernel void k() {}", func(c *clc.Config) { c.WholeProgram = true }, []string{"@k", "!@f", "!@c"}},
		{"void f() { local int n; n = 1; }", func(c *clc.Config) { c.Library = true }, []string{"local i32"}},
	} {
		config := configFor(120)
		if test.configure != nil {
			test.configure(&config)
		}
		text := compile(t, test.source, config).String()
		for _, want := range test.want {
			if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
				t.Errorf("%s\nwant %q in\n%s", test.source, want, text)
			}
		}
	}
}

func TestKernelSignature(t *testing.T) {
	m := compile(t, `
		typedef struct { char c; float3 v; } pair;
		kernel __attribute__((reqd_work_group_size(8, 2 * 2, 1))) void k(char, pair, global const volatile uint *, constant float4 *,
			local long *, write_only image2d_t, sampler_t);
		kernel __attribute__((vec_type_hint(uint4))) void k(char c, pair s, global const volatile unsigned int *restrict g,
			constant float4 t[], local long *l, write_only image2d_t i, sampler_t m) {}`, configFor(120))
	const first = target.ImplicitSize
	want := &target.Kernel{
		Name: "k", BlockSize: first + 80, UniformGroups: true, RequiredGroupSize: [3]uint32{8, 4, 1},
		Attributes: "reqd_work_group_size(8,4,1) vec_type_hint(uint4)",
		Args: []target.Arg{
			{Name: "c", TypeName: "char", Offset: first, Size: 1, Align: 1},
			{Name: "s", TypeName: "pair", Offset: first + 8, Size: 32, Align: 16},
			{Name: "g", TypeName: "uint*", Kind: target.GlobalArg, Offset: first + 40, Size: 8, Align: 8, Const: true, Volatile: true, Restrict: true},
			{Name: "t", TypeName: "float4*", Kind: target.ConstantArg, Offset: first + 48, Size: 8, Align: 8, Const: true},
			{Name: "l", TypeName: "long*", Kind: target.LocalArg, Offset: first + 56, Size: 8, Align: 8},
			{Name: "i", TypeName: "image2d_t", Kind: target.ImageArg, Offset: first + 64, Size: 8, Align: 8, Access: target.WriteOnly, Shape: target.Image2D},
			{Name: "m", TypeName: "sampler_t", Kind: target.SamplerArg, Offset: first + 72, Size: 4, Align: 4},
		},
	}
	if got := m.Functions[0].Kernel; !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestPositions(t *testing.T) {
	m := compile(t, "#define TWICE(x) x + x\nint f(int a) {\n#line 9 \"b.cl\"\n  return TWICE(a);\n}", configFor(120))
	f := m.Functions[0]
	if add := f.Entry().Values[0].Pos; f.Pos.Line != 2 || m.Files[add.File] != "b.cl" || add.Line != 9 || add.Column != 10 {
		t.Errorf("the function is at %+v and the sum at %+v, in %q", f.Pos, add, m.Files)
	}
}
