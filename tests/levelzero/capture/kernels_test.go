package capture

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gocl/cl"
	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/hw/discover"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
	"gocl/target"
)

var imageTypes = map[target.ImageShape]uint32{
	target.Image1D: cl.MemObjectImage1D, target.Image1DArray: cl.MemObjectImage1DArray, target.Image1DBuffer: cl.MemObjectImage1DBuffer,
	target.Image2D: cl.MemObjectImage2D, target.Image2DArray: cl.MemObjectImage2DArray, target.Image2DDepth: cl.MemObjectImage2D,
	target.Image3D: cl.MemObjectImage3D,
}

func (r rig) image(shape target.ImageShape, format cl.Format) *cl.Mem {
	desc := &cl.ImageDesc{Type: imageTypes[shape], Width: 9, Height: 5, Depth: 3, ArraySize: 2}
	switch shape {
	case target.Image1DBuffer:
		desc.Parent = r.buffer(1024)
	case target.Image2DDepth:
		format = cl.Format{Order: cl.Depth, Type: cl.Float}
	}
	image, err := r.Context.NewImage(0, &format, desc, cl.Data{}, nil)
	r.Own(image, err)
	return image
}

func (r rig) sampler(normalized bool, addressing, filter uint32) *cl.Sampler {
	sampler, err := r.Context.NewSampler(normalized, addressing, filter)
	r.Own(sampler, err)
	return sampler
}

// kernelOf gives a kernel arguments of the right kinds. Their values do not matter, since nothing runs.
func (r rig) kernelOf(p kerneltest.Program, k *target.Kernel) *cl.Kernel {
	kernel := p.Kernel(k.Name)
	for i, arg := range k.Args {
		switch arg.Kind {
		case target.ValueArg:
			r.Check(kernel.SetRawArg(i, cl.Slice(make([]byte, arg.Size)), nil))
		case target.LocalArg:
			r.Check(kernel.SetArg(i, cl.LocalMemory(100)))
		case target.ImageArg:
			r.Check(kernel.SetArg(i, r.image(arg.Shape, cl.Format{Order: cl.RGBA, Type: cl.Float})))
		case target.SamplerArg:
			r.Check(kernel.SetArg(i, r.sampler(false, cl.AddressClamp, cl.FilterNearest)))
		default:
			r.Check(kernel.SetArg(i, r.buffer(4096)))
		}
	}
	return kernel
}

const language = "-cl-std=CL3.0"

// signatures returns nothing for a program that needs doubles on a GPU that lacks them.
func (r rig) signatures(source string) (kernels []*target.Kernel) {
	device := discover.Devices()[0].Info().Target
	parsed, err := options.Parse(language, options.Build)
	r.Check(err)
	p, err := compiler.Build(compiler.Source{Text: []byte(source)}, parsed, device)
	if err != nil && !device.Double && strings.Contains(err.Error(), "double") {
		return nil
	}
	r.Check(err)
	for _, k := range p.Kernels {
		kernels = append(kernels, k.Kernel)
	}
	return kernels
}

// launchLargest launches a kernel in the largest groups that it claims to take.
func (r rig) launchLargest(kernel *cl.Kernel, k *target.Kernel) {
	r.Helper()
	items, err := kernel.GroupInfo(nil, cl.KernelWorkGroupSize)
	r.Check(err)
	local := []uint64{items.(uint64), 1, 1}
	if k.RequiredGroupSize[0] != 0 {
		for i, n := range k.RequiredGroupSize {
			local[i] = uint64(n)
		}
	}
	r.done(func(s cl.Sync) error {
		return r.Queue.Launch(kernel, cl.NDRange{Offset: []uint64{1, 2, 3}, Global: []uint64{2 * local[0], local[1], local[2]}, Local: local}, s)
	})
}

func (r rig) launchEach(p kerneltest.Program, kernels []*target.Kernel) {
	for _, k := range kernels {
		r.launchLargest(r.kernelOf(p, k), k)
	}
}

const arguments = "compiler/gpu/spirv/testdata/arguments.cl"

func testArguments(r rig) {
	source := r.source(arguments)
	p := r.Build(source, language)
	r.launchEach(p, r.signatures(source))

	one := kerneltest.Items(1, 1)
	kernel := p.Kernel("own_and_local", r.buffer(64))
	own, err := kernel.GroupInfo(nil, cl.KernelLocalMemSize)
	r.Check(err)
	r.Check(kernel.SetArg(1, cl.LocalMemory(r.limit(cl.DeviceLocalMemSize)-own.(uint64))))
	r.done(func(s cl.Sync) error { return r.Queue.Launch(kernel, one, s) })
	r.Check(kernel.SetArg(0, nil))
	r.done(func(s cl.Sync) error { return r.Queue.Launch(kernel, one, s) })

	pipe, err := r.Context.NewPipe(0, 4, 16, nil)
	r.Own(pipe, err)
	kernel = r.Build("kernel void k(write_only pipe int p, int x) { write_pipe(p, &x); }", language).Kernel("k", pipe, int32(1))
	r.done(func(s cl.Sync) error { return r.Queue.Launch(kernel, one, s) })
}

