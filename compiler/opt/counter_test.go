package opt

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gocl/compiler/ir"
)

// The loops start near their bounds and near the ends of their type, and all end within 40 iterations.
func TestPartlyUnrolledLoopsRunAsOften(t *testing.T) {
	r, unrolled := rand.New(rand.NewPCG(9, 10)), 0
	for range 1500 {
		step := r.Int64N(7) - 3
		tested, stepText := []string{"%i", "%next"}[r.IntN(2)], []string{"%step", fmt.Sprint(step, ":i32")}[r.IntN(2)]
		f := parse(t, fmt.Sprintf(`func @f(%%start i32, %%bound i32, %%step i32) void {
		entry:
			jump loop
		loop: unroll=3
			%%i = phi i32 entry %%start, latch %%next
			%%trips = phi i32 entry 0:i32, latch %%more
			%%more = add i32 %%trips, 1:i32
			%%next = add i32 %%i, %s
			%%tired = eq bool %%more, 40:i32
			branch %%tired done latch
		latch:
			%%test = %v bool %s
			branch %%test %s
		done:
			store 0:ptr.global, %%more align=4
			return
		}`, stepText, ir.Ops(ir.IntegerComparison)[r.IntN(6)], []string{tested + ", %bound", "%bound, " + tested}[r.IntN(2)], []string{"loop done", "done loop"}[r.IntN(2)]))
		changed := f.Clone()
		if unrollCountingLoops(changed, unrollFactor) {
			unrolled++
		}
		if err := changed.Verify(); err != nil {
			t.Fatal(err)
		}
		for range 8 {
			centre := []uint64{0, 1 << 31, 1000}[r.IntN(3)]
			params := []uint64{(centre + r.Uint64N(24) - 12) & 0xffffffff, (centre + r.Uint64N(24) - 12) & 0xffffffff, uint64(uint32(step))}
			if got, want := result(changed, params...), result(f, params...); got != want {
				t.Fatalf("with %#x, %d iterations, want %d:\n%v", params, got, want, changed)
			}
		}
	}
	if unrolled < 1000 {
		t.Errorf("only %d loops were unrolled", unrolled)
	}
}
