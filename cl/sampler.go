package cl

import (
	"math"
	"slices"

	"gocl/target"
)

// Sampler says how a kernel reads an image.
type Sampler struct {
	Object
	context            *Context
	normalized         bool
	addressing, filter uint32
	properties         []uint64
	value              target.Sampler
	// lod bounds the level of detail.
	lod [2]float32
}

// addressModes follows the order of the API's constants, from AddressNone on.
var addressModes = [...]target.Sampler{
	target.AddressNone, target.AddressClampToEdge, target.AddressClamp, target.AddressRepeat, target.AddressMirroredRepeat,
}

var anyLOD = [2]float32{0, math.MaxFloat32}

// NewSampler returns a sampler with an addressing mode such as AddressClamp, and FilterNearest or FilterLinear.
func (c *Context) NewSampler(normalized bool, addressing, filter uint32) (*Sampler, error) {
	if addressing < AddressNone || addressing > AddressMirroredRepeat {
		return nil, Errorf(InvalidValue, "addressing_mode %#x is not an addressing mode", addressing)
	}
	s := &Sampler{context: c, normalized: normalized, addressing: addressing, filter: filter, lod: anyLOD}
	switch filter {
	case FilterNearest:
		s.value = target.FilterNearest
	case FilterLinear:
		s.value = target.FilterLinear
	default:
		return nil, Errorf(InvalidValue, "filter_mode %#x is not a filter mode", filter)
	}
	s.value |= addressModes[addressing-AddressNone]
	if normalized {
		s.value |= target.NormalizedCoords
	}
	s.init(s)
	c.holdAgain()
	return s, nil
}

// NewSamplerWithProperties is NewSampler with defaults for what the properties leave out.
func (c *Context) NewSamplerWithProperties(properties Properties) (*Sampler, error) {
	normalized, addressing, filter := true, uint32(AddressClamp), uint32(FilterNearest)
	mipFilter, lod := uint64(FilterNearest), anyLOD
	kept, err := properties.parse(InvalidValue, func(name, value uint64) error {
		switch {
		case name == SamplerNormalizedCoords && value <= True:
			normalized = value == True
		case name == SamplerAddressingMode && value>>32 == 0:
			addressing = uint32(value)
		case name == SamplerFilterMode && value>>32 == 0:
			filter = uint32(value)
		case name == SamplerMipFilterModeKHR && (value == FilterNearest || value == FilterLinear):
			mipFilter = value
		case (name == SamplerLODMinKHR || name == SamplerLODMaxKHR) && !math.IsNaN(float64(lodOf(value))):
			lod[name-SamplerLODMinKHR] = lodOf(value)
		default:
			return Errorf(InvalidValue, "a sampler has no property %#x with the value %#x", name, value)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s, err := c.NewSampler(normalized, addressing, filter)
	if err == nil {
		s.properties, s.lod = kept, lod
		s.value = s.value.WithLevels(lod[0], lod[1]) | target.Sampler(flagIf(mipFilter == FilterLinear, uint64(target.MipFilterLinear)))
	}
	return s, err
}

// lodOf reads a float from a list of integers. The specification does not say how it gets
// there: programs give its bits, or convert it, and no useful value could be either.
func lodOf(value uint64) float32 {
	if value < 1<<23 || value > math.MaxUint32 {
		return float32(value)
	}
	return math.Float32frombits(uint32(value))
}

func (*Sampler) invalid() Code { return InvalidSampler }
func (s *Sampler) destroy()    { s.context.drop() }

// Info answers clGetSamplerInfo.
func (s *Sampler) Info(param uint32) (any, error) {
	switch param {
	case SamplerReferenceCount:
		return s.references(), nil
	case SamplerContext:
		return s.context, nil
	case SamplerNormalizedCoords:
		return s.normalized, nil
	case SamplerAddressingMode:
		return s.addressing, nil
	case SamplerFilterMode:
		return s.filter, nil
	case SamplerMipFilterModeKHR:
		return uint32(FilterNearest + flagIf(s.value&target.MipFilterLinear != 0, FilterLinear-FilterNearest)), nil
	case SamplerLODMinKHR, SamplerLODMaxKHR:
		return s.lod[param-SamplerLODMinKHR], nil
	case SamplerProperties:
		return slices.Clone(s.properties), nil
	}
	return nil, unknownQuery("a sampler", param)
}
