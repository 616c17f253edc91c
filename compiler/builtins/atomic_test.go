package builtins_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
)

// Each statement runs once in each of 100 items, with v from -49 to 50, on a cell that starts as 7.
var atomicStatements = []struct {
	text  string
	kinds string
	want  int64
}{
	{"atom_add(p, v)", "int ulong", 57},
	{"atom_sub(p, v)", "uint long", -43},
	{"atom_inc(p)", "int long", 107},
	{"atom_dec(p)", "uint ulong", -93},
	{"atom_min(p, v)", "int long", -49},
	{"atom_min(p, v)", "uint ulong", 0},
	{"atom_max(p, v)", "int long", 50},
	{"atom_max(p, v)", "uint ulong", -1},
	{"atom_and(p, v | 5)", "int long", 5},
	{"atom_or(p, v & 16)", "uint ulong", 23},
	{"atomic_xor(p, v)", "int", -5},
	{"atomic_add(p, atomic_xchg(p, 0))", "int", 7},
	{"for (T old = 0, seen; (seen = atom_cmpxchg(p, old, old + v)) != old;) old = seen", "int long", 57},
	{"atomic_fetch_add(a, v)", "uint long float double", 57},
	{"atomic_fetch_sub_explicit(a, v, memory_order_acq_rel, memory_scope_device)", "int float double", -43},
	{"atomic_fetch_min_explicit(a, v, v > 0 ? memory_order_relaxed : memory_order_seq_cst)", "int float double", -49},
	{"atomic_fetch_max(a, v)", "long float double", 50},
	{"atomic_fetch_add(a, atomic_exchange(a, 0))", "ulong float double", 7},
	{"atomic_store(a, 9)", "int double", 9},
	{"for (T old = atomic_load(a); !atomic_compare_exchange_weak(a, &old, old + v);)", "int ulong float double", 57},
	{"global T *old = (global T *)&spare[get_global_id(0)]; while (!atomic_compare_exchange_strong(a, old, *old + v))", "int double", 57},
}

func TestAtomicsCountCorrectly(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, space := range []string{"global", "local", "generic"} {
			var body strings.Builder
			var wants []scalar
			var texts []string
			for _, s := range atomicStatements {
				for _, k := range numberKinds {
					if !slices.Contains(strings.Fields(s.kinds), k.String()) {
						continue
					}
					fmt.Fprintf(&body, "{ typedef %v T; T v = (int)get_global_id(0) - 49; volatile %s T *p = (%[2]s T *)&cells[%d];\n"+
						"volatile %[2]s atomic_%[1]v *a = (volatile %[2]s atomic_%[1]v *)p; spare[get_global_id(0)] = 0;\n%[4]s; }\n", k, space, len(wants), s.text)
					wants, texts = append(wants, fromWhole(k, s.want)), append(texts, s.text)
				}
			}
			cells := make([]uint64, len(wants))
			for i, want := range wants {
				cells[i] = fromWhole(want.kind, 7).bits
			}
			source, groupSize := atomicKernel(space, len(cells), body.String())
			d.Build(source, latest).Run("update", kerneltest.Items(100, groupSize), cells, make([]uint64, 100))
			for i, want := range wants {
				if got := (scalar{want.kind, cells[i]}); got != want {
					d.Errorf("%s on %s %v: got %v, want %v", texts[i], space, want.kind, got, want)
				}
			}
		}
	})
}

func fromWhole(k builtins.Kind, n int64) scalar {
	if k.IsFloat() {
		return fromFloat(k, float64(n))
	}
	return fromBits(k, uint64(n))
}

func atomicKernel(space string, cells int, body string) (source string, groupSize int) {
	if space != "local" {
		return "kernel void update(global ulong *cells, global ulong *spare) {\n" + body + "}", 20
	}
	return fmt.Sprintf(`kernel void update(global ulong *out, global ulong *spare) {
		local ulong cells[%d];
		event_t event = async_work_group_copy(cells, out, %[1]d, 0);
		wait_group_events(1, &event);
		%s
		barrier(CLK_LOCAL_MEM_FENCE);
		event = async_work_group_copy(out, cells, %[1]d, 0);
		wait_group_events(1, &event);
	}`, cells, body), 100
}

func TestAtomicFlagGuardsACriticalSection(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		cells := []int32{0, 0}
		d.Build(`kernel void count(global int *cells) {
			global atomic_flag *lock = (global atomic_flag *)cells;
			if (get_local_id(0) == 0) {
				while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire))
					;
				cells[1]++;
				atomic_flag_clear_explicit(lock, memory_order_release);
			}
		}`, latest).Run("count", kerneltest.Items(50*4, 4), cells)
		if !slices.Equal(cells, []int32{0, 50}) {
			d.Errorf("lock and count are %v, want 0 and 50", cells)
		}
	})
}

// Whatever the order, each bit is found clear exactly once, and each ticket is given once.
func TestAtomicsGiveEachLaneItsOwnOldValue(t *testing.T) {
	const items, words = 1500, 7
	const source = `#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
		kernel void claim(global uint *bits, global int *firsts, global long *next, global int *tickets) {
			int i = get_global_id(0);
			uint bit = 1u << i % 32;
			firsts[i] = !(atomic_or(bits + i * i % 13 % 7, bit) & bit);
			if (i % 3 != 0)
				for (long n = 1 + i % 2, ticket = atom_add(next, n); n > 0; n--)
					tickets[ticket++]++;
		}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, tuning := range []string{"1", "8", "32"} {
			d.Setenv(settings.CPUTuning.Name, tuning)
			bits, firsts, next, tickets := make([]uint32, words), make([]int32, items), []int64{0}, make([]int32, items)
			d.Build(source, "").Run("claim", kerneltest.Items(items, 250), bits, firsts, next, tickets)
			claims := map[[2]int]int32{}
			for i, first := range firsts {
				claims[[2]int{i * i % 13 % 7, i % 32}] += first
			}
			for place, count := range claims {
				if count != 1 || bits[place[0]]>>place[1]&1 == 0 {
					d.Fatalf("tuning %s: bit %v was claimed %d times, and its word is %#x", tuning, place, count, bits[place[0]])
				}
			}
			if next[0] != items || slices.Min(tickets) != 1 || slices.Max(tickets) != 1 {
				d.Errorf("tuning %s: %d tickets were given, each from %d to %d times", tuning, next[0], slices.Min(tickets), slices.Max(tickets))
			}
		}
	})
}
