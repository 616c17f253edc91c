package compiler

import (
	"testing"

	"gocl/compiler/options"
	"gocl/target"
)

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
