package compiler_test

import (
	"fmt"
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

func groupInfo(d *kerneltest.Device, k *cl.Kernel, param uint32) int {
	value, err := k.GroupInfo(d.Device, param)
	d.Check(err)
	return int(value.(uint64))
}

func TestAllTheLocalMemoryThatIsReportedCanBeUsed(t *testing.T) {
	for _, c := range []struct{ body, want string }{
		{`local int a[17], b[17], c[17];
		  a[i] = i, b[i] = 2 * i, c[i] = 3 * i, rest[i] = 4 * i;
		  barrier(CLK_LOCAL_MEM_FENCE);
		  return a[15 - i] + b[15 - i] + c[15 - i] + rest[15 - i];`, "10 * (15 - i)"},
		{`local char a[17], b[19], c[91]; local long16 wide[1]; local double d[16];
		  a[i] = b[i] = c[i] = d[i] = i, ((local long *)wide)[i] = i;
		  barrier(CLK_LOCAL_MEM_FENCE);
		  return a[15 - i] + b[15 - i] + c[15 - i] + (int)d[15 - i] + (int)((local long *)wide)[15 - i];`, "5 * (15 - i)"},
		{`int t[12];
		  for (int j = 0; j < 12; j++) t[j] = j;
		  for (int j = 0; j < 4; j++) t[(uint)out[16 + j] % 12] += 1;
		  return t[i % 12];`, "i % 12 ? i % 12 : 4"},
	} {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			p := d.Build(fmt.Sprintf(`#define return out[i] = (%s) ==
				kernel void k(global int *out, local int *rest) { int i = get_local_id(0); %s }`, c.want, c.body), "")
			size, err := d.Device.Info(cl.DeviceLocalMemSize)
			d.Check(err)
			spare := int(size.(uint64)) - groupInfo(d, p.Kernel("k"), cl.KernelLocalMemSize)
			for _, bytes := range []int{64, spare, spare - 4, 64} {
				out := make([]int32, 20)
				if p.Run("k", kerneltest.Items(16, 16), out, cl.LocalMemory(bytes)); slices.Contains(out[:16], 0) {
					d.Errorf("with %d bytes, %s\nis right in %v", bytes, c.body, out[:16])
				}
			}
		})
	}
}

func TestEveryGroupSizeThatIsReportedFitsItsPrivateMemory(t *testing.T) {
	const source = `kernel void k(global int *out, int n) {
		int id = get_local_id(1) * get_local_size(0) + get_local_id(0), a[SIZE];
		for (int j = 0; j < n; j++) a[j] = id + j;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[id] = a[id % n] - id % n;
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		d.OnlyCPU("GPUs have far less private memory")
		for _, words := range []int{220_000, 300_000, 4<<20 - 64} {
			p := d.Build(source, fmt.Sprint("-DSIZE=", words))
			most := uint64(groupInfo(d, p.Kernel("k"), cl.KernelWorkGroupSize))
			// So many sizes that general code takes over.
			for _, group := range [][]uint64{{most, 1}, {5, most / 5}, {9, most / 9}, {1, 1}, {2, 1}, {3, 1}, {6, 1}, {most - 1, 1}, {1, most}} {
				out := make([]int32, group[0]*group[1])
				p.Run("k", cl.NDRange{Global: group, Local: group}, out, int32(4))
				for id, got := range out {
					if got != int32(id) {
						d.Fatalf("%d words in a group of %v: item %d has %d", words, group, id, got)
					}
				}
			}
		}
	})
}

func TestAGroupThatOrdersItsAccessesStaysTogether(t *testing.T) {
	const source = `kernel void k(global int *data, global atomic_int *count, global int *sum, int round) {
		int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), tile = y / 8 * (w / 8) + x / 8;
		data[y * w + x] = round;
		if (atomic_fetch_add_explicit(&count[tile], 1, memory_order_acq_rel, memory_scope_work_group) % 64 == 63) {
			int s = 0;
			for (int i = 0; i < 64; i++) s += data[((y & ~7) + i / 8) * w + (x & ~7) + i % 8];
			sum[tile] = s;
		}
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		const side = 1024
		p, data, count, sums := d.Build(source, "-cl-std=CL3.0"), make([]int32, side*side), make([]int32, side*side/64), make([]int32, side*side/64)
		for round := int32(1); round <= 20; round++ {
			p.Run("k", cl.NDRange{Global: []uint64{side, side}, Local: []uint64{8, 8}}, data, count, sums, round)
			if slices.Min(sums) != 64*round || slices.Max(sums) != 64*round {
				d.Fatalf("round %d has sums from %d to %d", round, slices.Min(sums), slices.Max(sums))
			}
		}
	})
}

func TestPrivateAddressesComeBackFromIntegersAndMemory(t *testing.T) {
	bodies := []string{
		"int x = id; uintptr_t u = (uintptr_t)&x; *(int *)u += 5; out[id] = x;",
		"char b[96]; int *p = (int *)(((uintptr_t)b + 15) & ~15UL); for (int j = 0; j < 16; j++) p[j] = id + 5; out[id] = p[id & 15];",
		"int x[2] = {id, id}; volatile uintptr_t u = (uintptr_t)x; ((int *)u)[zero] += 5; out[id] = x[0];",
		"int x[9]; int *t[9]; for (int j = 0; j < 9 + zero; j++) x[j] = id, t[j] = x + j; *t[id % 9] += 5; out[id] = x[id % 9];",
		"int x = id; spare[id] = (uintptr_t)&x; barrier(CLK_GLOBAL_MEM_FENCE); *(int *)spare[id + zero] += 5; out[id] = x;",
		"int x[3] __attribute__((aligned(256))); volatile uintptr_t u = (uintptr_t)x; ((int *)u)[zero] = id + 5; out[id] = x[0] + u % 256;",
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, body := range bodies {
			for _, c := range []struct{ tuning, version string }{{"", "CL1.2"}, {"", "CL3.0"}, {"1", "CL3.0"}, {"32", "CL3.0"}} {
				d.Setenv("GOCL_CPU_TUNING", c.tuning)
				p := d.Build("kernel void k(global int *out, global ulong *spare, int zero) { int id = get_global_id(0);"+body+"}", "-cl-std="+c.version)
				out := make([]int32, 128)
				p.Run("k", kerneltest.Items(128, 64), out, make([]uint64, 128), int32(0))
				for id, got := range out {
					if got != int32(id+5) {
						d.Fatalf("%v: item %d has %d after %s", c, id, got, body)
					}
				}
			}
		}
	})
}
