package builtins_test

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
)

func TestWorkItemFunctions(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		// The second group of each row is short.
		out := make([][4][8]uint64, 5*4)
		d.Build(`kernel void ask(global ulong8 *out, uint first) {
			for (uint d = first; d < 4; d++)
				out[4 * get_global_linear_id() + d] = (ulong8)(get_global_id(d), get_local_id(d), get_group_id(d),
					get_global_size(d), get_local_size(d), get_enqueued_local_size(d), get_num_groups(d),
					get_global_offset(d) + 100 * get_work_dim() + 1000 * get_local_linear_id());
		}`, latest).Run("ask", cl.NDRange{Offset: []uint64{10, 20}, Global: []uint64{5, 4}, Local: []uint64{3, 2}}, out, uint32(0))
		for i, got := range out {
			x, y := uint64(i%5), uint64(i/5)
			width := 3 - x/3
			rest := 200 + 1000*(y%2*width+x%3)
			absent := [8]uint64{0, 0, 0, 1, 1, 1, 1, rest}
			want := [4][8]uint64{{10 + x, x % 3, x / 3, 5, width, 3, 2, 10 + rest}, {20 + y, y % 2, y / 2, 4, 2, 2, 2, 20 + rest}, absent, absent}
			if got != want {
				d.Fatalf("item (%d, %d): got %v, want %v", x, y, got, want)
			}
		}
	})
}

// member is a work-item that runs a collective function.
type member struct {
	// id is within the work-group, and lane within the sub-group.
	id, lane int
	x        int64
}

// collective is an expression in x, a small whole number of a kind.
type collective struct {
	text string
	kind builtins.Kind
	// want gets the active items of the sub-group or work-group, and the most that a sub-group has.
	want func(self member, peers []member, width int) scalar
}

// checkCollectives runs a group of whole sub-groups, then one whose last
// sub-group is short. If sparse, some items of the second stay away.
func checkCollectives(t *testing.T, collectives []collective, wholeGroup, sparse bool) {
	t.Helper()
	kerneltest.Each(t, func(d *kerneltest.Device) { runCollectives(d, "", collectives, wholeGroup, sparse) })
}

// runCollectives gives the kernel attributes, and returns its sub-group size.
func runCollectives(d *kerneltest.Device, attributes string, collectives []collective, wholeGroup, sparse bool) (width int) {
	d.Helper()
	const groupSize, items = 128, 128 + 75
	in, active := make([]int64, items), make([]int32, items)
	for i := range in {
		in[i], active[i] = []int64{1, -1, 1, 2, 1, 1, -1, 1, 1, 0, 1, 1, 1}[i*i/7%13], int32(oneIf(!sparse || i < groupSize || i*i%7%3 != 1))
	}
	for batch := range slices.Chunk(collectives, 24) {
		out, size := make([]uint64, len(batch)*items), []int32{0}
		d.Build(collectiveKernel(attributes, batch, sparse), latest).Run("meet", kerneltest.Items(items, groupSize), in, active, out, size)
		width = int(size[0])
		for i := range items {
			self := member{i % groupSize, i % groupSize % width, in[i]}
			var peers []member
			for id := range groupSize {
				if j := i - self.id + id; j < items && active[j] == 1 && (wholeGroup || id/width == self.id/width) {
					peers = append(peers, member{id, id % width, in[j]})
				}
			}
			for n, c := range batch {
				got, want := scalar{c.kind, out[n*items+i]}, c.want(self, peers, width)
				if active[i] == 1 && want != (scalar{}) && got != want && (!c.kind.IsFloat() || got.float() != want.float()) {
					d.Fatalf("%s of %v in item %d: got %v, want %v", c.text, c.kind, i, got, want)
				}
			}
		}
	}
	return width
}

