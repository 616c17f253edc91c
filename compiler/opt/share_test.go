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

func TestAHugeFunctionSharesItsCalls(t *testing.T) {
	if f, err := build(t, stirring(), "", cpu).Optimized(target.Variant{}); err != nil || f.NumValues() > 4*stirs {
		t.Fatalf("%d values, %v", f.NumValues(), err)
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
