package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// gocl runs a command line in a test's folder, and checks its exit code and what it prints.
func gocl(t *testing.T, line string, code int, want ...string) string {
	t.Helper()
	var output bytes.Buffer
	if got := run(strings.Fields(line), console{&output, &output}); got != code {
		t.Errorf("gocl %s: exit code %d\n%s", line, got, &output)
	}
	for _, part := range want {
		if !strings.Contains(output.String(), part) {
			t.Errorf("gocl %s does not print %q:\n%s", line, part, &output)
		}
	}
	return output.String()
}

func enterFolder(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("GOCL_CACHE", filepath.Join(dir, "cache"))
	os.WriteFile("bad.cl", []byte("kernel void k() {\n  oops;\n}"), 0o600)
	os.WriteFile("two.cl", []byte(`
		global int total;
		kernel void add(global float *x, local int *tile, int n) { x[get_global_id(0)] += n * SCALE; }
		kernel void count() { total++; }`), 0o600)
}

func TestCommandLines(t *testing.T) {
	enterFolder(t)
	gocl(t, "--help", exitSuccess, "selftest")
	gocl(t, "compile --help", exitSuccess, "-emit", "spirv")
	gocl(t, "--version", exitSuccess, "gocl 0.")
	gocl(t, "compile -c -emit asm two.cl", exitUsage, "object")
	gocl(t, "", exitUsage, "Usage")
	gocl(t, "frobnicate", exitUsage, "frobnicate")
	gocl(t, "compile", exitUsage, "one file")
	gocl(t, "compile two.cl", exitUsage, "-o")
	gocl(t, "compile -target z80 -o out two.cl", exitUsage, "z80")
	gocl(t, "compile -o ./two.cl two.cl", exitUsage, "overwrite")
	gocl(t, "compile -target tgllp -emit ptx two.cl", exitUsage, "tgllp")
	gocl(t, "compile -variant group=0 two.cl", exitUsage, "group")
	gocl(t, "compile -options -nonsense -o out two.cl", exitUsage, "-nonsense")
	gocl(t, "compile -o out absent.cl", exitFailure, "absent.cl")
	gocl(t, "compile -o out bad.cl", exitFailure, "bad.cl:2:3", "oops")
	gocl(t, "inspect bad.cl", exitFailure, "no format")
}

func TestCompileAndInspect(t *testing.T) {
	enterFolder(t)
	compile := func(flags string, want ...string) {
		t.Helper()
		os.WriteFile("scaled.cl", []byte("#define SCALE 2\n#include \"two.cl\""), 0o600)
		gocl(t, "compile scaled.cl -options -cl-std=CL3.0 "+flags, exitSuccess, want...)
	}
	compile("-target x86-64-v3,sm_90,dg2 -o all.bin")
	gocl(t, "inspect all.bin", exitSuccess, "family sm_90: native images: 2", "family acm-g10",
		"kernel add(global float* x, local int* tile, int n)", "global total, 4 bytes")
	compile("-emit ptx -variant group=16x4,whole", ".reqntid 16,4,1", "k_count")
	compile("-emit ir -kernel count", "@count")
	compile("-emit simd -target x86-64-v4", "f32x16")
	compile("-emit llvm -kernel count", "amdgpu_kernel")
	for _, family := range []string{"x86-64-v3", "x86-64-v4"} {
		if listing := gocl(t, "compile -emit asm -options -cl-std=CL3.0 -target "+family+" scaled.cl", exitSuccess, "vaddps", "ret"); strings.Contains(listing, "(bad)") {
			t.Error(listing)
		}
	}
	compile("-emit spirv -kernel add -o add.spv")
	gocl(t, "inspect add.spv", exitSuccess, "SPIR-V 1.2", "kernel k_add(")
	gocl(t, "compile -emit ptx add.spv", exitSuccess, ".entry")
	gocl(t, "compile -emit native -target sm_80 -kernel count all.bin", exitSuccess, "sm_80")
	compile("-c -o two.o")
	gocl(t, "inspect two.o", exitSuccess, "gocl object")
	gocl(t, "compile -emit ptx two.o", exitSuccess, "k_count")
	gocl(t, "compile -c -o again.o all.bin", exitFailure, "executable")

	if strings.Contains(gocl(t, "cache", exitSuccess), "Entries: 0") {
		t.Error("the cache is empty")
	}
	gocl(t, "cache clear", exitSuccess, "Entries: 0")
}

func TestHeadersAreFoundBesideTheSource(t *testing.T) {
	enterFolder(t)
	os.Mkdir("kernels", 0o700)
	os.WriteFile("kernels/main.cl", []byte(`#include "bad.cl"`), 0o600)
	os.WriteFile("kernels/bad.cl", []byte("kernel void beside() {}"), 0o600)
	gocl(t, "compile -emit ir kernels/main.cl", exitSuccess, "@beside")
}

func TestDevicesAndSelfTest(t *testing.T) {
	enterFolder(t)
	var found inventory
	if err := json.Unmarshal([]byte(gocl(t, "devices --json", exitSuccess)), &found); err != nil || len(found.Devices) == 0 {
		t.Fatalf("%+v, %v", found, err)
	}
	gocl(t, "devices", exitSuccess, found.Devices[0].Family)
	gocl(t, "selftest", exitSuccess, "barriers", " 0 failed")
}

func TestSelfTestNoticesAWrongResult(t *testing.T) {
	enterFolder(t)
	right := selfTestSource
	t.Cleanup(func() { selfTestSource = right })
	selfTestSource = strings.Replace(right, "k * k", "k * k + (I == 5)", 1)
	gocl(t, "selftest", exitFailure, "private_arrays  FAILED: word 5 ")
}

func TestExplain(t *testing.T) {
	enterFolder(t)
	os.WriteFile("slow.cl", []byte(`kernel void k(global int *a, global int *b) {
		int x = a[get_global_id(0)];
		int y = b[x];
		while (y % 7)
			y = y * 3 + 1;
		long16 m = vload16(0, (global long *)a) * y, n = m * m;
		for (int i = 0; i < b[0]; i++)
			m = m * n + m.s123456789abcdef0, n += m;
		vstore16(m + n, get_global_id(0), (global long *)b);
	}`), 0o600)
	report := gocl(t, "compile -explain slow.cl", exitSuccess, "slow.cl:3: k: gathers", "slow.cl:4: k: diverges", "slow.cl:8: k: spills")
	if strings.Contains(report, "slow.cl:2: k: gathers") || strings.Contains(report, "slow.cl:7: k: diverges") {
		t.Error(report)
	}
}
