package ze

import "unsafe"

// The enumerators of images and samplers.
const (
	ImageFlagKernelWrite = 1

	ImageType_1D      = 0
	ImageType_1DARRAY = 1
	ImageType_2D      = 2
	ImageType_2DARRAY = 3
	ImageType_3D      = 4

	ImageFormatLayout_8           = 0
	ImageFormatLayout_16          = 1
	ImageFormatLayout_32          = 2
	ImageFormatLayout_8_8         = 3
	ImageFormatLayout_8_8_8_8     = 4
	ImageFormatLayout_16_16       = 5
	ImageFormatLayout_16_16_16_16 = 6
	ImageFormatLayout_32_32       = 7
	ImageFormatLayout_32_32_32_32 = 8

	ImageFormatTypeUint  = 0
	ImageFormatTypeSint  = 1
	ImageFormatTypeUnorm = 2
	ImageFormatTypeSnorm = 3
	ImageFormatTypeFloat = 4

	ImageFormatSwizzleR  = 0
	ImageFormatSwizzleG  = 1
	ImageFormatSwizzleB  = 2
	ImageFormatSwizzleA  = 3
	ImageFormatSwizzle_0 = 4
	ImageFormatSwizzle_1 = 5

	SamplerAddressModeNone          = 0
	SamplerAddressModeRepeat        = 1
	SamplerAddressModeClamp         = 2
	SamplerAddressModeClampToBorder = 3
	SamplerAddressModeMirror        = 4
	SamplerFilterModeNearest        = 0
	SamplerFilterModeLinear         = 1
)

// The loader's kinds of handle, whose names start with ZEL.
const (
	LoaderHandleImage   = 8
	LoaderHandleSampler = 12
)

// DeviceImageProperties gives the limits of images. They are zero on a device that has none.
type DeviceImageProperties struct {
	Stype                                          uint32
	PNext                                          unsafe.Pointer
	MaxImageDims1D, MaxImageDims2D, MaxImageDims3D uint32
	MaxImageBufferSize                             uint64
	MaxImageArraySlices, MaxSamplers               uint32
	MaxReadImageArgs, MaxWriteImageArgs            uint32
}

// ImageFormat describes a pixel.
type ImageFormat struct{ Layout, Type, X, Y, Z, W uint32 }

// ImageDesc describes a new image.
type ImageDesc struct {
	Stype                                 uint32
	PNext                                 unsafe.Pointer
	Flags, Type                           uint32
	Format                                ImageFormat
	Width                                 uint64
	Height, Depth, Arraylevels, Miplevels uint32
}

// ImageRegion is a box of pixels.
type ImageRegion struct{ OriginX, OriginY, OriginZ, Width, Height, Depth uint32 }

// SamplerDesc describes a new sampler.
type SamplerDesc struct {
	Stype                   uint32
	PNext                   unsafe.Pointer
	AddressMode, FilterMode uint32
	IsNormalized            bool
}
