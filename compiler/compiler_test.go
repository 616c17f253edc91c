package compiler

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"gocl/compiler/binary"
	"gocl/compiler/options"
	"gocl/target"
)

func TestMain(m *testing.M) {
	os.Setenv("GOCL_CACHE", "off")
	os.Setenv("GOCL_VERIFY", "1")
	m.Run()
}

var avx2 = target.X86(target.AVX2)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func build(source, words string, t *target.Target) (*Program, error) {
	return Build(Source{Text: []byte(source)}, must(options.Parse(words, options.Build)), t)
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want %q", err, part)
		}
	}
}

func TestBuildFindsEveryError(t *testing.T) {
	for want, source := range map[string]string{
		"program.cl:1:":           "kernel void k() { nonsense }",
		"undefined function 'g'":  "int g(int); kernel void k(global int *o) { *o = g(1); }",
		"'odd'":                   "int odd(int); int even(int n) { return odd(n); } int odd(int n) { return even(n); } kernel void k() { odd(1); }",
		"bytes of private memory": "kernel void k(global int *o) { int a[1 << 23]; a[*o] = 1; *o = a[o[1]]; }",
		"with 'big'":              "global char big[1L << 31]; kernel void k() { big[1] = 2; }",
	} {
		_, err := build(source, "-cl-std=CL3.0", avx2)
		expectError(t, err, want)
	}
}

type panickingInput struct{ Source }

func (panickingInput) translate(Kind, options.Options, *target.Target) (unit, error) { panic("broken") }

func TestPanicIsAFailedBuild(t *testing.T) {
	_, err := Build(panickingInput{}, options.Options{}, avx2)
	expectError(t, err, "broken", "panickingInput")
}

