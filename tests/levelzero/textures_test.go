package levelzero

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

// shift moves an image's pixels one to the left, by a sampler's rules at the edge, and adds one.
const shift = `kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, read_imagef(in, s, at + (int2)(1, 0)) + 1);
}`

var (
	origin, whole = [3]uint64{}, [3]uint64{3, 2, 1}
	allPixels     = cl.NDRange{Global: whole[:2]}
	floats        = cl.Format{Order: cl.R, Type: cl.Float}
	blocking      = cl.Sync{Block: true}
)

// picture makes images of three by two pixels, and checks them.
type picture struct{ *kerneltest.Device }

func (p picture) image(format cl.Format, parent *cl.Mem, rowPitch uint64) *cl.Mem {
	desc := &cl.ImageDesc{Type: cl.MemObjectImage2D, Width: whole[0], Height: whole[1], Parent: parent, RowPitch: rowPitch}
	m, err := p.Context.NewImage(0, &format, desc, cl.Data{}, nil)
	p.Own(m, err)
	return m
}

func (p picture) sampler(addressing uint32) *cl.Sampler {
	s, err := p.Context.NewSampler(false, addressing, cl.FilterNearest)
	p.Own(s, err)
	return s
}

func (p picture) write(m *cl.Mem, pixels ...float32) {
	p.Check(p.Queue.WriteImage(m, origin, whole, 0, 0, cl.Slice(pixels), blocking))
}

func (p picture) expect(m *cl.Mem, want ...float32) {
	p.Helper()
	got := make([]float32, len(want))
	if p.Check(p.Queue.ReadImage(m, origin, whole, 0, 0, cl.Slice(got), blocking)); !slices.Equal(got, want) {
		p.Errorf("got %v, want %v", got, want)
	}
}

// expectCopies checks how often pixels went to and from textures since it was last called.
func (p picture) expectCopies(loads, stores int) {
	p.Helper()
	if log := driverLog(); strings.Count(log, "load\n") != loads || strings.Count(log, "store\n") != stores {
		p.Errorf("want %d loads and %d stores in\n%s", loads, stores, log)
	}
	os.Remove(os.Getenv("STANDIN_LOG"))
}

func TestTexturesAreCopiedOnlyWhenStale(t *testing.T) {
	for device, copies := range map[string]int{tigerLake: 1, pvc: 0} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				p, program := picture{d}, d.Build(shift, "")
				a, b := p.image(floats, nil, 0), p.image(floats, nil, 0)
				p.write(a, 10, 20, 30, 40, 50, 60)
				program.Run("shift", allPixels, a, p.sampler(cl.AddressClampToEdge), b)
				program.Run("shift", allPixels, b, p.sampler(cl.AddressClamp), a)
				p.expectCopies(copies, 0)
				p.expect(a, 32, 32, 1, 62, 62, 1)
				p.expect(a, 32, 32, 1, 62, 62, 1)
				p.expectCopies(0, copies)

				// A change to a part must keep what the kernel wrote to the rest.
				p.Check(d.Queue.WriteImage(b, [3]uint64{1, 1, 0}, [3]uint64{1, 1, 1}, 0, 0, cl.Slice([]float32{7}), blocking))
				program.Run("shift", allPixels, b, p.sampler(cl.AddressClamp), a)
				p.expect(a, 32, 32, 1, 8, 62, 1)
				p.expectCopies(copies, 2*copies)
			})
		}, "ZE_ENABLE_LOADER_INTERCEPT=1") // the loader then wraps handles, as it does with several drivers
	}
}

func TestPlainMemoryServesWhatTexturesCannot(t *testing.T) {
	onStandIn(t, arcG10, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			p, program := picture{d}, d.Build(shift, "")
			a, b, unwritable := p.image(floats, nil, 0), p.image(floats, nil, 0), p.image(cl.Format{Order: cl.Luminance, Type: cl.Float}, nil, 0)
			edge := p.sampler(cl.AddressClampToEdge)
			p.write(a, 10, 20, 30, 40, 50, 60)
			program.Run("shift", allPixels, a, edge, b)
			program.Run("shift", allPixels, b, edge, unwritable)
			p.expectCopies(1, 1)
			program.Run("shift", allPixels, unwritable, edge, a)
			p.expect(p.image(floats, a, 0), 33, 33, 33, 63, 63, 63)
			p.expectCopies(1, 1)
		})
	})
}

func TestBGRAIsWrittenInCode(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			p, got := picture{d}, make([]uint32, 6)
			image := p.image(cl.Format{Order: cl.BGRA, Type: cl.UnsignedInt8}, nil, 0)
			d.Build("kernel void k(write_only image2d_t out) { write_imageui(out, (int2)0, (uint4)(1, 2, 3, 4)); }", "").Run("k", kerneltest.Items(1, 1), image)
			if d.Check(d.Queue.ReadImage(image, origin, whole, 0, 0, cl.Slice(got), blocking)); got[0] != 0x04010203 {
				d.Errorf("got %#x", got[0])
			}
			p.expectCopies(0, 0)
		})
	})
}

