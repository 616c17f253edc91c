package compiler

import (
	"testing"

	"gocl/target"
)

func factsOf(t *testing.T, body string, on *target.Target) *target.Kernel {
	t.Helper()
	const helpers = `
		bool try_lock(volatile global int *p) { return atomic_cmpxchg(p, 0, 1) == 0; }
		void peek(volatile global int *p, int *seen) { *seen = *p; }
		void add(volatile global float *p, float x) {
			union { uint u; float f; } seen, expected, next;
			seen.f = *p;
			do {
				expected.f = seen.f;
				next.f = expected.f + x;
				seen.u = atomic_cmpxchg((volatile global uint *)p, expected.u, next.u);
			} while (seen.u != expected.u);
		}
		kernel void k(global int *p, global int *out, int n) {
			volatile global int *v = p;
			global atomic_int *a = (global atomic_int *)p;
			int id = get_global_id(0);`
	program, err := build(helpers+body+"}", "-cl-std=CL3.0", on)
	if err != nil {
		t.Fatal(err)
	}
	return program.Kernels[0].Kernel
}

func TestLoopsThatWaitAreFound(t *testing.T) {
	for _, body := range []string{
		"while (atomic_cmpxchg(v, 0, 1));",
		"while (!try_lock(v));",
		"int ticket = atomic_inc(v); while (v[1] != ticket);",
		"int ticket = atomic_inc(v); while (atomic_add(v + 1, 0) != ticket);",
		"while (atomic_inc(v) != 0) atomic_dec(v);",
		"for (int e = 0; !atomic_compare_exchange_weak(a, &e, 1);) e = 0;",
		"int old; do old = *v & ~1; while (atomic_cmpxchg(v, old, old | 1) != old);",
		"int old; do old = *v; while (old == 0 || atomic_cmpxchg(v, old, old - 1) != old);",
		"for (;;) { int old = *v; if (atomic_cmpxchg(v, old, old | 1) == old && !(old & 1)) break; }",
		"for (bool done = false; !done;) if (try_lock(v)) { ++*out; done = true; }",
		"for (int i = 0; i < n;) { if (!try_lock(v + i)) continue; ++*out; i++; }",
		"for (int seen = 0; seen != id;) peek(v, &seen);",
		"while (*p != id) mem_fence(CLK_GLOBAL_MEM_FENCE);",
		"volatile bool done = false; while (!done) done = atomic_load(a);",
		"again: if (atomic_flag_test_and_set((global atomic_flag *)a)) goto again;",
		"local int seen; do { barrier(1); if (get_local_id(0) == 0) seen = atomic_load(a); barrier(1); } while (!seen);",
	} {
		if k := factsOf(t, body, avx2); !k.Waits || !k.SeesGroups {
			t.Errorf("no wait was found in %s", body)
		}
	}
}

func TestLoopsThatEndByThemselvesDoNotWait(t *testing.T) {
	for _, body := range []string{
		"for (int i = 0; i < n; i++) add((global float *)v, i);",
		"for (int i = 0; i < n; i++) if (atomic_inc(v) == 0) out[i] = id;",
		"for (int i = 0; i++ < n;) { if (atomic_or(v, i)) continue; out[i] = id; }",
		"for (int i; (i = atomic_inc(v)) < n;) out[i] = id;",
		"for (int old = atomic_load(a); !atomic_compare_exchange_weak(a, &old, old * 3););",
		"int old = *v, assumed; do { assumed = old; old = atomic_cmpxchg(v, assumed, assumed * 3); } while (old != assumed);",
		"for (int old = *v, assumed = ~old; old != assumed;) { assumed = old; old = atomic_cmpxchg(v, assumed, assumed * 3); }",
		"for (int old = *v, seen; old > id; old = seen) if ((seen = atomic_cmpxchg(v, old, id)) == old) break;",
		"for (bool done = false; !done;) { int old = *v; done = atomic_cmpxchg(v, old, old * 3) == old; }",
		"for (int slot = id; atomic_cmpxchg(v + slot, 0, id) != 0;) slot = (slot + 1) % n;",
		"while (v[id] != id) id = v[id]; *out = id;",
		"volatile local int changed; do { barrier(1); changed = 0; barrier(1); if (out[id]--) changed = 1; barrier(1); } while (changed);",
	} {
		if factsOf(t, body, avx2).Waits {
			t.Errorf("a wait was found in %s", body)
		}
	}
}

func TestOrdersWithinAGroupMakeItVisible(t *testing.T) {
	for body, want := range map[string]bool{
		"atomic_fetch_add_explicit(a, 1, memory_order_acq_rel, memory_scope_work_group);":              true,
		"atomic_store_explicit(a, 1, memory_order_relaxed, memory_scope_sub_group);":                   true,
		"atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_work_group);": true,
		"v[id] = v[id ^ 1];": true,
		"atomic_fetch_add_explicit(a, 1, memory_order_acq_rel, memory_scope_device);": false,
		"atomic_inc(v); volatile int own = id; *out = own;":                           false,
	} {
		if got := factsOf(t, body, &target.Target{Family: "sm_90", ISA: target.PTX, SubGroupSize: 32}).SeesGroups; got != want {
			t.Errorf("SeesGroups is %v for %s", got, body)
		}
	}
}
