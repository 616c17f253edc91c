package ptx_test

import (
	"strings"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/internal/kerneltest"
)

// eachNVIDIA runs a test on the GPUs that speak NVIDIA's dialect.
func eachNVIDIA(t *testing.T, test func(*kerneltest.Device)) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		if id, _ := d.Device.Info(cl.DeviceVendorID); id != hw.NVIDIA.ID {
			d.Skip("it is no GPU of NVIDIA's")
		}
		test(d)
	})
}

// The ways in which programs that see NVIDIA's name pass values within a warp, with no barrier.
const warpSynchronous = `
#ifndef __NV_CL_C_VERSION
#error
#endif
#define SYNC mem_fence(CLK_LOCAL_MEM_FENCE)
kernel void k(global uint *out, global const uint *in) {
	local uint tree[128], prefix[256], ring[128], votes[4];
	uint id = get_local_id(0), lane = id % 32, first = id - lane, x = in[get_global_id(0)];
	global uint *row = out + 4 * get_global_id(0);

	volatile local uint *sums = tree;
	sums[id] = x;
	#pragma unroll
	for (uint step = 16; step > 0; step /= 2)
		if (lane < step) sums[id] += sums[id + step];
	row[0] = sums[first];

	volatile local uint *scan = prefix + 2 * first + 32 + lane;
	scan[-32] = 0, *scan = x;
	for (int step = 1; step < 32; step *= 2) *scan += scan[-step];
	row[1] = *scan;

	ring[id] = 0;
	SYNC;
	for (uint turn = 0; turn < 32; turn++) {
		if (x >> turn & 1) ring[first + (lane + turn) % 32] += x;
		SYNC;
	}
	row[2] = ring[id];

	volatile local uint *vote = votes + id / 32;
	uint seen = 0;
	for (uint i = 0; i < 8; i++) {
		if (lane == 0) *vote = 0;
		if ((x >> 3 * i) % 61 == 0) *vote = 1;
		seen += *vote << i;
	}
	row[3] = seen;
}`

func TestWarpSynchronousCodeRuns(t *testing.T) {
	eachNVIDIA(t, func(d *kerneltest.Device) {
		const items = 1 << 16
		out, in, want := make([]uint32, 4*items), make([]uint32, items), make([][4]uint32, items)
		for id := range in {
			x, first := uint32(id+1)*0x9e3779b9, id-id%32
			in[id] = x
			for lane := range 32 {
				other := &want[first+lane]
				other[0] += x
				if first+lane >= id {
					other[1] += x
				}
				other[2] += x * (x >> ((lane - id) & 31) & 1)
				for i := range 8 {
					if x>>(3*i)%61 == 0 {
						other[3] |= 1 << i
					}
				}
			}
		}
		d.Build(warpSynchronous, "-cl-nv-verbose").Run("k", kerneltest.Items(items, 128), out, in)
		for id := range want {
			if got := [4]uint32(out[4*id:]); got != want[id] {
				d.Fatalf("item %d: got %x, want %x", id, got, want[id])
			}
		}
	})
}

func TestLocalFencesBecomeVolatileAccesses(t *testing.T) {
	image := generalImage(t, "sm_90", warpSynchronous)
	if code := string(image.Code); strings.Contains(code, "fence") || strings.Contains(code, "ld.shared") || strings.Contains(code, "st.shared") {
		t.Errorf("a fence or a plain access remains:\n%s", code)
	}
	assemble(t, image)
	for _, other := range []string{"mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "atomic_inc(ring)"} {
		if code := generalImage(t, "sm_90", strings.Replace(warpSynchronous, "ring[id] = 0", other, 1)).Code; !strings.Contains(string(code), "fence") {
			t.Errorf("beside %s there is no fence", other)
		}
	}
}