func TestTexturesFollowAnImageBetweenDevices(t *testing.T) {
	onStandIn(t, arcG10, func(t *testing.T) {
		devices, _ := cl.Default().Devices(cl.DeviceTypeAll)
		context, err := cl.Default().NewContext(devices, nil, nil)
		var on [2]picture
		for i, device := range devices {
			on[i].Device = &kerneltest.Device{T: t, Device: device, Context: context}
			on[i].Check(err)
			on[i].Queue, err = context.NewQueue(device, nil)
			on[i].Own(on[i].Queue, err)
		}
		defer context.Release()
		gpu, cpu := on[0], on[1]
		a, b, edge := gpu.image(floats, nil, 0), gpu.image(floats, nil, 0), gpu.sampler(cl.AddressClampToEdge)
		cpu.write(a, 10, 20, 30, 40, 50, 60)
		gpu.Build(shift, "").Run("shift", allPixels, a, edge, b)
		cpu.Build(shift, "").Run("shift", allPixels, b, edge, a)
		gpu.Build(shift, "").Run("shift", allPixels, a, edge, b)
		cpu.expect(b, 33, 33, 33, 63, 63, 63)
		gpu.expectCopies(2, 2)
	}, "GOCL_DEVICES=levelzero,cpu")
}

func TestNativeCodeTakesImagesAndSamplers(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		data := oracle.Ocloc(t, []byte(shift), "tgllp", "--format", "zebin")
		kerneltest.Each(t, func(d *kerneltest.Device) {
			// An image with padded rows in a buffer, which only copying can give to such code.
			p, program, padded := picture{d}, d.Load(data), []float32{0, 0, 0, -1, 0, 0, 0, -1}
			buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, 32, cl.Slice(padded), nil)
			d.Own(buffer, err)
			a, b, border := p.image(floats, nil, 0), p.image(floats, buffer, 16), p.sampler(cl.AddressClamp)
			p.write(a, 10, 20, 30, 40, 50, 60)
			program.Run("shift", allPixels, a, border, b)
			d.Check(d.Queue.Read(buffer, 0, cl.Slice(padded), blocking))
			if want := fmt.Sprintf("native %d ", len(data)); !strings.HasPrefix(driverLog(), want) || !slices.Equal(padded, []float32{21, 31, 1, -1, 51, 61, 1, -1}) {
				d.Errorf("got %v from\n%s", padded, driverLog())
			}

			commands, err := d.Queue.NewCommandBuffer(nil)
			d.Own(commands, err)
			kernel := program.Kernel("shift", b, border, a)
			_, err = commands.Launch(kernel, allPixels, nil)
			d.Check(err)
			_, err = commands.CopyImage(a, b, origin, origin, whole, nil)
			d.Check(err)
			d.Check(commands.Finalize())
			d.Check(commands.Enqueue(nil, cl.Sync{}))
			p.expect(b, 32, 2, 1, 62, 2, 1)

			d.Check(kernel.SetArg(0, p.image(cl.Format{Order: cl.SRGBA, Type: cl.UnormInt8}, nil, 0)))
			if err := d.Queue.Launch(kernel, allPixels, cl.Sync{}); cl.CodeOf(err) != cl.ImageFormatNotSupported {
				d.Errorf("an image that the hardware lacks gave %v", err)
			}
		})
	})
}

func TestEveryFormatReadsAsOnTheCPU(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		var results [][][4]uint32
		kerneltest.Each(t, func(d *kerneltest.Device) {
			program := d.Build(`#define READ(f) kernel void f(read_only image1d_t in, global uint4 *out) { *out = as_uint4(read_image##f(in, 0)); }
				READ(f) READ(i) READ(ui)`, "")
			formats, err := d.Context.ImageFormats(0, cl.MemObjectImage1D)
			d.Check(err)
			colours := make([][4]uint32, len(formats))
			for i, format := range formats {
				pixel := []uint32{0x3c84b921, 0xc1053a06, 0x40073508, 0x3f09b00a}
				image, err := d.Context.NewImage(cl.MemCopyHostPtr, &format, &cl.ImageDesc{Type: cl.MemObjectImage1D, Width: 1}, cl.Slice(pixel), nil)
				d.Own(image, err)
				program.Run(reader(format.Type), kerneltest.Items(1, 1), image, colours[i:i+1])
			}
			if results = append(results, colours); len(results) == 1 {
				const sRGBFormats, packedFormats = 2, 7
				picture{d}.expectCopies(len(formats)-sRGBFormats-packedFormats, 0)
			} else if !slices.Equal(results[0], colours) {
				d.Errorf("the formats %x gave\n%x\nand on the CPU\n%x", formats, results[0], colours)
			}
		})
	}, "GOCL_DEVICES=levelzero,cpu", "STANDIN_VENDORS="+os.Getenv("OCL_ICD_VENDORS")) // Intel's runtime lacks many formats
}

// reader names the kernel that reads a type of channel.
func reader(channelType uint32) string {
	switch channelType {
	case cl.SignedInt8, cl.SignedInt16, cl.SignedInt32:
		return "i"
	case cl.UnsignedInt8, cl.UnsignedInt16, cl.UnsignedInt32:
		return "ui"
	}
	return "f"
}
