package target

// ImageShape is an image's type, less its access qualifier.
type ImageShape uint8

// The image shapes.
const (
	NoImage ImageShape = iota
	Image1D
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image2DDepth
	Image2DArrayDepth
	Image3D
)

// Dimensions counts the shape's coordinates, the layer aside.
func (s ImageShape) Dimensions() int {
	switch s {
	case Image1D, Image1DBuffer, Image1DArray:
		return 1
	case Image3D:
		return 3
	}
	return 2
}

// IsLayered reports whether the shape is an array of images.
func (s ImageShape) IsLayered() bool {
	return s == Image1DArray || s == Image2DArray || s == Image2DArrayDepth
}

// Coordinates counts the shape's coordinates, of which the layer is the last.
func (s ImageShape) Coordinates() int {
	if s.IsLayered() {
		return s.Dimensions() + 1
	}
	return s.Dimensions()
}

// ImageDescriptor is what the built-in library knows of an image. It lies in
// device memory and does not change while a kernel runs.
//
// The pixel (x, y) of slice or layer z is at Data + x*PixelSize + y*RowPitch +
// z*SlicePitch. A 1D array's layers are SlicePitch apart.
type ImageDescriptor struct {
	Data                 uint64
	RowPitch, SlicePitch uint64
	// Sizes that the shape lacks are 1.
	Width, Height, Depth, Layers uint32
	// Order and ChannelType hold the API's cl_channel_order and cl_channel_type.
	Order, ChannelType uint32
	PixelSize          uint32
	// Levels counts those of a mipmap, or is 1. The descriptors of the smaller ones follow this.
	Levels uint32
	// Filters are handles by which the hardware interpolates the channels of a 2D image, or zero.
	// The first repeats the pixels at the edges, and the second has zeros beyond them.
	Filters [2]uint64
}

// PixelFormat is the part of an ImageDescriptor that code can be specialised on.
type PixelFormat struct{ Order, ChannelType, PixelSize uint16 }

// Sampler is a sampler's value: the CLK_ constants of OpenCL C, or-ed together.
type Sampler uint32

// The parts of a Sampler. Addressing masks the modes that follow it.
const (
	NormalizedCoords      Sampler = 1
	Addressing            Sampler = 0xe
	AddressNone           Sampler = 0
	AddressClampToEdge    Sampler = 2
	AddressClamp          Sampler = 4
	AddressRepeat         Sampler = 6
	AddressMirroredRepeat Sampler = 8
	FilterNearest         Sampler = 0x10
	FilterLinear          Sampler = 0x20
	// MipFilterLinear blends two levels of a mipmap.
	MipFilterLinear Sampler = 0x40
)

// WithLevels adds bounds on the level of detail. Each takes 12 bits, in steps of 1/256:
// the least from bit 8, and from bit 20 what the most lacks of the highest number.
func (s Sampler) WithLevels(least, most float32) Sampler {
	const highest = 1<<12 - 1
	steps := func(lod float32) Sampler { return Sampler(max(0, min(lod*256+0.5, highest))) }
	return s | steps(least)<<8 | (highest-steps(most))<<20
}