func collectiveKernel(attributes string, collectives []collective, sparse bool) string {
	var source strings.Builder
	fmt.Fprintf(&source, `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		%s kernel void meet(global const long *in, global const int *active, global ulong *out, global int *size) {
		size_t i = get_global_id(0);
		*size = get_max_sub_group_size();
		if (%d && !active[i]) return;
	`, attributes, oneIf(sparse))
	for n, c := range collectives {
		fmt.Fprintf(&source, "{ %v x = in[i]; out[%d * get_global_size(0) + i] = as_%v((%[1]v)(%[4]s)); }\n", c.kind, n, c.kind.Unsigned(), c.text)
	}
	return source.String() + "}"
}

// reduction folds the values of the members that include accepts.
func reduction(operation string, k builtins.Kind, peers []member, include func(member) bool) scalar {
	operation, logical := strings.CutPrefix(operation, "logical_")
	var total scalar
	for _, m := range peers {
		x := fromWhole(k, m.x)
		if logical {
			x.bits = oneIf(m.x != 0)
		}
		switch {
		case !include(m):
		case total == scalar{}:
			total = x
		default:
			total = combine(operation, total, x)
		}
	}
	switch {
	case total != scalar{}:
		return total
	case operation == "mul" || operation == "and" && logical:
		return fromWhole(k, 1)
	case operation == "and":
		return fromWhole(k, -1)
	case operation != "min" && operation != "max":
		return fromWhole(k, 0)
	}
	limit := fromFloat(builtins.Double, math.Inf(map[string]int{"min": 1, "max": -1}[operation]))
	if k.IsFloat() {
		return fromFloat(k, limit.float())
	}
	return toInteger(limit, k, true, math.Trunc)
}

func combine(operation string, a, b scalar) scalar {
	if a.kind.IsFloat() {
		x, y := a.float(), b.float()
		return fromFloat(a.kind, map[string]float64{"add": x + y, "mul": x * y, "min": min(x, y), "max": max(x, y)}[operation])
	}
	return fromBits(a.kind, map[string]uint64{
		"add": a.bits + b.bits, "mul": a.bits * b.bits, "and": a.bits & b.bits, "or": a.bits | b.bits, "xor": a.bits ^ b.bits,
		"min": fromInt(a.kind, lesser(a.int(), b.int())).bits, "max": fromInt(a.kind, greater(a.int(), b.int())).bits,
	}[operation])
}

// scans returns the reduction and both scans of each operation, on the kinds that it exists for.
func scans(prefix, operations string, kinds ...builtins.Kind) (collectives []collective) {
	for operation := range strings.FieldsSeq(operations) {
		for _, k := range kinds {
			for reach, form := range []string{"scan_exclusive_", "scan_inclusive_", "reduce_"} {
				if _, ok := builtins.Find(prefix+form+operation, builtins.Scalar(k)); ok {
					collectives = append(collectives, collective{prefix + form + operation + "(x)", k, func(self member, peers []member, _ int) scalar {
						return reduction(operation, k, peers, func(m member) bool { return reach == 2 || m.id < self.id+reach })
					}})
				}
			}
		}
	}
	return collectives
}

// from makes a collective that gives the value of one peer, or anything if that is absent.
func from(text string, k builtins.Kind, isSource func(self, peer member, width int) bool) collective {
	return collective{text, k, func(self member, peers []member, width int) scalar {
		if i := slices.IndexFunc(peers, func(m member) bool { return isSource(self, m, width) }); i >= 0 {
			return fromWhole(k, peers[i].x)
		}
		return scalar{}
	}}
}

// vote makes a collective from the set of active lanes, and that of those whose x is 1.
func vote(text string, want func(self member, active, ones uint64, width int) uint64) collective {
	return collective{text, builtins.ULong, func(self member, peers []member, width int) scalar {
		var active, ones uint64
		for _, m := range peers {
			active, ones = active|1<<m.lane, ones|oneIf(m.x == 1)<<m.lane
		}
		return scalar{builtins.ULong, want(self, active, ones, width)}
	}}
}

const allOperations = "add mul min max and or xor logical_and logical_or logical_xor"

