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
	_                  uint32
}

// PixelFormat is the part of an ImageDescriptor that code can be specialised on.
type PixelFormat struct{ Order, ChannelType, PixelSize uint16 }

// Sampler is a sampler's value: the CLK_ constants of OpenCL C, or-ed together.
type Sampler uint32

// The parts of a Sampler.
const (
	NormalizedCoords      Sampler = 1
	AddressNone           Sampler = 0
	AddressClampToEdge    Sampler = 2
	AddressClamp          Sampler = 4
	AddressRepeat         Sampler = 6
	AddressMirroredRepeat Sampler = 8
	FilterNearest         Sampler = 0x10
	FilterLinear          Sampler = 0x20
)
