package cl

import (
	"math"
	"math/bits"
	"slices"
)

// This file lays mipmaps out: each level is an image with no gaps, and follows the one before.

// levelShift is where AtLevel puts the level, far above any coordinate.
const levelShift = 56

// AtLevel returns an origin in one level of a mipmap, for any method that takes an image's origin.
func AtLevel(origin [3]uint64, level uint64) [3]uint64 {
	origin[2] = min(origin[2], 1<<levelShift-1) | min(level, math.MaxUint8)<<levelShift
	return origin
}

// LevelCoordinate returns which of an origin's coordinates gives the level in C's interface, or zero if the object is no mipmap.
func (m *Mem) LevelCoordinate() int {
	if m.image == nil || m.image.smaller == nil {
		return 0
	}
	return imageShapes[m.image.Type].Coordinates()
}

// layOutMipmap gives an image that has its first level the others.
func (m *Mem) layOutMipmap(host Data) error {
	im := m.image
	dimensions := imageShapes[im.Type].Dimensions()
	if most := bits.Len64(slices.Max(im.extent[:dimensions])); int(im.levels) > most {
		return Errorf(InvalidImageDescriptor, "num_mip_levels is %d, but an image of that size has at most %d", im.levels, most)
	}
	if host.pointer != nil {
		return Errorf(InvalidValue, "a mipmap cannot be made from host_ptr")
	}
	for extent := im.extent; len(im.smaller) < int(im.levels)-1; {
		extent = halved(extent, dimensions)
		b := packed(m.size, [3]uint64{extent[0] * im.pixelSize, extent[1], extent[2]})
		im.smaller = append(im.smaller, &image{Format: im.Format, Type: im.Type, pixelSize: im.pixelSize, extent: extent, box: b})
		m.size += b.bytes()
	}
	return nil
}

// halved returns the extent of the next level. Layers keep their number.
func halved(extent [3]uint64, dimensions int) [3]uint64 {
	for i := range dimensions {
		extent[i] = max(extent[i]/2, 1)
	}
	return extent
}

// level returns the level that an origin lies in, or nil if there is none, and the origin within it.
func (im *image) level(origin [3]uint64) (*image, [3]uint64) {
	n := origin[2] >> levelShift
	if n == 0 {
		return im, origin
	}
	if n > uint64(len(im.smaller)) {
		return nil, origin
	}
	origin[2] -= n << levelShift
	return im.smaller[n-1], origin
}
