package hw

import (
	"errors"

	"gocl/target"
)

// Texturer is a Device whose hardware samples images, from memory in a layout of its own.
type Texturer interface {
	// NewTexture returns ErrNoSuchTexture for a size or a format that the hardware lacks.
	NewTexture(*TextureDesc) (Texture, error)
}

// Filterer is a Device whose hardware interpolates 2D images where they lie, in plain memory.
type Filterer interface {
	// NewFilters returns ErrNoSuchTexture for a layout or a format that the hardware lacks.
	NewFilters(*TextureDesc) (Filters, error)
	// FreeFilters releases filters that no unfinished work uses. It ignores zeros.
	FreeFilters(Filters) error
}

// Filters is target.ImageDescriptor.Filters.
type Filters [2]uint64

// ErrNoSuchTexture says that an image must stay plain memory.
var ErrNoSuchTexture = errors.New("the hardware has no such image")

// Texture is a second home for the pixels of an image in plain memory. Only Load
// and Store bring the two together.
type Texture interface {
	// Handle is the value of the image's argument under target.Variant.Textures.
	Handle() uint64
	// Writable reports whether kernels may write the texture.
	Writable() bool
	// Load submits a copy of all pixels from plain memory; Store, one back to it.
	Load(Queue) error
	Store(Queue) error
	// Close releases a texture that no unfinished work uses.
	Close() error
}

// TextureDesc describes an image.
type TextureDesc struct {
	// Shape is not one of the depth shapes, which only kernels tell apart.
	Shape target.ImageShape
	// Extent counts pixels along the shape's coordinates, and is 1 beyond those.
	Extent [3]uint64
	// Plain is in the device's memory. Its pitches are those of the second and the third coordinate.
	Plain Side

	// A pixel is Channels numbers of one Encoding, each of ChannelBytes.
	Channels, ChannelBytes int
	Encoding               Encoding
	// Sources says where red, green, blue and alpha come from: a channel's index, Zero or One.
	Sources [4]int
}

// The sources of a colour's component that no channel holds.
const (
	Zero = 4 + iota
	One
)

// Encoding says what a channel's bits mean.
type Encoding uint8

// The encodings.
const (
	UnsignedInteger Encoding = iota
	SignedInteger
	UnsignedNormalized
	SignedNormalized
	FloatingPoint
	SRGB // UnsignedNormalized, with a gamma curve on all but alpha
)
