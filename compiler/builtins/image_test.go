package builtins_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
)

// channelOrders spells each order's stored channels, and where (r, g, b, a) come from.
var channelOrders = map[uint32]struct{ stored, colour string }{
	cl.R: {"r", "r001"}, cl.A: {"a", "000a"}, cl.RG: {"rg", "rg01"}, cl.RA: {"ra", "r00a"},
	cl.RGBA: {"rgba", "rgba"}, cl.BGRA: {"bgra", "rgba"}, cl.ARGB: {"argb", "rgba"}, cl.ABGR: {"abgr", "rgba"},
	cl.SRGBA: {"rgba", "rgba"}, cl.SBGRA: {"bgra", "rgba"}, cl.Intensity: {"r", "rrrr"}, cl.Luminance: {"r", "rrr1"},
}

// channelTypes gives each type's storage, the level that means 1, and its functions' suffix.
var channelTypes = map[uint32]struct {
	kind   builtins.Kind
	one    float64
	suffix string
}{
	cl.UnormInt8: {builtins.UChar, 255, "f"}, cl.UnormInt16: {builtins.UShort, 65535, "f"},
	cl.SnormInt8: {builtins.Char, 127, "f"}, cl.SnormInt16: {builtins.Short, 32767, "f"},
	cl.HalfFloat: {builtins.Half, 1, "f"}, cl.Float: {builtins.Float, 1, "f"},
	cl.SignedInt8: {builtins.Char, 1, "i"}, cl.SignedInt16: {builtins.Short, 1, "i"}, cl.SignedInt32: {builtins.Int, 1, "i"},
	cl.UnsignedInt8: {builtins.UChar, 1, "ui"}, cl.UnsignedInt16: {builtins.UShort, 1, "ui"}, cl.UnsignedInt32: {builtins.UInt, 1, "ui"},
}

func storedChannel(format cl.Format, data []byte, pixel, channel int) scalar {
	k := channelTypes[format.Type].kind
	var bits [8]byte
	copy(bits[:], data[(pixel*len(channelOrders[format.Order].stored)+channel)*k.Bits()/8:])
	return fromBits(k, binary.LittleEndian.Uint64(bits[:]))
}

func (s scalar) value() float64 {
	if s.kind.IsFloat() {
		return s.float()
	}
	x, _ := s.int().Float64()
	return x
}

func isSRGB(format cl.Format, channel rune) bool {
	return (format.Order == cl.SRGBA || format.Order == cl.SBGRA) && channel != 'a'
}

func decodePixel(format cl.Format, data []byte, pixel int) (colour [4]float64) {
	order, one := channelOrders[format.Order], channelTypes[format.Type].one
	for i, source := range order.colour {
		channel := strings.IndexRune(order.stored, source)
		if channel < 0 {
			colour[i] = float64(source - '0')
			continue
		}
		c := storedChannel(format, data, pixel, channel).value()
		if one != 1 {
			c = max(c/one, -1)
		}
		if colour[i] = c; isSRGB(format, source) {
			if colour[i] = c / 12.92; c > 0.04045 {
				colour[i] = math.Pow((c+0.055)/1.055, 2.4)
			}
		}
	}
	return colour
}

// encodeChannel returns the level to store, before rounding if it is sRGB.
func encodeChannel(format cl.Format, channel rune, c float64) float64 {
	t := channelTypes[format.Type]
	switch {
	case t.kind.IsFloat():
		return fromFloat(t.kind, c).float()
	case !isSRGB(format, channel):
		if t.suffix == "f" {
			c = float64(float32(c) * float32(t.one))
		}
		return toInteger(fromFloat(builtins.Double, c), t.kind, true, math.RoundToEven).value()
	case c < 0.0031308:
		return 255 * 12.92 * max(c, 0)
	}
	return 255 * (1.055*math.Pow(min(c, 1), 1/2.4) - 0.055)
}

func newImage(d *kerneltest.Device, format cl.Format, desc cl.ImageDesc, data cl.Data) *cl.Mem {
	image, err := d.Context.NewImage(cl.MemReadWrite|cl.MemCopyHostPtr, &format, &desc, data, nil)
	d.Own(image, err)
	return image
}

