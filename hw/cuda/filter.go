package cuda

import (
	"errors"
	"unsafe"

	"gocl/hw"
	"gocl/hw/stream"
)

// pitchedResource is a CUDA_RESOURCE_DESC for rows of pixels in plain memory.
type pitchedResource struct {
	kind                 uint32
	address              uint64
	format, channels     uint32
	width, height, pitch uint64
	_                    [96]byte
}

// textureDesc is a CUDA_TEXTURE_DESC.
type textureDesc struct {
	addressing [3]uint32
	filtering  uint32
	_          [88]byte
}

// Values of CUresourcetype, CUaddress_mode and CUfilter_mode.
const (
	resourcePitched = 3
	addressClamp    = 1
	addressBorder   = 3
	filterLinear    = 1
)

// arrayFormat returns a CUarray_format whose channels are read as floats, or zero.
func arrayFormat(d *hw.TextureDesc) uint32 {
	switch d.Encoding {
	case hw.UnsignedNormalized:
		return uint32(d.ChannelBytes)
	case hw.SignedNormalized:
		return 7 + uint32(d.ChannelBytes)
	case hw.FloatingPoint:
		return 8 * uint32(d.ChannelBytes)
	}
	return 0
}

// NewFilters implements stream.FilterVendor, with texture objects.
func (g *gpu) NewFilters(c *stream.Context, d *hw.TextureDesc) (filters hw.Filters, err error) {
	resource := pitchedResource{
		kind: resourcePitched, address: uint64(d.Plain.Address), format: arrayFormat(d), channels: uint32(d.Channels),
		width: d.Extent[0], height: d.Extent[1], pitch: d.Plain.RowPitch,
	}
	if resource.format == 0 || resource.address%g.textureAlignment != 0 || resource.pitch%g.pitchAlignment != 0 {
		return filters, hw.ErrNoSuchTexture
	}
	for i, mode := range [len(filters)]uint32{addressClamp, addressBorder} {
		texture := textureDesc{addressing: [3]uint32{mode, mode, mode}, filtering: filterLinear}
		handle, err := c.Create(&g.createTexture, uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&texture)), 0)
		if err != nil {
			return hw.Filters{}, errors.Join(err, g.FreeFilters(c, filters))
		}
		filters[i] = uint64(handle)
	}
	return filters, nil
}

// FreeFilters implements stream.FilterVendor.
func (g *gpu) FreeFilters(c *stream.Context, filters hw.Filters) (err error) {
	for _, handle := range filters {
		if handle != 0 {
			err = errors.Join(err, c.Call(&g.destroyTexture, uintptr(handle)))
		}
	}
	return err
}
