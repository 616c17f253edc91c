package opt_test

import (
	"fmt"
	"strings"
	"testing"

	"gocl/internal/kerneltest"
	"gocl/target"
)

const stirs, stirCalls = 1000, 32

// stirring calls a large function from a straight run, from a loop, and where work-items differ.
func stirring() string {
	return `uint stir(uint *state, uint x) {` + strings.Repeat("x = (x ^ x >> 7) * 5;", stirs) + `return x + (*state += x); }
	kernel void k(global uint *out) {
		uint i = get_global_id(0), even = 1, odd = 2, first = stir(&even, i), x = first;` +
		strings.Repeat("x = stir(&odd, x);", stirCalls) + `
		for (uint j = 0; j < i; j++) x += j % 2 ? stir(&odd, j) : stir(&even, x);
		out[i] = x + first + even + odd;
	}`
}

// outline returns the functions that remain of a source's kernel, and their size.
func outline(t *testing.T, source string) (names string, size int) {
	t.Helper()
	kernel, err := build(t, source, "-w", gpu).Optimized(target.Variant{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range kernel.Reachable() {
		names, size = names+f.Name+" ", size+f.NumValues()
	}
	return strings.TrimSpace(names), size
}

func TestInliningFollowsHintsAndSize(t *testing.T) {
	const never, always = "__attribute__((noinline))", "__attribute__((always_inline))"
	for _, c := range []struct {
		hint         string
		steps, calls int
		want         string
	}{
		{"", 1, 2, "k"}, {never, 1, 1, "f k"}, {"", 1, 5000, "k"}, {"", 1000, 4, "k"}, {"", 1000, 30, "f k"}, {always, 1000, 30, "k"}, {always, 1000, 300, "f k"},
	} {
		source := c.hint + " uint f(uint x) {" + strings.Repeat("x = (x ^ x >> 7) * 5;", c.steps) + "return x; }" +
			"kernel void k(global uint *p) { uint x = *p;" + strings.Repeat("x = f(x);", c.calls) + "*p = x; }"
		if got, _ := outline(t, source); got != c.want {
			t.Errorf("%+v leaves %s", c, got)
		}
	}
}

func TestCodeThatConstantsRuleOutDoesNotCount(t *testing.T) {
	const step = "x = (x ^ x >> 7) * 5;"
	for _, c := range []struct {
		ruledOut, left int
		want           string
	}{{1000, 1, "k"}, {1000, 800, "k"}, {200, 800, "f k"}, {1700, 1600, "f k"}} {
		source := "uint f(uint x, int slowly) { if (slowly) {" + strings.Repeat(step, c.ruledOut) + "}" + strings.Repeat(step, c.left) + "return x; }" +
			"kernel void k(global uint *p) { uint x = *p;" + strings.Repeat("x = f(x, 0);", 30) + "*p = x; }"
		if got, _ := outline(t, source); got != c.want {
			t.Errorf("%+v leaves %s", c, got)
		}
	}
}

func TestManyCallsOfPrintfShareTheirCode(t *testing.T) {
	if names, _ := outline(t, "kernel void k(int n) {"+strings.Repeat(`printf("%d", n++);`, 100)+"}"); strings.Count(names, "printf") != 1 {
		t.Errorf("%s remain", names)
	}
}

// What a launch may ask for counts each large variable once.
func TestALargeVariableHasOnePlace(t *testing.T) {
	const source = `int big(global int *p) { int a[999]; for (int i = 0; i < 999; i++) a[i] = p[i]; return a[*p]; }
		int wrapped(global int *p) { return big(p) + 1; }
		__attribute__((noinline)) int called(global int *p) { return wrapped(p + 1); }
		kernel void k(global int *p) { *p = wrapped(p) + called(p); }`
	if names, _ := outline(t, source); names != "wrapped called k" {
		t.Errorf("%s remain", names)
	}
}

func TestCodeGrowsWithTheSourceAndNotWithItsCallTree(t *testing.T) {
	const levels, perLevel = 300, 150
	for name, body := range map[string]string{
		"chain":        "return f%[1]d(x * 3 + 1) ^ x >> 3;",
		"tree":         "return x & 1 ? f%[1]d(x >> 1) + 1 : f%[1]d(x / 3) ^ f%[1]d(x / 5);",
		"with barrier": "barrier(CLK_GLOBAL_MEM_FENCE); return f%[1]d(x + 1) * f%[1]d(x);",
	} {
		source := "uint f0(uint x) { return x; }"
		for level := range levels {
			source += fmt.Sprintf("uint f%[2]d(uint x) { "+body+" }\n", level, level+1)
		}
		if _, size := outline(t, source+fmt.Sprintf("kernel void k(global uint *p) { *p = f%d(*p); }", levels)); size > levels*perLevel {
			t.Errorf("a %s of %d levels makes %d values", name, levels, size)
		}
	}
}

func TestALargeFunctionIsCalled(t *testing.T) {
	if names, _ := outline(t, stirring()); names != "stir k" {
		t.Fatalf("%s remain", names)
	}
	stir := func(state *uint32, x uint32) uint32 {
		for range stirs {
			x = (x ^ x>>7) * 5
		}
		*state += x
		return x + *state
	}
	want := make([]uint32, 13)
	for i := range uint32(len(want)) {
		states := [2]uint32{1, 2}
		first := stir(&states[0], i)
		x := first
		for range stirCalls {
			x = stir(&states[1], x)
		}
		for j := range i {
			x += stir(&states[j%2], [2]uint32{x, j}[j%2])
		}
		want[i] = x + first + states[0] + states[1]
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		got := make([]uint32, len(want))
		if d.Build(stirring(), "").Run("k", kerneltest.Items(len(got), len(got)), got); fmt.Sprint(got) != fmt.Sprint(want) {
			d.Errorf("got %v, want %v", got, want)
		}
	})
}
