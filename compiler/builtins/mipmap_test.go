package builtins_test

import (
	"math"
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

const mipmapKernels = `
	#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
	#pragma OPENCL EXTENSION cl_khr_mipmap_image_writes : enable
	kernel void fill(write_only image2d_array_t image) { // also beyond each level, and beyond the last
		int4 at = (int4)(get_global_id(0), get_global_id(1), 1, 0);
		int level = get_global_id(2);
		write_imagef(image, at, level, (float4)(100 * level + 10 * at.y + at.x));
	}
	kernel void read(read_only image2d_array_t image, sampler_t plain, sampler_t blends, global float *out) {
		float4 corner = (float4)(0.99f, 0.99f, 1, 0), start = (float4)(0, 0, 1, 0);
		out[0] = get_image_num_mip_levels(image);
		out[1] = read_imagef(image, plain, corner).x;
		out[2] = read_imagef(image, plain, corner, 1.2f).x;
		out[3] = read_imagef(image, plain, corner, 9.0f).x;
		out[4] = read_imagef(image, plain, corner, (float2)(0.5f, 0), (float2)(0, 0.2f)).x;
		out[5] = read_imagef(image, blends, start, 1.25f).x;
		out[6] = read_imagef(image, blends, start, 0.25f).x;
		out[7] = read_imagef(image, blends, start, 3.0f).x;
	}`

func TestMipmaps(t *testing.T) {
	testMipmaps(t, func(d *kerneltest.Device) kerneltest.Program { return d.Build(mipmapKernels, latest) })
}

func TestMipmapsFromSPIRV(t *testing.T) {
	code := oracle.Clang(t, mipmapKernels, "-cl-std=CL2.0", "-O1")
	testMipmaps(t, func(d *kerneltest.Device) kerneltest.Program { return d.BuildIL(code, "") })
}

func testMipmaps(t *testing.T, build func(*kerneltest.Device) kerneltest.Program) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		desc := &cl.ImageDesc{Type: cl.MemObjectImage2DArray, Width: 9, Height: 5, ArraySize: 2, MipLevels: 4}
		image, err := d.Context.NewImage(cl.MemReadWrite, &cl.Format{Order: cl.R, Type: cl.Float}, desc, cl.Data{}, nil)
		d.Own(image, err)
		plain, err := d.Context.NewSampler(true, cl.AddressClampToEdge, cl.FilterNearest)
		d.Own(plain, err)
		blends, err := d.Context.NewSamplerWithProperties(cl.Properties{
			cl.SamplerMipFilterModeKHR, cl.FilterLinear, cl.SamplerLODMinKHR, uint64(math.Float32bits(0.5)), cl.SamplerLODMaxKHR, 2,
		})
		d.Own(blends, err)
		program, got, level := build(d), make([]float32, 8), make([]float32, 8)
		program.Run("fill", cl.NDRange{Global: []uint64{9, 5, 5}}, image)
		program.Run("read", cl.NDRange{Global: []uint64{1}}, image, plain, blends, got)
		if want := []float32{4, 48, 113, 300, 201, 125, 50, 200}; !slices.Equal(got, want) {
			d.Errorf("read %v, want %v", got, want)
		}
		d.Check(d.Queue.ReadImage(image, cl.AtLevel([3]uint64{2: 1}, 1), [3]uint64{4, 2, 1}, 0, 0, cl.Slice(level), cl.Sync{Block: true}))
		if want := []float32{100, 101, 102, 103, 110, 111, 112, 113}; !slices.Equal(level, want) {
			d.Errorf("the second level is %v, want %v", level, want)
		}
	})
}

func TestPackedFormats(t *testing.T) {
	const source = `kernel void k(read_write image2d_t image, sampler_t border, read_only image2d_t same, global float4 *out) {
		out[0] = read_imagef(same, border, (int2)(0, 0));
		out[1] = read_imagef(same, border, (int2)(-1, 0));
		write_imagef(image, (int2)(1, 0), (float4)(2, NAN, 1, 0.34f));
	}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(source, latest)
		border, err := d.Context.NewSampler(false, cl.AddressClamp, cl.FilterNearest)
		d.Own(border, err)
		for _, c := range []struct {
			format         cl.Format
			green, magenta []byte
			alpha          float32
		}{
			{cl.Format{Order: cl.RGB, Type: cl.UnormShort565}, []byte{0xe0, 0x07}, []byte{0x1f, 0xf8}, 1},
			{cl.Format{Order: cl.RGBx, Type: cl.UnormShort555}, []byte{0xe0, 0x03}, []byte{0x1f, 0x7c}, 1},
			{cl.Format{Order: cl.RGB, Type: cl.UnormInt101010}, []byte{0, 0xfc, 0x0f, 0}, []byte{0xff, 0x03, 0xf0, 0x3f}, 1},
			{cl.Format{Order: cl.RGBA, Type: cl.UnormInt1010102}, []byte{0, 0xf0, 0x3f, 0}, []byte{0xfd, 0x0f, 0xc0, 0xff}, 0},
		} {
			pixels, read, row := slices.Repeat(c.green, 3), make([][4]float32, 2), [3]uint64{3, 1, 1}
			image := newImage(d, c.format, cl.ImageDesc{Type: cl.MemObjectImage2D, Width: 3, Height: 1}, cl.Slice(pixels))
			program.Run("k", cl.NDRange{Global: []uint64{1}}, image, border, image, read)
			d.Check(d.Queue.FillImage(image, cl.Slice([]float32{2, -1, 1, 0.34}), [3]uint64{2}, [3]uint64{1, 1, 1}, cl.Sync{}))
			d.Check(d.Queue.ReadImage(image, [3]uint64{}, row, 0, 0, cl.Slice(pixels), cl.Sync{Block: true}))
			if !slices.Equal(read, [][4]float32{{0, 1, 0, c.alpha}, {3: c.alpha}}) || !slices.Equal(pixels, slices.Concat(c.green, c.magenta, c.magenta)) {
				d.Errorf("format %#x: read %v, and left % x", c.format, read, pixels)
			}
		}
	})
}
