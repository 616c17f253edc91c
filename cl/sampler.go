package cl

import (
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
}

// addressModes follows the order of the API's constants, from AddressNone on.
var addressModes = [...]target.Sampler{
	target.AddressNone, target.AddressClampToEdge, target.AddressClamp, target.AddressRepeat, target.AddressMirroredRepeat,
}

// NewSampler returns a sampler with an addressing mode such as AddressClamp, and FilterNearest or FilterLinear.
func (c *Context) NewSampler(normalized bool, addressing, filter uint32) (*Sampler, error) {
	if addressing < AddressNone || addressing > AddressMirroredRepeat {
		return nil, Errorf(InvalidValue, "addressing_mode %#x is not an addressing mode", addressing)
	}
	s := &Sampler{context: c, normalized: normalized, addressing: addressing, filter: filter}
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
	kept, err := properties.parse(InvalidValue, func(name, value uint64) error {
		switch {
		case name == SamplerNormalizedCoords && value <= True:
			normalized = value == True
		case name == SamplerAddressingMode && value>>32 == 0:
			addressing = uint32(value)
		case name == SamplerFilterMode && value>>32 == 0:
			filter = uint32(value)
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
		s.properties = kept
	}
	return s, err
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
	case SamplerProperties:
		return slices.Clone(s.properties), nil
	}
	return nil, unknownQuery("a sampler", param)
}
