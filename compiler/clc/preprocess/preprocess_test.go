package preprocess

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// run returns the tokens with a blank between each two, and the log.
func run(text string, config Config, prepare func(*Preprocessor)) (tokens, diagnostics string, p *Preprocessor) {
	config.Predefined = func(name string) (string, bool) { return " 42", name == "PREDEFINED" }
	config.Has = func(query, name string) bool { return query == "builtin" && name == "known" }
	var log source.Log
	var words []string
	log.Run(func() {
		if p = New("main.cl", []byte(text), &log, config); prepare != nil {
			prepare(p)
		}
		for t := p.Next(); t.Kind != token.EOF; t = p.Next() {
			words = append(words, t.String())
		}
	})
	return strings.Join(words, " "), log.String(), p
}

var expansions = []struct{ text, want string }{
	{"a+++b<<=c...d->e 1.e+5f .5 0x1p-2 <: %> a/**/b//c", "a ++ + b <<= c ... d -> e 1.e+5f .5 0x1p-2 [ } a b"},
	{"lo\\\nng \"a\\ \n//b\" ??( x", `long "a//b" [ x`},
	{"#define A B + A\n#define B A\nA B", "A + A B + A"},
	{"#define F(x) x G\n#define G(x) F(x)\nF(1)(2)(3)", "1 2 G ( 3 )"},
	{"#define F(x) [x]\nF F\n(F(1)) F(F)(2) F((a,b)) F()", "F [ [ 1 ] ] [ F ] ( 2 ) [ ( a , b ) ] [ ]"},
	{"#define ID(x) x\n#define OPEN ID(OPEN\nOPEN)", "OPEN"},
	{"#define P (x)\n#define Q() 1\nP Q()", "( x ) 1"},
	{"#define S(x) #x\nS( a  +\n b ) S(\"q\\n\" '\"') S()", `"a + b" "\"q\\n\" '\"'" ""`},
	{"#define S(x) #x\n#define X(x) S(x)\n#define D /usr/my-dir/1.2\nX(D/f.h) S(D) X(a D)", `"/usr/my-dir/1.2/f.h" "D" "a /usr/my-dir/1.2"`},
	{"#define C(a,b,c) a##b##c\nC(x,1,y) C(,,) C(,b,) C(a,,c) C(<,<,=) C(1 2,3,4 5)", "x1y b ac <<= 1 234 5"},
	{"#define C(a,b) a##b\n#define A 1\n#define AB 2\nC(A,B) C(A,)", "2 1"},
	{"#define V(f,...) f(__VA_ARGS__) #__VA_ARGS__\nV(g,1, 2) V(h)", `g ( 1 , 2 ) "1, 2" h ( ) ""`},
	{"#define V(a,r...) (a,##r)\nV(1) V(1,2,3)", "( 1 ) ( 1 , 2 , 3 )"},
	{"#define V(a,...) a __VA_OPT__(+ (__VA_ARGS__))\nV(1) V(1,2)", "1 1 + ( 2 )"},
	{"#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"},
	{"#if 0\n#if 1\na\n#else\nb\n#endif\n/*\n#endif*/\n#elif 1\nc\n#elif 1/0\nd\n#else\ne\n#endif // x", "c"},
	{"#if -1 > 0u && -1 < 0 && -7 / 2 == -3 && (0 && 1/0 || 1 ? 1 : 1/0) && 1 << 40 > 'a' && !unknown && true\ny\n#endif", "y"},
	{"#define D defined(A)\n#define A\n#if D && defined A && !defined(B)\ny\n#endif", "y"},
	{"PREDEFINED\n#undef PREDEFINED\nPREDEFINED", "42 PREDEFINED"},
	{"#define L __LINE__\n\nL __FILE__\n#line 7 \"x\"\nL __FILE__ __COUNTER__ __COUNTER__\n# 20 \"y\" 1\nL", `3 "main.cl" 7 "x" 0 1 20`},
	{"__has_builtin(known) __has_feature(known) __has_include(<absent/file.h>)", "1 0 0"},
	{"#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1"},
	{"#define N 4\n#define P(x) _Pragma(#x)\nP(unroll N) P(other)\n#pragma OPENCL EXTENSION N : enable\n#", "#pragma unroll 4 end of #pragma #pragma EXTENSION N : enable end of #pragma"},
}

func TestExpansion(t *testing.T) {
	for _, test := range expansions {
		if got, log, _ := run(test.text, Config{}, nil); got != test.want || log != "" {
			t.Errorf("%s\ngot  %s\nwant %s\n%s", test.text, got, test.want, log)
		}
	}
}

func TestOptions(t *testing.T) {
	got, log, p := run("A B S(x y) C E PREDEFINED", Config{}, func(p *Preprocessor) {
		for _, option := range []string{"A", "B=f(1,2)==3", "S(x)=#x", "C=1", "E="} {
			p.Define(option)
		}
		p.Undefine("C")
		p.Undefine("PREDEFINED")
	})
	if want := `1 f ( 1 , 2 ) == 3 "x y" C PREDEFINED`; got != want || log != "" || p.UsesClock() {
		t.Errorf("got %s, want %s\n%s", got, want, log)
	}
	if _, _, p := run("__TIME__", Config{}, nil); !p.UsesClock() {
		t.Error("__TIME__ went unnoticed")
	}
}

func TestIncludes(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"second/a.h": "a\n#include \"sub/b.h\"", "second/sub/b.h": "b\n#include \"c.h\"\n#include <c.h>",
		"second/sub/c.h": "near", "second/c.h": "far", "second/once.h": "#pragma once\nonce", "second/hidden.h": "file",
		"first/next.h": "outer\n#include_next <next.h>", "second/next.h": "inner\n#if __has_include_next(<next.h>)\nmore\n#endif",
	} {
		os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
	}
	config := Config{
		IncludeDirs: []string{dir + "/first", dir + "/second/"},
		Headers:     map[string][]byte{"hidden.h": []byte("embedded"), "x/y.h": []byte(`#include "z.h"`), "x/z.h": []byte("z")},
	}
	got, log, p := run(`#include <a.h>
		#include "once.h"
		#include "sub/../once.h"
		#define NAME <hidden.h>
		#include NAME
		#include "x/y.h"
		#include <next.h>
		#import <c.h>
		end`, config, nil)
	if want := "a b near far once embedded z outer inner end"; got != want || log != "" {
		t.Errorf("got %s, want %s\n%s", got, want, log)
	}
	for path, found := range map[string]bool{"/first/a.h": false, "/second/a.h": true, "/second/sub/c.h": true} {
		if !slices.ContainsFunc(p.Files(), func(f File) bool { return f.Path == dir+path && f.Found == found }) {
			t.Errorf("%s is not among the dependencies %v", path, p.Files())
		}
	}
	if _, log, _ := run(`#include "`+dir+`"`, Config{}, nil); !strings.Contains(log, "file not found") {
		t.Errorf("including a folder gave %q", log)
	}
}

// FuzzPreprocess looks for panics and hangs.
func FuzzPreprocess(f *testing.F) {
	for _, test := range expansions {
		f.Add(test.text, "")
	}
	f.Add("#include \"h\"\n#include <h>\nF(1)", "#pragma once\n#define F(x) x")
	f.Fuzz(func(t *testing.T, text, header string) {
		if both := text + header; strings.Contains(both, "include") && strings.Contains(both, "/") {
			t.Skip("the name could be that of any file")
		}
		if _, log, p := run(text, Config{Headers: map[string][]byte{"h": []byte(header)}}, nil); log == "" && p.held < 0 {
			t.Errorf("the count of held tokens fell to %d", p.held)
		}
	})
}