func TestWorkGroupFunctions(t *testing.T) {
	checkCollectives(t, append(scans("work_group_", allOperations, builtins.Int, builtins.ULong, builtins.Float),
		from("work_group_broadcast(x, 70)", builtins.Double, func(_, peer member, _ int) bool { return peer.id == 70 }),
		collective{"get_num_sub_groups()", builtins.UInt, func(_ member, peers []member, width int) scalar {
			return scalar{builtins.UInt, uint64((len(peers) + width - 1) / width)}
		}},
		vote("work_group_any(x == 2) + 2 * work_group_all(x == 1)", func(member, uint64, uint64, int) uint64 { return 1 }),
	), true, false)
}

func TestUniformSubGroupFunctions(t *testing.T) {
	checkCollectives(t, append(scans("sub_group_", "add min max", builtins.Char, builtins.UInt, builtins.Long, builtins.Half, builtins.Double),
		from("sub_group_broadcast((short3)x, 1).z", builtins.Short, func(_, peer member, _ int) bool { return peer.lane == 1 }),
		vote("get_sub_group_size()", func(_ member, active, _ uint64, _ int) uint64 { return uint64(bits.OnesCount64(active)) }),
		vote("get_sub_group_id()", func(self member, _, _ uint64, width int) uint64 { return uint64(self.id / width) }),
		vote("get_enqueued_num_sub_groups()", func(_ member, _, _ uint64, width int) uint64 { return uint64(128 / width) }),
	), false, false)
}

func TestNonUniformSubGroupFunctions(t *testing.T) {
	collectives := scans("sub_group_non_uniform_", allOperations, builtins.UShort, builtins.Int, builtins.Double)
	for _, k := range []builtins.Kind{builtins.Char, builtins.Float, builtins.Long} {
		collectives = append(collectives,
			collective{"sub_group_clustered_reduce_add(x, 4)", k, func(self member, peers []member, _ int) scalar {
				return reduction("add", k, peers, func(m member) bool { return m.lane/4 == self.lane/4 })
			}},
			from("sub_group_broadcast_first(x)", k, func(_, _ member, _ int) bool { return true }),
			from("sub_group_shuffle_xor(x, 5)", k, func(self, peer member, _ int) bool { return peer.lane == self.lane^5 }),
			from("sub_group_shuffle_up(x, 2)", k, func(self, peer member, _ int) bool { return peer.lane == self.lane-2 }),
			from("sub_group_shuffle_down(x, 3)", k, func(self, peer member, _ int) bool { return peer.lane == self.lane+3 }),
			from("sub_group_rotate(x, -3)", k, func(self, peer member, width int) bool { return (peer.lane+3)%width == self.lane }),
			from("sub_group_clustered_rotate(x, 1, 4)", k, func(self, peer member, _ int) bool {
				return peer.lane == self.lane&^3+(self.lane+1)%4
			}))
	}
	checkCollectives(t, collectives, false, true)
}

func TestSubGroupVotes(t *testing.T) {
	const ballot = "sub_group_ballot(x == 1)"
	count := func(lanes uint64) uint64 { return uint64(bits.OnesCount64(lanes)) }
	checkCollectives(t, []collective{
		vote("as_ulong2("+ballot+").x", func(_ member, _, ones uint64, _ int) uint64 { return ones }),
		vote("sub_group_non_uniform_all(x == 1)", func(_ member, active, ones uint64, _ int) uint64 { return oneIf(ones == active) }),
		vote("sub_group_non_uniform_any(x == 1)", func(_ member, _, ones uint64, _ int) uint64 { return oneIf(ones != 0) }),
		vote("sub_group_non_uniform_all_equal(x == 1)", func(_ member, active, ones uint64, _ int) uint64 {
			return oneIf(ones == 0 || ones == active)
		}),
		vote("sub_group_elect()", func(self member, active, _ uint64, _ int) uint64 { return active & -active >> self.lane & 1 }),
		vote("sub_group_inverse_ballot("+ballot+")", func(self member, _, _ uint64, _ int) uint64 { return oneIf(self.x == 1) }),
		vote("sub_group_ballot_bit_extract("+ballot+", 2)", func(_ member, _, ones uint64, _ int) uint64 { return ones >> 2 & 1 }),
		vote("sub_group_ballot_bit_count((uint4)-1)", func(_ member, _, _ uint64, width int) uint64 { return uint64(width) }),
		vote("sub_group_ballot_inclusive_scan("+ballot+")", func(self member, _, ones uint64, _ int) uint64 { return count(ones << (63 - self.lane)) }),
		vote("sub_group_ballot_exclusive_scan("+ballot+")", func(self member, _, ones uint64, _ int) uint64 { return count(ones << (64 - self.lane)) }),
		vote("sub_group_ballot_find_lsb(sub_group_ballot(1))", func(_ member, active, _ uint64, _ int) uint64 { return count(active&-active - 1) }),
		vote("sub_group_ballot_find_msb(sub_group_ballot(1))", func(_ member, active, _ uint64, _ int) uint64 { return uint64(bits.Len64(active) - 1) }),
		vote("as_ulong2(get_sub_group_le_mask()).x", func(self member, _, _ uint64, _ int) uint64 { return 2<<self.lane - 1 }),
		vote("as_ulong2(get_sub_group_gt_mask()).x", func(self member, _, _ uint64, width int) uint64 { return 1<<width - 2<<self.lane }),
	}, false, true)
}

