package simd_test

import (
	"testing"

	"gocl/target"
)

const noInline = "#define F __attribute__((noinline))\n"

func TestCalleesTakeMasksAndMixedArguments(t *testing.T) {
	const functions = noInline + `
		F uint collatz(uint x, uint most) { uint steps = 0; while (x > 1) { if (++steps == most) return 999; x = x & 1 ? 3 * x + 1 : x / 2; } return steps; }
		F void put(global uint *to, uint i, uint x) { to[i] += collatz(x, 40) + collatz(i, x % 7); }
		F uint3 spread(uchar x, ulong y) { if (x & 1) return (uint3)(x, y >> 32, 1); return (uint3)(2, x, y); }
	`
	collatz := func(x, most uint32) (steps uint32) {
		for ; x > 1; x = map[bool]uint32{true: 3*x + 1, false: x / 2}[x&1 == 1] {
			if steps++; steps == most {
				return 999
			}
		}
		return steps
	}
	check(t, functions+kernel("uint", `
		if (in[id] % 3) put(out, id, in[id] % 1000);
		else { uint3 v = spread(in[id], id * 0x500000003UL); put(out, id, v.x + 2 * v.y + 3 * v.z + spread(n, 7).y); }`), 4, 1, func(in, out []uint32) {
		for i, x := range in {
			id, low := uint32(i), x&255
			switch {
			case x%3 != 0:
				x %= 1000
			case x&1 != 0:
				x = low + 10*id + 3 + 4
			default:
				x = 2 + 2*low + 9*id + 4
			}
			out[i] += collatz(x, 40) + collatz(id, x%7)
		}
	})
}

func TestCalleesReachPrivateMemory(t *testing.T) {
	const functions = noInline + `
		F uint *pick(uint *a, uint *b, uint which) { return which & 1 ? a : b; }
		F uint word(uchar *at) { return at[0] | at[1] << 8; }
		F uint total(uint *a, uint count) { uint own[9], sum = 0; for (int i = 0; i < 9; i++) own[(i + count) % 9] = a[i]; for (int i = 0; i < count; i++) sum += own[(i + count) % 9]; return sum; }
	`
	for _, chosen := range []string{"(id & 1 ? a : b)", "pick(a, b, id)"} {
		check(t, functions+kernel("uint", `uint a[9], b[9];
			for (int i = 0; i < 9; i++) a[i] = in[id] + i, b[i] = i;
			`+chosen+`[n] = 100;
			out[id] = total(a, id % 10) + total(b, 9) + word((uchar *)a + 1);`), 2, 1, func(in, out []uint32) {
			for id, x := range in {
				var arrays [2][9]uint32
				for i := range uint32(9) {
					arrays[1][i], arrays[0][i] = x+i, i
				}
				arrays[id&1][2], out[id] = 100, x>>8&0xffff
				for i := range 9 {
					if out[id] += arrays[0][i]; i < id%10 {
						out[id] += arrays[1][i]
					}
				}
			}
		})
	}
}

func TestCalleesPauseAtBarriers(t *testing.T) {
	const functions = noInline + `
		F uint rotated(local uint *cells, uint x, uint by) {
			uint id = get_local_id(0), size = get_local_size(0);
			cells[id] = x;
			barrier(CLK_LOCAL_MEM_FENCE);
			uint seen = cells[(id + by) % size];
			barrier(CLK_LOCAL_MEM_FENCE);
			return seen - x;
		}
		F uint there_and_back(local uint *cells, uint x, uint by) {
			x += rotated(cells, x, by);
			barrier(CLK_LOCAL_MEM_FENCE);
			return x + rotated(cells, x, get_local_size(0) - by % get_local_size(0));
		}
	`
	check(t, functions+kernel("uint", `local uint cells[64];
		uint x = in[id], own = x * 3;
		for (uint i = 1; i <= n; i++) x = there_and_back(cells, x, 17 * i) + rotated(cells, 5, i) + 1;
		out[id] = x + own;`), 3, 1, func(in, out []uint32) {
		for id, x := range in {
			out[id] = 4*x + 3
		}
	})
}

func TestCalleesWaitAndUseSubGroups(t *testing.T) {
	check(t, noInline+`F void lock(volatile global uint *p) { while (atomic_cmpxchg(p, 0, 1)); }
		`+kernel("uint", "lock(out); ((volatile global uint *)out)[1] += in[id]; atomic_xchg(out, 0);"), 0, 1, func(in, out []uint32) {
		for _, x := range in {
			out[1] += x
		}
	})
	check(t, noInline+`F uint count(uint x) { return sub_group_reduce_add(x); }
		`+kernel("uint", "out[id] = count(n) / get_sub_group_size() + count(0);"), 5, 1, func(_, out []uint32) {
		for id := range out {
			out[id] = 5
		}
	})
}

func TestAStridedArgumentNeedsNoGather(t *testing.T) {
	counts := hotOperationsOf(t, noInline+"F uint at(global const uint *p, size_t i) { return p[i] * p[i + 1]; }\n"+
		kernel("uint", "out[id] = at(in, get_global_id(0)) + at(out, get_global_id(0) + n);"), target.Tuning{Width: 8})
	if counts["call"] != 2 || counts["gather"] != 0 || counts["maskedload"] != 0 {
		t.Errorf("got %v", counts)
	}
}
