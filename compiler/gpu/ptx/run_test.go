package ptx_test

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/kerneltest/sampler"
)

func TestGPUsAgreeWithTheCPU(t *testing.T) {
	cpu, gpus := sampler.Run(t)
	if len(gpus) == 0 {
		t.Skip("there is no GPU")
	}
	for _, gpu := range gpus {
		cpu.Expect(t, gpu)
	}
}

// Each item notes the sites that it reaches, and who reaches them with it.
const meetings = `
#define SITE(n) (seen[n] = upsample(sub_group_ballot(1).y, sub_group_ballot(1).x))
__attribute__((noinline)) void deeper(global ulong *seen, uint x) {
	SITE(23);
	if (x & 8) return;
	for (uint i = 0; i < (x >> 4) % 3; i++) { SITE(24 + i); if (x >> (20 + i) & 1) return; }
	SITE(26);
}
__attribute__((noinline)) uint called(global ulong *seen, uint x) {
	if (x % 5 == 0) return 1;
	if (x % 3 == 0) deeper(seen, x);
	SITE(27);
	return x & 1;
}
kernel void meet(global ulong *sites, global const uint *in, global uint *width) {
	global ulong *seen = sites + 32 * get_global_id(0);
	uint x = in[get_global_id(0)];
	*width = get_max_sub_group_size();
	SITE(0);
	if (x % 17 == 0) return;
	if (x & 1) SITE(1); else if (x & 2) SITE(2);
	SITE(3);
	if (x & 4 || in[x % 1024] & 1) SITE(4);
	for (uint i = 0; i < (x >> 8) % 4; i++) {
		SITE(5 + i);
		if (x >> (12 + i) & 1) continue;
		for (uint j = 0; j < (x >> (16 + i)) % 3; j++) SITE(8 + 2 * i + j);
		if (in[(x + i) % 1024] % 5 == 0) goto late;
		SITE(14 + i);
	}
	SITE(17);
	if (x & 64 && called(seen, x)) SITE(28);
	switch (x >> 28) {
	case 0: case 1: case 2: SITE(18);
	case 3: case 7: SITE(19); break;
	case 9: goto late;
	default: SITE(20);
	}
	for (uint y = x; y % 7 != 0; y = y / 2) if (in[y % 1024] % 9 == 0) goto late;
	SITE(21);
late:
	SITE(22);
}`

func TestSubGroupsMeetAgainAfterDiverging(t *testing.T) {
	const sites = 32
	kerneltest.Each(t, func(d *kerneltest.Device) {
		seen, width := make([]uint64, sites*sampler.Items), []uint32{0}
		d.Build(meetings, sampler.Options).Run("meet", kerneltest.Items(sampler.Items, sampler.GroupSize), seen, sampler.Input(), width)
		for item := range sampler.Items {
			lane := item % sampler.GroupSize % int(width[0])
			first := item - lane
			for site := range sites {
				var want uint64
				for other := range min(int(width[0]), sampler.GroupSize-first%sampler.GroupSize) {
					want |= min(seen[(first+other)*sites+site], 1) << other
				}
				if got := seen[item*sites+site]; got != want && (got != 0 || site == 0) || want == 0 && site == 0 {
					d.Fatalf("item %d meets %#x at site %d, which %#x reach", item, got, site, want)
				}
			}
		}
	})
}

func TestIDsAndOffsetsPassFourGiB(t *testing.T) {
	const size = 1<<32 + 1<<20
	kerneltest.Each(t, func(d *kerneltest.Device) {
		kind, _ := d.Device.Info(cl.DeviceType)
		if most, _ := d.Device.Info(cl.DeviceMaxMemAllocSize); kind != uint64(cl.DeviceTypeGPU) || most.(uint64) < size {
			d.Skip("it is no GPU with that much memory")
		}
		buffer, err := d.Context.NewBuffer(0, size, cl.Data{}, nil)
		d.Own(buffer, err)
		d.Check(d.Queue.Fill(buffer, cl.Slice([]byte{0, 1, 2, 3, 4, 5, 6, 7}), 0, size, cl.Sync{}))
		d.Build(`kernel void k(global uchar *p) { p[get_global_id(0)] += 10 * (1 + (get_global_id(0) >> 32)); }`, "").
			Run("k", kerneltest.Items(size, 256), buffer)
		for offset, want := range map[uint64][2]byte{0: {10, 11}, 1<<31 - 1: {17, 10}, 1<<32 - 1: {17, 20}, size - 2: {26, 27}} {
			var got [2]byte
			d.Check(d.Queue.Read(buffer, offset, cl.Slice(got[:]), cl.Sync{Block: true}))
			if got != want {
				d.Errorf("at %#x: got %v, want %v", offset, got, want)
			}
		}
	})
}