// The CPU's work-group functions rely on the order of gangs, and a sum of floats must not depend on their width.
func TestWorkGroupFunctionsInEveryShape(t *testing.T) {
	const source = `kernel void meet(global int4 *out, global float *sums) {
		int id = get_local_linear_id(), x = id % 5 + get_group_id(0);
		int4 r = 0;
		for (int round = 0; round < 2; round++) {
			r.x += work_group_scan_exclusive_add(x);
			r.y += work_group_reduce_add((long)x);
			r.z += work_group_scan_inclusive_max((float)id);
			r.w += work_group_broadcast(x, 0, get_local_size(1) - 1, 0);
		}
		size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
		out[get_group_id(0) * items + id] = r;
		sums[get_group_id(0)] = work_group_reduce_add(1.0f / (id + 3));
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, size := range [][]uint64{{1, 1, 1}, {3, 1, 1}, {64, 1, 1}, {256, 1, 1}, {32, 5, 1}, {5, 7, 3}, {1, 70, 2}} {
			items, first := int(size[0]*size[1]*size[2]), []float32(nil)
			for _, tuning := range []string{"8", "16", "64"} {
				d.Setenv(settings.CPUTuning.Name, tuning)
				out, sums := make([][4]int32, 2*items), make([]float32, 2)
				d.Build(source, latest).Run("meet", cl.NDRange{Global: []uint64{2 * size[0], size[1], size[2]}, Local: size}, out, sums)
				for i, got := range out {
					id, group := i%items, i/items
					before := func(end int) int32 { return int32(end/5*10 + end%5*(end%5-1)/2 + end*group) }
					source := int(size[0] * (size[1] - 1))
					if want := [4]int32{2 * before(id), 2 * before(items), 2 * int32(id), 2 * int32(source%5+group)}; got != want {
						d.Fatalf("groups of %v, tuning %s, item %d: got %v, want %v", size, tuning, i, got, want)
					}
				}
				if first == nil {
					first = sums
				} else if !slices.Equal(sums, first) {
					d.Errorf("groups of %v, tuning %s: the sums are %v, and were %v", size, tuning, sums, first)
				}
			}
		}
	})
}

// A pattern of lanes that is kept across a barrier is no longer known to the code generator.
func TestWideShufflesAroundABarrier(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out := make([]uint64, 128)
		d.Build(`kernel void swap(global ulong *out) {
			ulong x = sub_group_shuffle_xor(get_global_id(0) * 0x100000003ul, 1 + get_group_id(1));
			x = sub_group_shuffle_xor(x, 2);
			barrier(CLK_GLOBAL_MEM_FENCE);
			out[get_global_id(0)] = sub_group_shuffle_xor(sub_group_shuffle_xor(x, 2) + 1, 2);
		}`, latest).Run("swap", kerneltest.Items(len(out), 64), out)
		for i, got := range out {
			if want := uint64(i^3)*0x100000003 + 1; got != want {
				d.Fatalf("item %d: got %#x, want %#x", i, got, want)
			}
		}
	})
}