func TestFacts(t *testing.T) {
	p := must(build(`
		global int counter;
		constant int table[] = {1, 2};
		size_t lane(void) { return get_sub_group_local_id(); }
		kernel void plain(global int *o) { o[get_global_id(0)] = table[get_global_size(0) & 1]; }
		kernel void grouped(global int *o) { *o = get_group_id(0); }
		int first(int a, int b) { return a; }
		kernel void ignoring(global int *o) { const int id = get_local_id(0); *o = first(1, id + 1); }
		kernel void passing(global int *o) { *o = first(get_local_size(0), 1); }
		kernel void lanes(global int *o) { *o = lane(); }
		kernel void memory(global int *o) { local char a; local int b[10]; b[*o] = a; counter++; printf("x"); }`,
		"-cl-std=CL3.0", avx2))
	var got []string
	for _, k := range p.Kernels {
		got = append(got, fmt.Sprint(k.Name, k.SeesGroups, k.UsesSubGroups, k.UsesPrintf, k.UsesSegment, k.LocalBytes >= 41))
	}
	want := []string{
		"plainfalse false false false false", "groupedtrue false false false false",
		"ignoringfalse false false false false", "passingtrue false false false false",
		"lanestrue true false false false", "memorytrue false true true true",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestUnwritten(t *testing.T) {
	const helpers = `
		typedef struct { global int *p; } box;
		int get(global int *p) { return p[1]; }
		void put(global int *p) { p[1] = 0; }
		global int *same(global int *p) { return p; }
		void put_through(global int **p) { **p = 0; }`
	for body, want := range map[string]bool{
		"*o = a[1] + get(a) + vload2(0, a).y + (a == o);": true,
		"for (global int *p = a; *p; p++) *o += *p;":      true,
		"*(global box *)o = *(global box *)a;":            true,
		"a[*o] = 1;":                                      false,
		"put(a + 1);":                                     false,
		"*same(a) = 1;":                                   false,
		"*(*o ? a : o) = 1;":                              false,
		"atomic_inc(a);":                                  false,
		"vstore2((int2)1, 0, a);":                         false,
		"*(global int *)((size_t)a + 4) = 1;":             false,
		"box b = {a}, c = b; *c.p = 1;":                   false,
		"global int *p = a; put_through(&p);":             false,
		"global int *list[2] = {o, a}; *list[*o] = 1;":    false,
		"union { global int *p; ulong n; } u = {a}; *(global int *)u.n = 1;": false,
		"((global box *)o)->p = a;":                       false,
		"int *generic_pointer = a; *generic_pointer = 1;": false,
	} {
		p := must(build(helpers+"kernel void k(global int *a, global int *o) {"+body+"}", "-cl-std=CL3.0", avx2))
		if got := p.Kernels[0].Args[0].Unwritten; got != want {
			t.Errorf("%s: Unwritten is %v", body, got)
		}
	}
}

const twoKernels = `
	constant int steps[] = {1, 2, 3};
	constant int *constant last = steps + 2;
	kernel void first(global int *out, float3 v) { out[get_global_id(0)] = *last + v.z; }
	__attribute__((reqd_work_group_size(4, 2, 1))) kernel void second(local char *scratch, sampler_t s) {}`

func TestImagesAreMadeOnce(t *testing.T) {
	k := must(build(twoKernels, "", avx2)).Kernels[0]
	images := make([]*target.Image, 8)
	var group sync.WaitGroup
	for i := range images {
		group.Go(func() { images[i] = must(k.Image(target.Variant{Whole: i%2 == 0})) })
	}
	group.Wait()
	for i, image := range images {
		if image != images[i%2] || image.Variant.Whole != (i%2 == 0) || image.Kernel != k.Kernel {
			t.Errorf("call %d gave %+v", i, image)
		}
	}
}

// forbidCompiling fails the test if a program needs its portable form.
func forbidCompiling(t *testing.T, p *Program) {
	p.executable = func() (*executable, error) {
		t.Error("the program was compiled again")
		return nil, os.ErrInvalid
	}
}

func expectSameProgram(t *testing.T, got, want *Program, v target.Variant) {
	t.Helper()
	if len(got.Kernels) != len(want.Kernels) || !reflect.DeepEqual(got.Segment, want.Segment) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	for i, k := range want.Kernels {
		first, second := *must(got.Kernels[i].Image(v)), *must(k.Image(v))
		if first.Map, second.Map = nil, nil; !reflect.DeepEqual(first, second) {
			t.Errorf("kernel %s differs", k.Name)
		}
	}
}

func TestBinaryHoldsNativeCodeForEachFamily(t *testing.T) {
	var programs []*Program
	used := target.Variant{GroupSize: [3]uint32{4, 2, 1}}
	for _, family := range []string{"x86-64-v3", "x86-64-v4", "sm_90", "tgllp"} {
		p := must(build(twoKernels, "", must(target.ForFamily(family))))
		for _, k := range p.Kernels {
			must(k.Image(used))
		}
		programs = append(programs, p)
	}
	data := Bundle(programs...)
	for _, p := range programs {
		loaded := must(Load(data, p.target))
		forbidCompiling(t, loaded)
		expectSameProgram(t, loaded, p, target.Variant{})
		expectSameProgram(t, loaded, p, used)
	}
}

func TestBinaryStaysTheSame(t *testing.T) {
	p := must(build(twoKernels, "", avx2))
	before := bytes.Clone(p.Binary())
	must(p.Kernels[0].Image(target.Variant{Whole: true}))
	if !bytes.Equal(p.Binary(), before) {
		t.Error("a launch changed the binary")
	}
}

func TestOtherFamiliesAndCompilersRebuild(t *testing.T) {
	want := must(build(twoKernels, "", avx2))
	older := must(binary.Decode(want.Binary()))
	older.Builds[0].Compiler, older.Builds[0].Native = "another", []byte("in another format")
	for _, data := range [][]byte{older.Encode(), must(build(twoKernels, "", must(target.ForFamily("sm_90")))).Binary()} {
		expectSameProgram(t, must(Load(data, avx2)), want, target.Variant{})
	}
}

func TestRebuildRefusesWhatTheTargetLacks(t *testing.T) {
	data := must(build("kernel void k(global double *o) { *o += 1; }", "", avx2)).Binary()
	_, err := Load(data, must(target.ForFamily("tgllp")))
	expectError(t, err, "x86-64-v3", "tgllp", "double")
}

func TestObjectsAndLibrariesSurviveAsBinaries(t *testing.T) {
	reloaded := func(p *Program, err error) *Program { return must(Load(must(p, err).Binary(), avx2)) }
	compile := func(text string) *Program {
		return reloaded(Compile(Source{Text: []byte(text), Headers: map[string][]byte{"h/f.h": []byte("int f(int);")}}, options.Options{}, avx2))
	}
	library := reloaded(Link([]*Program{compile("int f(int x) { return abs(x); }")}, must(options.Parse("-create-library", options.Link)), avx2))
	caller := compile("#include \"h/f.h\"\nkernel void k(global int *o) { *o = f(*o); }")
	p := must(Link([]*Program{caller, library}, options.Options{}, avx2))
	if library.Kind != Library || caller.Kind != Object || p.Kind != Executable || len(must(p.Kernels[0].Image(target.Variant{})).Code) == 0 {
		t.Errorf("got a %v, an %v and an %v", library.Kind, caller.Kind, p.Kind)
	}
	_, err := Link([]*Program{caller}, options.Options{}, avx2)
	expectError(t, err, "h/f.h:1:5", "undefined function 'f'")
}

func TestCacheServesProgramsAndImages(t *testing.T) {
	t.Setenv("GOCL_CACHE", filepath.Join(t.TempDir(), "cache"))
	const source = "#warning kept\n" + twoKernels
	cold := must(build(source, "", avx2))
	cold.Binary()
	warm := must(build(source, "", avx2))
	forbidCompiling(t, warm)
	expectSameProgram(t, warm, cold, target.Variant{})
	if warm.Log != cold.Log || !strings.Contains(warm.Log, "kept") {
		t.Errorf("the log is %q", warm.Log)
	}
	for _, entry := range must(filepath.Glob(filepath.Join(os.Getenv("GOCL_CACHE"), "*"))) {
		os.Truncate(entry, 20)
	}
	expectSameProgram(t, must(build(source, "", avx2)), cold, target.Variant{})
}

func TestCacheSeesAllThatMatters(t *testing.T) {
	t.Setenv("GOCL_CACHE", filepath.Join(t.TempDir(), "cache"))
	early, late := t.TempDir(), t.TempDir()
	expect := func(want, words string, headers map[string][]byte) {
		t.Helper()
		in := Source{Text: []byte("#include <name.h>\nkernel void NAME() {}"), Headers: headers}
		m := must(must(Compile(in, must(options.Parse("-I"+early+" -I"+late+" "+words, options.Compile)), avx2)).Portable())
		if !strings.Contains(m.String(), "@"+want+"(") {
			t.Errorf("want kernel %s in\n%v", want, m)
		}
	}
	for _, name := range []string{"one", "two"} {
		os.WriteFile(filepath.Join(late, "name.h"), []byte("#define NAME "+name), 0o600)
		expect(name, "", nil)
		expect("from_"+name, "", map[string][]byte{"name.h": []byte("#define NAME from_" + name)})
	}
	expect("renamed", "-Dtwo=renamed", nil)
	os.WriteFile(filepath.Join(early, "name.h"), []byte("#define NAME shadow"), 0o600)
	expect("shadow", "", nil)
	os.Remove(filepath.Join(early, "name.h"))
	expect("two", "", nil)
}

func TestClockIsNotCached(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	t.Setenv("GOCL_CACHE", dir)
	must(build("constant char at[] = __TIME__; kernel void k(global char *o) { *o = at[*o]; }", "", avx2))
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Error("the build was cached")
	}
}

func BenchmarkSmallBuild(b *testing.B) {
	for _, mode := range []string{"off", "cold", "warm"} {
		b.Run(mode, func(b *testing.B) {
			if mode != "off" {
				b.Setenv("GOCL_CACHE", b.TempDir()+"/cache")
			}
			b.Setenv("GOCL_VERIFY", "")
			for n := 0; b.Loop(); {
				if mode != "warm" {
					n++
				}
				source := fmt.Sprintf("kernel void k(global float *a, global float *b) { int i = get_global_id(0); a[i] += b[i] * %d; }", n)
				must(must(build(source, "", avx2)).Kernels[0].Image(target.Variant{}))
			}
		})
	}
}

func TestCodeIsMappedToItsLines(t *testing.T) {
	p := must(build("kernel void k(global float *a) {\n float x = a[get_global_id(0)];\n a[0] = sqrt(x);\n}", "", avx2))
	image := must(must(Load(p.Binary(), avx2)).Kernels[0].Image(target.Variant{}))
	m, places := must(image.Map()), map[string]bool{}
	for offset := range image.Code {
		line := m.LineAt(offset)
		places[m.Place(line.File, line.Line)] = true
	}
	if !places["program.cl:2"] || !places["program.cl:3"] || len(places) != 3 {
		t.Errorf("the code serves %v", places)
	}
}
