package spirv_test

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func TestMangledPipeFunctions(t *testing.T) {
	code := oracle.ClangMangled(t, `kernel void put(write_only pipe int p) {
			int first = 10, mine = get_local_id(0);
			if (mine == 0) write_pipe(p, &first);
			reserve_id_t places = work_group_reserve_write_pipe(p, 2);
			if (is_valid_reserve_id(places)) write_pipe(p, places, mine, &mine);
			work_group_commit_write_pipe(p, places);
		}
		kernel void take(read_only pipe int p, global int *out) {
			out[3] = get_pipe_num_packets(p), out[4] = get_pipe_max_packets(p);
			read_pipe(p, out);
			reserve_id_t places = reserve_read_pipe(p, 2);
			read_pipe(p, places, 0, out + 1), read_pipe(p, places, 1, out + 2);
			commit_read_pipe(p, places);
		}`, "-cl-std=CL2.0", "-O1")
	kerneltest.Each(t, func(d *kerneltest.Device) {
		pipe, err := d.Context.NewPipe(0, 4, 8, nil)
		d.Own(pipe, err)
		p, out := d.BuildIL(code, ""), make([]int32, 5)
		p.Run("put", kerneltest.Items(2, 2), pipe)
		p.Run("take", kerneltest.Items(1, 1), pipe, out)
		if want := []int32{10, 0, 1, 3, 8}; !slices.Equal(out, want) {
			d.Errorf("got %v, want %v", out, want)
		}
	})
}

// A literal sampler is a call of its own, and a substitution may repeat a type that differs from an earlier one only in its sign.
func TestMangledImagesAndSubstitutions(t *testing.T) {
	code := oracle.ClangMangled(t, `#pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
		int2 __attribute__((overloadable)) amd_bfe(int2, uint2, uint2);
		kernel void k(read_only image2d_t image, global int2 *out) {
			const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
			*out = amd_bfe(read_imagei(image, sampler, (int2)(5, 5)).xy, (uint2)0, (uint2)4);
		}`, "-O0")
	kerneltest.Each(t, func(d *kerneltest.Device) {
		format, desc := cl.Format{Order: cl.RGBA, Type: cl.SignedInt8}, cl.ImageDesc{Type: cl.MemObjectImage2D, Width: 1, Height: 1}
		image, err := d.Context.NewImage(cl.MemCopyHostPtr, &format, &desc, cl.Slice([]byte{0x1e, 0x23, 0, 0}), nil)
		d.Own(image, err)
		out := make([]int32, 2)
		if d.BuildIL(code, "").Run("k", kerneltest.Items(1, 1), image, out); !slices.Equal(out, []int32{-2, 3}) {
			d.Errorf("got %v", out)
		}
	})
}
