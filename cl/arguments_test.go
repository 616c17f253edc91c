package cl_test

import (
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

func TestUnchangedArgumentsAreCompiledIn(t *testing.T) {
	const source = `kernel void k(global ulong *out, int count, long divisor, int step, int limit) {
		ulong sum = 0;
		for (int i = 0; i < count; i++) sum = sum * 3 + ((1L << 40) + step) / divisor;
		if (get_global_id(0) < limit) *out = sum;
	}`
	t.Setenv("GOCL_JIT", "wait")
	t.Setenv("GOCL_CPU_TUNING", "off") // rivals would count as variants
	r := newRig(t, fake.Options{Adjust: func(i *hw.Info) { i.ComputeUnits = 1 }})
	out := r.buffer(8)
	q, k, step := r.queue(0, 0), r.kernel(source, ""), int32(0)
	// run returns the number of variants after some launches, in which step always changes.
	run := func(launches int, items uint64, arguments func(i int) (count int32, divisor int64)) int {
		for i := range launches {
			count, divisor := arguments(i)
			step++
			r.ok(k.SetArgs(out, count, divisor, step, int32(1)))
			r.ok(q.Launch(k, cl.NDRange{Global: []uint64{items}, Local: []uint64{64}}, cl.Sync{}))
			var want uint64
			for range count {
				want = want*3 + uint64((1<<40+int64(step))/divisor)
			}
			if got := contents[uint64](r, q, out)[0]; got != want {
				t.Fatalf("count %d, divisor %d: got %d, want %d", count, divisor, got, want)
			}
		}
		return r.fakes[0].Counts().Calls["Load"]
	}
	same := func(count int32, divisor int64) func(int) (int32, int64) {
		return func(int) (int32, int64) { return count, divisor }
	}
	const large = 1 << 14
	for _, c := range []struct {
		what       string
		got, wants int
	}{
		{"arguments that keep changing", run(12, large, func(i int) (int32, int64) { return int32(i), int64(i+1) * (1<<32 + 1) }), 1},
		{"small launches", run(30, 64, same(3, 7)), 1},
		{"equal, large launches", run(12, large, same(3, 7)), 2},
		{"one change in the high word", run(1, large, same(3, 7+1<<32)), 2},
		{"more of the first values", run(30, large, same(3, 7)), 2},
		{"an unchanged count alone", run(48, large, func(i int) (int32, int64) { return 4, int64(i + 1) }), 3},
	} {
		if c.got != c.wants {
			t.Errorf("after %s there are %d variants, want %d", c.what, c.got, c.wants)
		}
	}
}
