package clc_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gocl/compiler/clc"
)

// chain repeats a format, which is given each index and the one before.
func chain(first, format string, count int) string {
	var text strings.Builder
	text.WriteString(first)
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, format, i, i-1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	const many = 200_000
	nested := func(before, open, middle, end string) string {
		return before + strings.Repeat(open, many) + middle + strings.Repeat(end, many)
	}
	config := configFor(200)
	config.Headers = map[string][]byte{
		"self.h": []byte(`#include "self.h"`),
		"tree.h": []byte("#if __INCLUDE_LEVEL__ < 60\n#include \"tree.h\"\n#include \"tree.h\"\n#endif"),
	}
	for name, test := range map[string]struct{ source, want string }{
		"parentheses":     {nested("int x = ", "(", "1", ")"), "levels of nesting"},
		"prefixes":        {nested("int x = ", "!", "1", ""), "levels of nesting"},
		"blocks":          {nested("void f() ", "{", "", "}"), "levels of nesting"},
		"braces":          {nested("int x = ", "{", "1", "}"), "levels of nesting"},
		"structures":      {nested("", "struct {", "", "};"), "levels of nesting"},
		"declarators":     {nested("int ", "(*", "x", ")"), "levels of nesting"},
		"sum":             {nested("int f(int x) { return ", "x + ", "x; }", ""), "exceeds the limit"},
		"dimensions":      {nested("int x", "[1]", ";", ""), "pointers and arrays"},
		"typedefs":        {chain("typedef int t0;", "typedef t%[2]d *t%[1]d;", 1000), "pointers and arrays"},
		"nested members":  {chain("struct s0 { int x; };", "struct s%d { struct s%d x; };", 1000), "nested"},
		"condition":       {nested("#if ", "(", "1", ")"), "levels of nesting"},
		"macro arguments": {"#define F(x) x\n" + strings.Repeat("F(", 2000) + strings.Repeat(")", 2000), "levels of nesting"},
		"doubling macros": {chain("#define A0 ; ; ; ; ; ; ; ;\n", "#define A%d A%[2]d A%[2]d\n", 60) + "A60", "tokens"},
		"doubling text":   {"#define D(x) x ## x\n#define E(x) D(x)\n" + strings.Repeat("E(", 60) + "a" + strings.Repeat(")", 60), "steps"},
		"include depth":   {`#include "self.h"`, "nested more than"},
		"include count":   {`#include "tree.h"`, "includes is exceeded"},
		"data":            {"constant char a[] = {[1L << 35] = 1};", "MiB"},
		"ranges":          {"void f() { char a[] = {[0 ... 1L << 35] = 1}; }", "values"},
		"errors":          {strings.Repeat("int x = y;", many), "too many errors"},
	} {
		result, err := clc.Compile("test.cl", []byte(test.source), config)
		if err == nil || !strings.Contains(result.Log, test.want) || len(result.Log) > 1<<16 {
			t.Errorf("%s: want an error with %q, got %v:\n%.1000s", name, test.want, err, result.Log)
		}
	}
}

// TestLargePrograms shows that the limits leave room for generated code.
func TestLargePrograms(t *testing.T) {
	for _, source := range []string{
		"int f(int x) { return " + strings.Repeat("x + ", 20_000) + "x; }",
		"int f(int x) { return " + strings.Repeat("x > 1 && ", 5000) + "x; }",
		chain("int f(int x) { if (!x) x++;", "else if (x == %d) x = %d;", 4000) + "return x; }",
		chain("int f(int x) { switch (x) {", "case %d: x += %d;", 20_000) + "} return x; }",
		"constant char *constant names[] = {[0 ... 100000] = \"\"};",
		"int f(int x) { return " + strings.Repeat("({ __auto_type y = ", 100) + "x" + strings.Repeat("; y; })", 100) + "; }",
		"constant int table[] = {" + strings.Repeat("1, ", 200_000) + "};",
	} {
		compile(t, source, configFor(120))
	}
}

// FuzzCompile looks for panics, hangs and invalid IR.
func FuzzCompile(f *testing.F) {
	for _, e := range append(examples(f, "accepted.txt"), examples(f, "refused.txt")...) {
		f.Add(e.source, e.version >= 200)
	}
	kernels, _ := filepath.Glob("testdata/run/*.cl")
	for _, path := range kernels {
		text, _ := os.ReadFile(path)
		for part := range strings.SplitSeq(string(text), "\n\n") {
			f.Add(part, true)
		}
	}
	f.Fuzz(func(t *testing.T, source string, modern bool) {
		if strings.Contains(source, "include") {
			t.Skip("a generated name could be any file's")
		}
		config := configFor(120)
		if modern {
			config = configFor(300)
		}
		config.Macros = checkMacros
		result, err := clc.Compile("fuzz.cl", []byte(source), config)
		if err != nil {
			if !strings.Contains(result.Log, "error: ") {
				t.Fatalf("failed without an error in the log:\n%s", result.Log)
			}
		} else if err := result.Module.Verify(); err != nil {
			t.Fatal(err)
		}
	})
}