func within(got, want, tolerance float64) bool {
	return got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

func TestImageFormats(t *testing.T) {
	const width, height, pixels = 37, 7, 37 * 7
	var source string
	for _, f := range [][2]string{{"f", "float"}, {"i", "int"}, {"ui", "uint"}} {
		source += fmt.Sprintf(`kernel void exchange%s(read_write image2d_t image, global double4 *colours) {
			int2 at = (int2)(get_global_id(0), get_global_id(1));
			%s4 old = read_image%[1]s(image, at);
			write_image%[1]s(image, at, convert_%[2]s4(colours[get_global_linear_id()]));
			write_image%[1]s(image, at + (int2)(get_image_width(image), 0), old);
			colours[get_global_linear_id()] = convert_double4(old);
		}`, f[0], f[1])
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(source, latest)
		formats, err := d.Context.ImageFormats(cl.MemReadWrite, cl.MemObjectImage2D)
		d.Check(err)
		for _, format := range slices.DeleteFunc(formats, func(f cl.Format) bool { return f.Order == cl.Depth || channelTypes[f.Type].suffix == "" }) {
			before, after, written := randomBytes(16*pixels), make([]byte, 16*pixels), testColours(format, pixels)
			image := newImage(d, format, cl.ImageDesc{Type: cl.MemObjectImage2D, Width: width, Height: height}, cl.Slice(before))
			read := slices.Clone(written)
			program.Run("exchange"+channelTypes[format.Type].suffix, cl.NDRange{Global: []uint64{width, height}}, image, read)
			d.Check(d.Queue.ReadImage(image, [3]uint64{}, [3]uint64{width, height, 1}, 0, 0, cl.Slice(after), cl.Sync{Block: true}))
			for pixel := range pixels {
				checkRead(d, format, read[pixel], decodePixel(format, before, pixel))
				for channel, name := range channelOrders[format.Order].stored {
					c := written[pixel][strings.IndexRune("rgba", name)]
					got, want := storedChannel(format, after, pixel, channel).value(), encodeChannel(format, name, c)
					if !within(got, want, 0.55*float64(oneIf(isSRGB(format, name)))) {
						d.Fatalf("format %#x: %v was stored as %v, want %v", format, c, got, want)
					}
				}
			}
		}
	})
}

func checkRead(d *kerneltest.Device, format cl.Format, got, want [4]float64) {
	for i, name := range "rgba" {
		tolerance := 0.0
		if isSRGB(format, name) {
			tolerance = 1e-3
		} else if channelTypes[format.Type].one != 1 {
			tolerance = 1.5 * 0x1p-23
		}
		if !within(got[i], want[i], tolerance*math.Abs(want[i])) {
			d.Fatalf("format %#x: read %v, want %v", format, got, want)
		}
	}
}

// testColours reach past the range of a format's channels.
func testColours(format cl.Format, count int) [][4]float64 {
	random, colours := rand.New(rand.NewPCG(1, 2)), make([][4]float64, count)
	for i := range 4 * count {
		c := float64(float32(random.NormFloat64() * random.Float64()))
		switch whole := math.Trunc(math.Ldexp(c, random.IntN(28))); channelTypes[format.Type].suffix {
		case "i":
			c = whole
		case "ui":
			c = math.Abs(whole)
		}
		colours[i/4][i%4] = c
	}
	return colours
}

// sampling is a sampler's state, and the reference for it.
type sampling struct {
	normalized         bool
	addressing, filter uint32
}

// taps returns the pixels along one axis and their weights; a pixel of -1 is the border.
func (s sampling) taps(u float64, size int) (pixels [2]int, weights [2]float64) {
	switch s.addressing {
	case cl.AddressRepeat:
		u -= math.Floor(u)
	case cl.AddressMirroredRepeat:
		u = math.Abs(u - 2*math.RoundToEven(u/2))
	}
	if s.normalized {
		u *= float64(size)
	}
	if weights = [2]float64{1, 0}; s.filter == cl.FilterLinear {
		u -= 0.5
		weights = [2]float64{1 - (u - math.Floor(u)), u - math.Floor(u)}
	}
	for side := range pixels {
		switch i := int(math.Floor(u)) + side; {
		case s.addressing == cl.AddressRepeat:
			pixels[side] = (i + size) % size
		case s.addressing == cl.AddressClamp && (i < 0 || i >= size):
			pixels[side] = -1
		default:
			pixels[side] = max(0, min(i, size-1))
		}
	}
	return pixels, weights
}

