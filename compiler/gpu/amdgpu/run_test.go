package amdgpu_test

import (
	"math/bits"
	"slices"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/internal/kerneltest"
)

// These tests need an AMD GPU, and keep to what the one of tests/amd/emulate can do.

func eachAMD(t *testing.T, test func(*kerneltest.Device)) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		kind, _ := d.Device.Info(cl.DeviceType)
		if id, _ := d.Device.Info(cl.DeviceVendorID); id != hw.AMD.ID || kind != uint64(cl.DeviceTypeGPU) {
			d.Skip("it is no GPU of AMD's")
		}
		test(d)
	})
}

// The launch is three groups of 128, and then each item has its input x.
const groupSize, items = 128, 3 * groupSize

func input(id uint32) uint32 { return (id + 1) * 0x9e3779b9 }

// over folds the inputs of the aligned run of so many items that holds id.
func over(id, run uint32, fold func(sum, other uint32) uint32) (sum uint32) {
	for other := id - id%run; other < id-id%run+run; other++ {
		sum = fold(sum, other)
	}
	return sum
}

func sum(id, run uint32) uint32 {
	return over(id, run, func(sum, other uint32) uint32 { return sum + input(other) })
}

func TestHardwareOperationsRun(t *testing.T) {
	eachAMD(t, func(d *kerneltest.Device) {
		width, _ := d.Device.Info(cl.DeviceWavefrontWidthAMD)
		wave := width.(uint32)
		for name, c := range map[string]struct {
			body string
			want func(id uint32) uint32
		}{
			"Barrier": {
				"own[i] = x; given[i] = ~x; BARRIER; r = own[127 - i] * 3 + given[i ^ 65];",
				func(id uint32) uint32 { return input(id^127)*3 + ^input(id^65) },
			},
			"BarrierInLoop": {
				"own[i] = x; for (uint n = 64; n; n /= 2) { BARRIER; if (i < n) own[i] += own[i + n]; } BARRIER; r = own[0];",
				func(id uint32) uint32 { return sum(id, groupSize) },
			},
			"Lane": {"r = get_sub_group_local_id() + 256 * get_sub_group_id();", func(id uint32) uint32 { return id%wave + id%groupSize/wave<<8 }},
			"Shuffle": {
				"r = sub_group_shuffle(upsample(x, id), x % get_max_sub_group_size()) >> 16;",
				func(id uint32) uint32 { return input(id-id%wave+input(id)%wave) << 16 },
			},
			"BallotInBranch": {
				"if (x & 16) { uint4 set = sub_group_ballot(x & 32); r = set.x ^ set.y; }",
				func(id uint32) uint32 {
					return input(id) >> 4 & 1 * over(id, wave, func(set, other uint32) uint32 { return set ^ input(other)>>4&(input(other)>>5)&1<<(other%32) })
				},
			},
			"SubGroupSum":  {"r = sub_group_reduce_add(x);", func(id uint32) uint32 { return sum(id, wave) }},
			"WorkGroupSum": {"r = work_group_reduce_add(x);", func(id uint32) uint32 { return sum(id, groupSize) }},
			"LocalAtomics": {
				"own[i] = 0; BARRIER; atomic_add(own + i / 4, x); atomic_max(own + 64, x); BARRIER; r = own[i / 4] - own[64];",
				func(id uint32) uint32 {
					return sum(id, 4) - over(id, groupSize, func(most, other uint32) uint32 { return max(most, input(other)) })
				},
			},
			"GlobalAtomics": {
				"atomic_add(out + id % 128, x); atomic_xor(out + 128 + id % 128, x); atomic_max(out + 256 + id % 128, x); return;",
				func(id uint32) uint32 {
					a, b, c := input(id%128), input(id%128+128), input(id%128+256)
					return [...]uint32{a + b + c, a ^ b ^ c, max(a, b, c)}[id/128]
				},
			},
			"CompareAndSwap": {
				"for (uint seen = 0, old; (old = atomic_cmpxchg(out + id % 128, seen, seen + x)) != seen;) seen = old; return;",
				func(id uint32) uint32 { return [3]uint32{input(id) + input(id+128) + input(id+256)}[id/128] },
			},
			"TablesAndPrivateArrays": {
				"uint mine[40]; for (int k = 0; k < 40; k++) mine[k] = k; mine[x % 40] = table[id % 5]; r = mine[x % 40] + mine[(x % 40 + 1) % 40];",
				func(id uint32) uint32 { return [...]uint32{3, 1, 4, 15, 9}[id%5] + (input(id)%40+1)%40 },
			},
			"Assembly": {
				`uint y = id; asm("v_perm_b32 %0, 0, %2, %3\n v_xor_b32 %1, %1, %2" : "=&v"(r), "+v"(y) : "v"(x), "s"(0x00010203)); r += y;`,
				func(id uint32) uint32 { return bits.ReverseBytes32(input(id)) + (id ^ input(id)) },
			},
			"Intrinsics": {
				"r = __builtin_amdgcn_readfirstlane(x) + __builtin_amdgcn_ubfe(x, 3, id % 9) + __builtin_amdgcn_alignbit(id, x, 8);",
				func(id uint32) uint32 {
					return input(id-id%wave) + input(id)>>3&(1<<(id%9)-1) + (id<<24 | input(id)>>8)
				},
			},
		} {
			d.Run(name, func(t *testing.T) { runOperation(t, *d, c.body, c.want) })
		}
	})
}

func runOperation(t *testing.T, d kerneltest.Device, body string, result func(id uint32) uint32) {
	d.T = t
	got, want := make([]uint32, items), make([]uint32, items)
	for id := range want {
		want[id] = result(uint32(id))
	}
	d.Build(`#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
		constant uint table[] = {3, 1, 4, 15, 9};
		kernel void k(global uint *out, local uint *given) {
			local uint own[128];
			uint id = get_global_id(0), i = get_local_id(0), x = (id + 1) * 0x9e3779b9, r = 0;
			`+body+`
			out[id] = r;
		}`, "-cl-std=CL3.0").Run("k", kerneltest.Items(items, groupSize), got, cl.LocalMemory(4*groupSize))
	if !slices.Equal(got, want) {
		d.Errorf("\n got %x\nwant %x", got, want)
	}
}

func TestIDsOfThreeDimensionsRun(t *testing.T) {
	eachAMD(t, func(d *kerneltest.Device) {
		got := make([]uint32, 10*12*12)
		d.Build(`kernel void k(global uint *out) {
			uint ids = 0;
			for (int i = 0; i < 3; i++) ids = ids << 8 | get_group_id(i) << 4 | get_local_id(i);
			out[get_global_linear_id()] = ids;
		}`, "-cl-std=CL3.0").Run("k", cl.NDRange{Global: []uint64{10, 12, 12}, Local: []uint64{5, 4, 3}}, got)
		for i, ids := range got {
			x, y, z := i%10, i/10%12, i/120
			if want := uint32((x/5<<4|x%5)<<16 | (y/4<<4|y%4)<<8 | z/3<<4 | z%3); ids != want {
				d.Fatalf("item (%d, %d, %d) has the ids %#x, want %#x", x, y, z, ids, want)
			}
		}
	})
}
