package options

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/clc"
)

func TestWords(t *testing.T) {
	for text, want := range map[string][]string{
		"":                              nil,
		" \t-w\r\n  -g ":                {"-w", "-g"},
		`-I"a b" -I "c -g"`:             {"-Ia b", "-I", "c -g"},
		`-I'a b' '-DX=1 2' -Ia\ b`:      {"-Ia b", "-DX=1 2", "-Ia b"},
		`-D P="/a b/c" -D XM2S(x)=#x`:   {"-D", "P=/a b/c", "-D", "XM2S(x)=#x"},
		`-DS=\"a b\" -DT="\"c d\"" -w`:  {`-DS="a b"`, `-DT="c d"`, "-w"},
		`-DC=' ' -DD='\'' -DE='"' -w`:   {`-DC=' '`, `-DD='\''`, `-DE='"'`, "-w"},
		`-DB='\\' -w`:                   {`-DB='\\'`, "-w"},
		`-I/o'brien -I /o'hara -Ia\b`:   {"-I/o'brien", "-I", "/o'hara", `-Ia\b`},
		`-D K=DIG(1.0f)DIG(2,0f) -I ""`: {"-D", "K=DIG(1.0f)DIG(2,0f)", "-I", ""},
	} {
		if got, err := splitWords(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
}

func TestOptionsReachTheFrontEnd(t *testing.T) {
	o, err := Parse(`-D A -DB=2 -U A -I /x-g/y -I-g -cl-std=CL3.0 -cl-fast-relaxed-math -Werror -Wall -Wno-format -cl-mad-enable`, Build)
	want := clc.Config{
		Version: 300, FastRelaxedMath: true, WarningsAreErrors: true, IncludeDirs: []string{"/x-g/y", "-g"},
		Macros: []clc.Macro{{Text: "A"}, {Text: "B=2"}, {Text: "A", Undefine: true}}, Warnings: []string{"all", "no-format"},
	}
	if err != nil || !reflect.DeepEqual(o.Source, want) {
		t.Errorf("got %+v, %v", o.Source, err)
	}
}

func TestVendorsHintsChangeNothing(t *testing.T) {
	o, err := Parse(`-O3 -cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-arch sm_50 -DA -fno-bin-llvmir -save-temps=x -mllvm -amdgpu-early-inline-all
		-cl-intel-256-GRF-per-thread -igc_opts 'A=1, B=2' -s "a b.cl" -ze-opt-large-register-file`, Build)
	if want := (clc.Config{Macros: []clc.Macro{{Text: "A"}}}); err != nil || !reflect.DeepEqual(o.Source, want) {
		t.Errorf("got %+v, %v", o.Source, err)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for _, c := range []struct {
		text  string
		step  Step
		cause string
	}{
		{"-w -frobnicate", Build, "-frobnicate"},
		{"stray", Compile, "stray"},
		{"-D", Build, "-D"},
		{"-mllvm", Build, "-mllvm"},
		{"-fpack-struct", Build, "-fpack-struct"},
		{"-D =3", Build, "-D=3"},
		{"-cl-std=CL1.3", Build, "CL1.3"},
		{"-cl-std=", Build, "-cl-std"},
		{`-I"open`, Build, "quotation"},
		{"-create-library", Build, "-create-library"},
		{"-DX", Link, "-DX"},
		{"-enable-link-options", Link, "-create-library"},
	} {
		if _, err := Parse(c.text, c.step); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v", c.text, err)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add(`-D A=\"a b\" -I'x y' -DC=' ' -cl-std=CL1.2`)
	f.Fuzz(func(t *testing.T, text string) {
		words, err := splitWords(text)
		if err == nil && len(strings.Join(words, "")) > len(text) {
			t.Errorf("%q grew to %q", text, words)
		}
		if _, parseErr := Parse(text, Build); err != nil && parseErr == nil {
			t.Errorf("%q does not split, but parses", text)
		}
	})
}
