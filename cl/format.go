package cl

import (
	"encoding/binary"
	"math"
	"slices"

	"gocl/compiler/ir"
)

// Format is cl_image_format: a channel order such as RGBA, and a channel type such as UnormInt8.
type Format struct{ Order, Type uint32 }

var (
	plainTypes = []uint32{
		SnormInt8, SnormInt16, UnormInt8, UnormInt16, SignedInt8, SignedInt16, SignedInt32,
		UnsignedInt8, UnsignedInt16, UnsignedInt32, HalfFloat, Float,
	}
	byteTypes = []uint32{SnormInt8, UnormInt8, SignedInt8, UnsignedInt8}
	realTypes = []uint32{SnormInt8, SnormInt16, UnormInt8, UnormInt16, HalfFloat, Float}
	srgbTypes = []uint32{UnormInt8}
	rgbTypes  = []uint32{UnormShort565, UnormShort555, UnormInt101010}
)

// packedBits has the widths of the channels that share one word, from its highest to its lowest.
var packedBits = map[uint32][]int{
	UnormShort565: {5, 6, 5}, UnormShort555: {5, 5, 5}, UnormInt101010: {10, 10, 10}, UnormInt1010102: {10, 10, 10, 2},
}

// channelOrder is a supported order, with all the types that the specification allows it.
type channelOrder struct {
	order uint32
	// channels says which of a colour's four components each channel holds.
	channels []int
	types    []uint32
}

var channelOrders = []channelOrder{
	{R, []int{0}, plainTypes},
	{A, []int{3}, plainTypes},
	{RG, []int{0, 1}, plainTypes},
	{RA, []int{0, 3}, plainTypes},
	{RGB, []int{0, 1, 2}, rgbTypes},
	{RGBx, []int{0, 1, 2}, rgbTypes},
	{RGBA, []int{0, 1, 2, 3}, append(slices.Clone(plainTypes), UnormInt1010102)},
	{BGRA, []int{2, 1, 0, 3}, byteTypes},
	{ARGB, []int{3, 0, 1, 2}, byteTypes},
	{ABGR, []int{3, 2, 1, 0}, byteTypes},
	{Intensity, []int{0}, realTypes},
	{Luminance, []int{0}, realTypes},
	{Depth, []int{0}, []uint32{UnormInt16, Float}},
	{DepthStencil, []int{0}, []uint32{UnormInt24, Float}},
	{SRGBA, []int{0, 1, 2, 3}, srgbTypes},
	{SBGRA, []int{2, 1, 0, 3}, srgbTypes},
}

// channels returns nil for a format that no kind of image supports.
func (f Format) channels() []int {
	for _, o := range channelOrders {
		if o.order == f.Order && slices.Contains(o.types, f.Type) {
			return o.channels
		}
	}
	return nil
}

// valid reports whether the specification knows the format, supported or not.
func (f Format) valid() bool {
	switch f.Order {
	case Rx, RGx:
		return slices.Contains(plainTypes, f.Type)
	case SRGB, SRGBx:
		return f.Type == UnormInt8
	}
	return f.channels() != nil
}

func (f Format) isSRGB() bool { return f.Order == SRGBA || f.Order == SBGRA }

func (f Format) isDepth() bool { return f.Order == Depth || f.Order == DepthStencil }

// isPacked reports whether a pixel is other than equal channels side by side, which alone the drivers' textures take.
func (f Format) isPacked() bool { return packedBits[f.Type] != nil || f.Order == DepthStencil }

// fits leaves out what OpenCL C has no image type for.
func (f Format) fits(imageType uint32) bool {
	return f.channels() != nil && (!f.isDepth() || imageType == MemObjectImage2D || imageType == MemObjectImage2DArray)
}

// supported also leaves out what only OpenGL's objects can have.
func (f Format) supported(imageType uint32) bool { return f.fits(imageType) && f.Order != DepthStencil }

func (f Format) channelSize() int {
	switch f.Type {
	case SnormInt8, UnormInt8, SignedInt8, UnsignedInt8:
		return 1
	case SignedInt32, UnsignedInt32, Float:
		return 4
	}
	return 2
}

func (f Format) pixelSize() uint64 {
	switch {
	case f.Type == UnormShort565 || f.Type == UnormShort555:
		return 2
	case f == Format{DepthStencil, Float}:
		return 8
	case f.isPacked():
		return 4
	}
	return uint64(len(f.channels()) * f.channelSize())
}

// ImageFormats returns the formats that images of a type may have. They are the same for all flags.
func (c *Context) ImageFormats(flags uint64, imageType uint32) ([]Format, error) {
	if err := checkMemFlags(flags &^ MemKernelReadAndWrite); err != nil {
		return nil, err
	}
	if imageType < MemObjectImage2D || imageType > MemObjectImage1DBuffer {
		return nil, Errorf(InvalidValue, "image_type %#x is not a type of image", imageType)
	}
	var formats []Format
	for _, o := range channelOrders {
		for _, channelType := range o.types {
			if f := (Format{o.order, channelType}); f.supported(imageType) {
				formats = append(formats, f)
			}
		}
	}
	return formats, nil
}

// colorSize is the size of a fill colour: four 32-bit components, or one depth.
func (f Format) colorSize() uint64 {
	if f.Order == Depth {
		return 4
	}
	return 16
}

// pixel converts a colour as write_image does.
func (f Format) pixel(color []byte) []byte {
	if widths := packedBits[f.Type]; widths != nil {
		var word uint32
		for i, width := range widths {
			value, one := math.Float32frombits(binary.LittleEndian.Uint32(color[4*i:])), int32(1)<<width-1
			word = word<<width | roundWithin(value*float32(one), 0, one)
		}
		return binary.LittleEndian.AppendUint32(nil, word)[:f.pixelSize()]
	}
	var pixel []byte
	for _, component := range f.channels() {
		bits := binary.LittleEndian.Uint32(color[4*component:])
		bits = f.channel(bits, f.isSRGB() && component < 3)
		pixel = binary.LittleEndian.AppendUint32(pixel, bits)[:len(pixel)+f.channelSize()]
	}
	return pixel
}

func (f Format) channel(bits uint32, gamma bool) uint32 {
	value := math.Float32frombits(bits)
	unsignedMax := uint32(1)<<(8*f.channelSize()) - 1
	signedMax := int32(unsignedMax >> 1)
	switch f.Type {
	case UnormInt8, UnormInt16:
		if gamma {
			value = toSRGB(value)
		}
		return roundWithin(value*float32(unsignedMax), 0, int32(unsignedMax))
	case SnormInt8, SnormInt16:
		return roundWithin(value*float32(signedMax), -signedMax-1, signedMax)
	case SignedInt8, SignedInt16:
		return uint32(max(-signedMax-1, min(int32(bits), signedMax)))
	case UnsignedInt8, UnsignedInt16:
		return min(bits, unsignedMax)
	case HalfFloat:
		return uint32(ir.FloatToHalf(float64(value)))
	}
	return bits
}

func roundWithin(value float32, low, high int32) uint32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return uint32(int32(max(float64(low), min(math.RoundToEven(float64(value)), float64(high)))))
}

func toSRGB(linear float32) float32 {
	if linear < 0.0031308 {
		return 12.92 * linear
	}
	return float32(1.055*math.Pow(float64(linear), 1/2.4) - 0.055)
}