// The hardware filters images whose rows suit it, so each format must reach it in the right guise.
func TestFilteringIsTheMeanOfNeighbours(t *testing.T) {
	const width, height = 32, 3
	pixels := make([]byte, width*height*16)
	for i := range pixels {
		pixels[i] = byte(i*i/3+i*89) &^ 0x40 // which keeps halves and floats below 2
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(`
			#define READ(filter, place) read_imagef(image, CLK_ADDRESS_CLAMP | CLK_FILTER_##filter, place)
			kernel void k(read_only image2d_t image, global float4 *errors) {
				int2 at = (int2)(get_global_id(0) % 32, get_global_id(0) / 32);
				float4 sum = READ(NEAREST, at) + READ(NEAREST, at - 1) + READ(NEAREST, at - (int2)(1, 0)) + READ(NEAREST, at - (int2)(0, 1));
				errors[get_global_id(0)] = fabs(READ(LINEAR, convert_float2(at)) - sum / 4);
			}`, "")
		formats, err := d.Context.ImageFormats(cl.MemReadOnly, cl.MemObjectImage2D)
		d.Check(err)
		for _, format := range formats {
			if format.Type >= cl.SignedInt8 && format.Type <= cl.UnsignedInt32 {
				continue
			}
			desc := cl.ImageDesc{Type: cl.MemObjectImage2D, Width: width, Height: height}
			image, err := d.Context.NewImage(cl.MemCopyHostPtr, &format, &desc, cl.Slice(pixels), nil)
			d.Own(image, err)
			errors := make([]float32, 4*width*height)
			program.Run("k", kerneltest.Items(width*height, 0), image, errors)
			if worst := slices.Max(errors); !(worst < 2e-3) {
				d.Errorf("%+v is off by %v", format, worst)
			}
		}
	})
}

func TestSmallGroupsThatShareAWarpKeepApart(t *testing.T) {
	// rows uses only its share of the banks, and cells all of them. Groups take different paths, and some leave early.
	const source = `kernel void k(global uint *out) {
		local uint cells[40], rows[4][32];
		uint size = get_local_size(0) * get_local_size(1), id = get_local_id(1) * get_local_size(0) + get_local_id(0);
		uint group = get_group_id(0), x = group * size + id, own[6];
		global uint *to = out + x;
		for (uint i = 0; i < 6; i++) own[(i + x) % 6] = i;
		if (group % 5 == 4) { *to = x; return; }
		for (uint i = 0; i < size * (1 + group % 3); i++) {
			cells[id * 2 + i % 2] = rows[i % 4][id] = x;
			barrier(CLK_LOCAL_MEM_FENCE);
			x = (cells[(id + 1) % size * 2 + i % 2] + rows[i % 4][(id + 1) % size]) / 2;
			barrier(CLK_LOCAL_MEM_FENCE);
		}
		*to = x + own[x % 6];
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, c := range [][]uint64{{8, 1, 40_003}, {8, 1, 1601}, {1, 1, 40_003}, {4, 4, 7}, {4, 4, 9001}, {11, 1, 9001}, {3, 2, 9001}, {2, 1, 5003}} {
			size, groups := c[:2], c[2]
			out := make([]uint32, groups*size[0]*size[1])
			d.Build(source, "").Run("k", cl.NDRange{Global: []uint64{groups * size[0], size[1]}, Local: size}, out)
			for i, got := range out {
				if got != uint32(i) {
					d.Fatalf("in groups of %v, item %d has %d", size, i, got)
				}
			}
		}
	})
}

func TestALaunchSeesAllThatTheOneBeforeWrote(t *testing.T) {
	const source = `kernel void k(global const uint *restrict in, global uint *restrict out) {
		uint id = get_global_id(0), size = get_global_size(0), x = in[size - 1 - id] + in[(id * 97) % size];
		for (uint i = 0; i < id % 512; i++) x = x / 2 * 2 + x % 2;
		out[id] = x / 2 + 1;
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		const launches = 200
		p := d.Build(source, "")
		for _, count := range []int{256, 1 << 14} {
			got := make([]uint32, count)
			var buffers [2]*cl.Mem
			for i := range buffers {
				buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, uint64(4*count), cl.Slice(got), nil)
				d.Own(buffer, err)
				buffers[i] = buffer
			}
			kernels := [2]*cl.Kernel{p.Kernel("k", buffers[0], buffers[1]), p.Kernel("k", buffers[1], buffers[0])}
			for i := range launches {
				d.Check(d.Queue.Launch(kernels[i%2], kerneltest.Items(count, 0), cl.Sync{}))
			}
			d.Check(d.Queue.Read(buffers[0], 0, cl.Slice(got), cl.Sync{Block: true}))
			if slices.Min(got) != launches || slices.Max(got) != launches {
				d.Errorf("%d items counted from %d to %d launches", count, slices.Min(got), slices.Max(got))
			}
		}
	})
}
