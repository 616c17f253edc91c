package cl

import (
	"cmp"

	"gocl/cl/internal/gl"
)

// glFormats has OpenGL's internal formats whose pixels are those of an OpenCL format, by their numbers.
var glFormats = func() map[uint32]Format {
	all := map[uint32]Format{
		0x1908: {RGBA, UnormInt8}, 4: {RGBA, UnormInt8}, // GL_RGBA, and its name in OpenGL 1.0
		0x8C43: {SRGBA, UnormInt8}, 0x8C42: {SRGBA, UnormInt8}, // GL_SRGB8_ALPHA8, GL_SRGB_ALPHA
		0x81A5: {Depth, UnormInt16}, 0x8CAC: {Depth, Float}, // GL_DEPTH_COMPONENT16 and 32F
		0x88F0: {DepthStencil, UnormInt24}, 0x8CAD: {DepthStencil, Float}, // GL_DEPTH24_STENCIL8, GL_DEPTH32F_STENCIL8
	}
	// The sized formats of GL_R, GL_RG and GL_RGBA.
	for channelType, numbers := range map[uint32][3]uint32{
		UnormInt8: {0x8229, 0x822B, 0x8058}, UnormInt16: {0x822A, 0x822C, 0x805B},
		SnormInt8: {0x8F94, 0x8F95, 0x8F97}, SnormInt16: {0x8F98, 0x8F99, 0x8F9B},
		HalfFloat: {0x822D, 0x822F, 0x881A}, Float: {0x822E, 0x8230, 0x8814},
		SignedInt8: {0x8231, 0x8237, 0x8D8E}, SignedInt16: {0x8233, 0x8239, 0x8D88}, SignedInt32: {0x8235, 0x823B, 0x8D82},
		UnsignedInt8: {0x8232, 0x8238, 0x8D7C}, UnsignedInt16: {0x8234, 0x823A, 0x8D76}, UnsignedInt32: {0x8236, 0x823C, 0x8D70},
	} {
		for i, order := range []uint32{R, RG, RGBA} {
			all[numbers[i]] = Format{order, channelType}
		}
	}
	return all
}()

// glConvertedFormats are common ones that OpenGL widens as it copies.
var glConvertedFormats = map[uint32]Format{
	0x1907: {RGBA, UnormInt8}, 0x8051: {RGBA, UnormInt8}, // GL_RGB, GL_RGB8
	0x1902: {Depth, Float}, 0x81A6: {Depth, Float}, // GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT24
}

func formatOfGL(internal uint32) Format {
	return cmp.Or(glFormats[internal], glConvertedFormats[internal])
}

var glTypes = map[uint32]uint32{
	UnormInt8: gl.UnsignedByte, UnsignedInt8: gl.UnsignedByte, SnormInt8: gl.Byte, SignedInt8: gl.Byte,
	UnormInt16: gl.UnsignedShort, UnsignedInt16: gl.UnsignedShort, SnormInt16: gl.Short, SignedInt16: gl.Short,
	UnsignedInt32: gl.UnsignedInt, SignedInt32: gl.Int, HalfFloat: gl.HalfFloat, Float: gl.Float, UnormInt24: gl.UnsignedInt248,
}

// glLayout describes the format's pixels to OpenGL.
func (f Format) glLayout() (channels, channelType uint32) {
	switch {
	case f == Format{DepthStencil, Float}:
		return gl.DepthStencil, gl.Float32UnsignedInt248Rev
	case f.Order == DepthStencil:
		channels = gl.DepthStencil
	case f.Order == Depth:
		channels = gl.DepthComponent
	case f.Type >= SignedInt8 && f.Type <= UnsignedInt32:
		channels = []uint32{1: gl.RedInteger, 2: gl.RGInteger, 4: gl.RGBAInteger}[len(f.channels())]
	default:
		channels = []uint32{1: gl.Red, 2: gl.RG, 4: gl.RGBA}[len(f.channels())]
	}
	return channels, glTypes[f.Type]
}
