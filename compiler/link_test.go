package compiler

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gocl/compiler/ir"
	"gocl/compiler/options"
	"gocl/target"
)

func parseAll(t *testing.T, texts ...string) (modules []*ir.Module) {
	t.Helper()
	for _, text := range texts {
		m, err := ir.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, m)
	}
	return modules
}

// define returns a function that calls others.
func define(head, name, linkage string, callees ...string) string {
	text := fmt.Sprintf("%s @%s() void %s {\nb0:\n", head, name, linkage)
	for _, callee := range callees {
		text += "call @" + callee + "\n"
	}
	return text + "return\n}\n"
}

func declare(name string) string { return "func @" + name + "() void imported\n" }

func TestLinkKeepsWhatIsReached(t *testing.T) {
	modules := parseAll(t,
		define("kernel", "k", "exported", "f", "own")+declare("f")+define("func", "own", ""),
		define("func", "f", "weak")+define("func", "spare", "exported", "missing")+declare("missing"),
		define("func", "f", "exported", "own")+define("func", "own", ""))
	before := modules[0].String()
	for kind, want := range map[Kind]string{Executable: "k f own own", Library: "k f spare own own missing"} {
		m, err := link(modules, kind)
		if err != nil || m.Verify() != nil {
			t.Fatal(err, m.Verify())
		}
		var names []string
		for _, f := range m.Functions {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("the %v has %s", kind, got)
		}
	}
	if modules[0].String() != before {
		t.Error("an input was changed")
	}
}

func TestLinkErrorsNameTheirCause(t *testing.T) {
	caller := define("kernel", "k", "exported", "f") + declare("f")
	for want, texts := range map[string][]string{
		"undefined function 'f', called from 'k'": {caller},
		"'f' is defined more than once":           {define("func", "f", "exported"), define("func", "f", "exported")},
		"'f' is declared with other types":        {caller, "func @f(%0 i32) void exported {\nb0:\nreturn\n}"},
		"recursion: 'f' calls 'f'":                {caller, define("func", "f", "exported", "f")},
		"recursion: 'k' calls 'f', which calls 'k'": {
			caller, define("func", "f", "exported", "k") + declare("k"),
		},
		"undefined variable 'v'": {"var @v global i32 imported\nvar @p global ptr.global exported pointer=(0 @v 0)"},
	} {
		if _, err := link(parseAll(t, texts...), Executable); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSegment(t *testing.T) {
	m := parseAll(t, `
		var @zeros global [100 x i64]
		var @plain constant i32 data=01
		var @pointee constant [2 x i32] data=0200000003
		var @holder constant ptr.constant pointer=(0 @pointee 4)
		var @tile local i32`)[0]
	s, _ := layOutSegment(m, &problems{})
	want := []target.Variable{
		{Name: "pointee", Size: 8, Constant: true},
		{Name: "holder", Offset: 8, Size: 8, Constant: true},
		{Name: "zeros", Offset: 16, Size: 800},
	}
	if !reflect.DeepEqual(s.Variables, want) || s.Size != 816 || len(s.Data) != 16 {
		t.Fatalf("got %+v", s)
	}
	if !reflect.DeepEqual(s.Pointers, []int{8}) || s.Data[binary.LittleEndian.Uint64(s.Data[8:])] != 3 {
		t.Errorf("the pointer misses its mark: %+v", s)
	}
}

func TestMathsOptionsApplyAtLinkTime(t *testing.T) {
	t.Setenv("GOCL_CACHE", t.TempDir()+"/cache")
	const source = "kernel void k(global float *a) { float p = a[0] * a[1]; a[0] = p + a[2] / 3 + sin(a[3]) + (a[4] != a[4]); }"
	link := func(p *Program, words string) *Program {
		return must(Link([]*Program{p}, must(options.Parse(words, options.Link)), avx2))
	}
	code := func(p *Program) string { return string(must(p.Kernels[0].Image(target.Variant{})).Code) }
	object := must(Compile(Source{Text: []byte(source)}, options.Options{}, avx2))
	const fast = "-cl-fast-relaxed-math"
	strict, relaxed := code(must(build(source, "", avx2))), code(must(build(source, fast, avx2)))
	for what, c := range map[string]struct{ got, want string }{
		"an object":             {code(link(object, fast)), relaxed},
		"the same, with none":   {code(link(object, "")), strict},
		"a library":             {code(link(link(object, "-create-library"), fast)), strict},
		"a library that agrees": {code(link(link(object, "-create-library -enable-link-options"), fast)), relaxed},
	} {
		if c.got != c.want || strict == relaxed {
			t.Errorf("%s got the wrong maths", what)
		}
	}
}
