package opt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gocl/compiler"
)

// BenchmarkKernels optimises all of the project's benchmark kernels.
func BenchmarkKernels(b *testing.B) {
	paths, _ := filepath.Glob("../../tests/bench/kernels/*.cl")
	var kernels []*compiler.Kernel
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		kernels = append(kernels, build(b, string(source), "", cpu))
	}
	for b.Loop() {
		for _, k := range kernels {
			if _, err := k.Optimized(usual); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(kernels)), "µs/kernel")
}

// shapes are ways in which a function can be huge. A statement is repeated with
// its number for #, between a start and an end.
var shapes = []struct{ name, start, statement, end string }{
	{"arithmetic", "", "x = rotate(x + y, 5u) ^ #; y += x & (y | #);", ""},
	{"memory", "", "p[#] += p[x & 255]; x += p[# / 2];", ""},
	{"conditionals", "", "if (x & #) { p[#] = x; y += x; } else x = y * 3;", ""},
	{"selections", "", "if (x > y + #) x -= y; else y ^= x;", ""},
	{"returns", "", "if (x == #) { p[0] = y; return; } x += p[y & 255];", ""},
	{"gotos", "", "if (x == #) goto end; x += p[y & 255]; y += x;", "end:;"},
	{"else-ifs", "", "if (x == #) y = p[#]; else ", ";"},
	{"cases", "for (int i = 0; i < n; i++) switch (p[i]) {", "case #: { uint t = x * #; x = y + t; y ^= p[t & 15]; break; }", "}"},
	{"loops", "", "for (int i = 0; i < n; i++) x += p[i + #] * y;", ""},
	{"unrolled", "", "for (int i = 0; i < 4; i++) x += p[i + #] * y;", ""},
	{"breaks", "for (int i = 0; i < n; i++) {", "if (x == #) break; x += p[i + #];", "}"},
	{"calls", "", "x = mix_in(x, y, p + #);", ""},
	{"variables", "", "uint v# = p[#]; if (v# > y) p[#] = x += v#;", ""},
	{"arrays", "", "{ uint a[4] = {x, y, #, 1}; for (int i = 0; i < 4; i++) x += a[i] * a[3 - i]; }", ""},
	{"barriers", "local uint l[64];", "l[x & 63] = y; barrier(CLK_LOCAL_MEM_FENCE); x += l[# % 64];", ""},
}

// BenchmarkHugeFunction shows that the time for a statement does not grow with their number.
func BenchmarkHugeFunction(b *testing.B) {
	for _, shape := range shapes {
		for _, count := range []int{400, 4000} {
			if shape.name == "else-ifs" {
				count /= 10 // the front end bounds nesting
			}
			b.Run(fmt.Sprint(shape.name, "/", count), func(b *testing.B) {
				var body strings.Builder
				for i := range count {
					body.WriteString(strings.ReplaceAll(shape.statement, "#", fmt.Sprint(i+1)) + "\n")
				}
				k := build(b, "uint mix_in(uint x, uint y, global uint *p) { return x > y ? x + *p : y * x; }\n"+
					"kernel void k(global uint *p, int n) { uint x = get_global_id(0), y = p[x];\n"+
					shape.start+body.String()+shape.end+"p[x] = y; }", "", cpu)
				for b.Loop() {
					if _, err := k.Optimized(usual); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/statement")
			})
		}
	}
}