// sample reads an image whose pixels hold their own number, from 1.
func (s sampling) sample(at [4]float32, sizes []int, layers int) float64 {
	layer, total := max(0, min(int(math.RoundToEven(float64(at[len(sizes)]))), layers-1)), 0.0
	for corner := range 1 << len(sizes) {
		number, weight := layer, 1.0
		for axis, size := range slices.Backward(sizes) {
			pixels, weights := s.taps(float64(at[axis]), size)
			pixel := pixels[corner>>axis&1]
			number, weight = number*size+pixel, weight*weights[corner>>axis&1]*float64(oneIf(pixel >= 0))
		}
		total += weight * float64(number+1)
	}
	return total
}

func allSamplings() (list []sampling) {
	for _, filter := range []uint32{cl.FilterNearest, cl.FilterLinear} {
		for addressing := uint32(cl.AddressClampToEdge); addressing <= cl.AddressMirroredRepeat; addressing++ {
			if list = append(list, sampling{true, addressing, filter}); addressing < cl.AddressRepeat {
				list = append(list, sampling{false, addressing, filter})
			}
		}
	}
	return list
}

func TestImageSampling(t *testing.T) {
	random, pixels, places := rand.New(rand.NewPCG(3, 4)), make([]float32, 5*3*4), make([][4]float32, 301)
	for i := range pixels {
		pixels[i] = float32(i + 1)
	}
	for i := range 4 * len(places) {
		places[i/4][i%4] = float32(random.IntN(128)-32) / 16
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, shape := range []struct {
			name, lanes string
			kind, order uint32
			sizes       []int
			layers      int
		}{
			{"image1d_t", "x", cl.MemObjectImage1D, cl.R, []int{5}, 1},
			{"image1d_array_t", "xy", cl.MemObjectImage1DArray, cl.R, []int{5}, 4},
			{"image2d_t", "xy", cl.MemObjectImage2D, cl.R, []int{5, 3}, 1},
			{"image2d_t", "xy", cl.MemObjectImage2D, cl.R, []int{8, 3}, 1}, // whose rows suit NVIDIA's filters
			{"image2d_array_t", "xyzw", cl.MemObjectImage2DArray, cl.R, []int{5, 3}, 4},
			{"image2d_array_depth_t", "xyzw", cl.MemObjectImage2DArray, cl.Depth, []int{5, 3}, 4},
			{"image3d_t", "xyzw", cl.MemObjectImage3D, cl.R, []int{5, 3, 4}, 1},
		} {
			program := d.Build(fmt.Sprintf(`
				constant sampler_t fixed = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
				#define READ(sampler) ((float4)read_imagef(image, sampler, places[get_global_id(0)].%s)).x
				kernel void sample(%s image, sampler_t given, global const float4 *places, global float2 *out) {
					out[get_global_id(0)] = (float2)(READ(given), READ(fixed));
				}`, shape.lanes, shape.name), latest)
			desc := cl.ImageDesc{Type: shape.kind, Width: uint64(shape.sizes[0]), Height: 3, Depth: 4, ArraySize: 4}
			image := newImage(d, cl.Format{Order: shape.order, Type: cl.Float}, desc, cl.Slice(pixels))
			for _, s := range allSamplings() {
				sampler, err := d.Context.NewSampler(s.normalized, s.addressing, s.filter)
				d.Own(sampler, err)
				out := make([][2]float32, len(places))
				program.Run("sample", kerneltest.Items(len(places), 0), image, sampler, places, out)
				for i, at := range places {
					for j, used := range []sampling{s, {false, cl.AddressClamp, cl.FilterNearest}} {
						if want := used.sample(at, shape.sizes, shape.layers); !within(float64(out[i][j]), want, 1e-4) {
							d.Fatalf("%s, sampler %+v, at %v: got %v, want %v", shape.name, used, at, out[i][j], want)
						}
					}
				}
			}
		}
	})
}