func testImages(r rig) {
	source := r.source("compiler/gpu/spirv/testdata/textures.cl")
	r.launchEach(r.Build(source, language), r.signatures(source))

	q, host, buffer, one := r.Queue, r.hostBytes(1024), r.buffer(1024), kerneltest.Items(1, 1)
	origin, region := [3]uint64{1, 1, 0}, [3]uint64{4, 3, 1}
	p := r.Build(`kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
		write_imagef(out, (int2)0, read_imagef(in, s, (float2)0));
	}`, "")
	formats, err := r.Context.ImageFormats(0, cl.MemObjectImage2D)
	r.Check(err)
	plain := cl.Format{Order: cl.RGBA, Type: cl.UnormInt8}
	written, nearest := r.image(target.Image2D, plain), r.sampler(false, cl.AddressClamp, cl.FilterNearest)
	// Every format is read as a texture. Those that cannot be one would each cost a compilation.
	for _, format := range formats {
		if format.Order == cl.Depth || format.Order == cl.SRGBA || format.Order == cl.SBGRA {
			continue
		}
		image := r.image(target.Image2D, format)
		r.Check(q.WriteImage(image, origin, region, 0, 0, host, async))
		r.done(func(s cl.Sync) error { return q.Launch(p.Kernel("k", image, nearest, written), one, s) })
		if format.Order == cl.R || format.Order == cl.RG || format.Order == cl.RGBA {
			r.done(func(s cl.Sync) error { return q.Launch(p.Kernel("k", written, nearest, image), one, s) })
		}
		r.Check(q.ReadImage(image, origin, region, 0, 0, host, blocking))
	}
	other := r.image(target.Image2D, plain)
	for _, addressing := range []uint32{cl.AddressNone, cl.AddressClampToEdge, cl.AddressClamp, cl.AddressRepeat, cl.AddressMirroredRepeat} {
		for _, filter := range []uint32{cl.FilterNearest, cl.FilterLinear} {
			r.done(func(s cl.Sync) error {
				return q.Launch(p.Kernel("k", other, r.sampler(true, addressing, filter), written), one, s)
			})
		}
	}
	r.done(func(s cl.Sync) error { return q.CopyImage(written, other, origin, origin, region, s) })
	r.done(func(s cl.Sync) error { return q.FillImage(other, cl.Slice([]float32{0, 1, 0, 1}), origin, region, s) })
	r.done(func(s cl.Sync) error { return q.CopyImageToBuffer(other, buffer, origin, region, 4, s) })
	r.done(func(s cl.Sync) error { return q.CopyBufferToImage(buffer, written, 4, origin, region, s) })
}

func testKernels(r rig) {
	const folder = "tests/bench/kernels/"
	names := []string{"matmul_tiled.cl", "layer_norm.cl", "histogram.cl"}
	if *long {
		entries, err := os.ReadDir(filepath.Join(os.Getenv("CHECKOUT"), folder))
		r.Check(err)
		names = nil
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	count := 0
	for _, name := range names {
		source := r.source(folder + name)
		if kernels := r.signatures(source); kernels != nil {
			r.launchEach(r.Build(source, language), kernels)
			count += len(kernels)
		}
	}
	r.Logf("%d kernels", count)
}

func testDialect(r rig) {
	source := r.source("compiler/gpu/spirv/testdata/intel.cl")
	ip := discover.Devices()[0].Info().Target.IntelIP
	if ip.HasSIMD8() {
		source = "#define SIZE 8\n#define RUN int\n" + source
	}
	kernels := slices.DeleteFunc(r.signatures(source), func(k *target.Kernel) bool { return k.Name == "matrices" && ip.MatrixColumns() == 0 })
	r.launchEach(r.Build(source, language), kernels)
}

// ocloc compiles with the current release, or with the system's for a GPU that the current one has dropped.
func (r rig) ocloc(source, family string, args ...string) []byte {
	if family == "skl" {
		return oracle.Ocloc(r.T, []byte(source), family, append(args, "--format", "zebin")...)
	}
	tools, _ := filepath.Glob(filepath.Join(*unstable, "usr/bin/ocloc-*"))
	if len(tools) == 0 {
		r.Fatal("the folder lacks the package intel-ocloc")
	}
	args = append(args, "-stateful_address_mode", "bindful") // as the driver is set
	return oracle.OclocAs(r.T, []string{filepath.Join(*unstable, "run"), tools[0]}, []byte(source), family, args...)
}

func testBinaries(r rig) {
	source := r.source(arguments)
	kernels := r.signatures(source)
	// With no SPIR-V to rebuild from, only the native code can load.
	r.launchEach(r.Load(r.ocloc(source, r.family, "-options", language, "-exclude_ir")), kernels)

	// This GPU's member of an archive, and then the SPIR-V of another GPU's code.
	small := r.signatures(increment)
	if r.family != "skl" {
		r.launchEach(r.Load(r.ocloc(increment, "tgllp,acm-g10,bmg-g21", "-exclude_ir")), small)
	}
	r.launchEach(r.Load(r.ocloc(increment, "pvc")), small)

	// Twice the registers leave room for half the group.
	if r.family == "acm-g10" || r.family == "bmg-g21" {
		narrow := "__attribute__((intel_reqd_sub_group_size(16))) " + increment
		r.launchEach(r.Load(r.ocloc(narrow, r.family, "-options", "-cl-intel-256-GRF-per-thread")), small)
	}
}
