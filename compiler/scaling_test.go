package compiler

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"gocl/target"
)

// A shape is a source that grows by repeating a piece, in which # is the repeat's number.
type shape struct{ name, head, piece, tail string }

func shapes() []shape {
	const (
		open = `kernel void k(global float *a, global uint *u, int n) {
			int i = get_global_id(0), l = get_local_id(0); float x = a[i], y = 1; uint h = u[i];
			local float shared[256]; float own[64];`
		end = "a[i] = x + y; u[i] = h; }"
	)
	function := func(name, piece string) shape { return shape{name, open, piece, end} }
	return []shape{
		{"kernels", "", "kernel void k#(global float *a, int n) { int i = get_global_id(0); if (i < n) a[i] = a[i] * # + 1; }", ""},
		{"switch", open + "switch (h) {", "case #: x = x * # + y; y += x; break;", "}" + end},
		{"uniform switch", open + "switch (n) {", "case #: x = x * # + y; y += x; break;", "}" + end},
		{"else if", open, "if (x < #) { a[i + #] = y; y = #; } else", ";" + end},
		{"table", "constant uint table[] = {", "#, #1, #2, #3, #4, #5, #6, #7,", "};" + open + "h = table[h];" + end},
		function("arithmetic", "x = x * y + #; y -= x; h = rotate(h, 5u) + (h ^ #);"),
		function("memory", "a[i + n * #] = x; x += a[i + #]; u[h + #] = h;"),
		function("branches", "if (x > #) { y += a[i + #]; } else { u[i] = #; x += y; }"),
		function("uniform branches", "if (n > #) { y += a[i + #]; } else { u[i] = #; x += y; }"),
		function("returns", "if (x == #) return; x += a[i + #];"),
		function("loops", "for (int j = 0; j < n; j++) x += a[j + #] * y; while (h > #) h >>= 1;"),
		function("barriers", "shared[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += shared[l ^ (# & 255)]; barrier(CLK_LOCAL_MEM_FENCE);"),
		function("maths", "x = exp(x) + log(y + #);"),
		function("private array", "own[(h + #) & 63] = x; x += own[# & 63];"),
		function("variables", "float4 v# = (float4)(x, y, #, 1); if (h & #) v#.y = x; y += dot(v#, v#);"),
	}
}

func (s shape) source(repeats int) string {
	var text strings.Builder
	text.WriteString(s.head)
	for i := range repeats {
		text.WriteString(strings.ReplaceAll(s.piece, "#", fmt.Sprint(i+1)) + "\n")
	}
	return text.String() + s.tail
}

func buildWhole(source string, t *target.Target) {
	for _, kernel := range must(build(source, "", t)).Kernels {
		must(kernel.Image(target.Variant{GroupSize: [3]uint32{256, 1, 1}, Whole: true, DistinctBuffers: true}))
	}
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

func processorSeconds() float64 {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)
	return float64(now.Nano()) / 1e9
}

// Allocation stands for work here, since it does not vary from run to run.
func TestBuildsGrowInLineWithTheirSource(t *testing.T) {
	t.Setenv("GOCL_VERIFY", "")
	const few, many = 60, 600
	for _, s := range shapes() {
		each := func(repeats int) uint64 {
			start := allocated()
			buildWhole(s.source(repeats), avx2)
			return (allocated() - start) / uint64(repeats)
		}
		if small, large := each(few), each(many); 2*large > 3*small {
			t.Errorf("%s: a piece allocates %d bytes among %d, but %d among %d", s.name, small, few, large, many)
		}
	}
}

// BenchmarkScaling gives the cost of one piece, which should not depend on their number.
func BenchmarkScaling(b *testing.B) {
	b.Setenv("GOCL_VERIFY", "")
	for _, t := range []*target.Target{avx2, must(target.ForFamily("sm_90"))} {
		for _, s := range shapes() {
			for _, repeats := range []int{200, 2000} {
				b.Run(fmt.Sprintf("%s/%s/%d", t.Family, s.name, repeats), func(b *testing.B) {
					source, start, bytes := s.source(repeats), processorSeconds(), allocated()
					for b.Loop() {
						buildWhole(source, t)
					}
					pieces := float64(b.N * repeats)
					b.ReportMetric(1e6*(processorSeconds()-start)/pieces, "cpu-us/piece")
					b.ReportMetric(float64(allocated()-bytes)/pieces/1024, "KiB/piece")
				})
			}
		}
	}
}
