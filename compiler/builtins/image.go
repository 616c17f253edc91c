package builtins

import (
	"unsafe"

	"gocl/compiler/ir"
	"gocl/target"
)

// image covers the queries, and brings the many forms of reading and writing
// down to the few that lib/image.cl defines.
func (c *call) image() *ir.Value {
	if len(c.params) == 0 || c.params[0].Kind != Image {
		return nil
	}
	switch c.name {
	case "read_imagef", "read_imageh":
		colour := c.withLanes(c.readImage("f", ir.F32.Vector(4)), int(c.result.Lanes))
		return c.Convert(ir.OpFConvert, c.result, colour)
	case "read_imagei":
		return c.readImage("i", c.result)
	case "read_imageui":
		return c.readImage("ui", c.result)
	case "write_imagef", "write_imageh", "write_imagei", "write_imageui":
		colour := Vector(halfToFloat(c.params[2]).Kind, 4)
		value := c.Convert(ir.OpFConvert, colour.IR(), c.withLanes(c.args[2], 4))
		if c.linker.textures {
			return c.writeTexture(value)
		}
		return c.invoke("__gocl_write_image", ir.Void, c.operand(0), c.place(1), operand{colour, value})
	}
	if size := c.textureSize(); size != nil {
		return size
	}
	return c.imageQuery()
}

func (c *call) imageQuery() *ir.Value {
	var d target.ImageDescriptor
	switch c.name {
	case "get_image_width":
		return c.imageField(c.result, unsafe.Offsetof(d.Width))
	case "get_image_height":
		return c.imageField(c.result, unsafe.Offsetof(d.Height))
	case "get_image_depth":
		return c.imageField(c.result, unsafe.Offsetof(d.Depth))
	case "get_image_array_size":
		return c.Emit(ir.OpZExt, c.result, c.imageField(ir.I32, unsafe.Offsetof(d.Layers)))
	case "get_image_channel_order":
		return c.imageField(c.result, unsafe.Offsetof(d.Order))
	case "get_image_channel_data_type":
		return c.imageField(c.result, unsafe.Offsetof(d.ChannelType))
	case "get_image_dim":
		sizes := ir.I32.Vector(c.params[0].Shape.Dimensions())
		return c.withLanes(c.imageField(sizes, unsafe.Offsetof(d.Width)), int(c.result.Lanes))
	case "__gocl_image_extent":
		return c.imageField(c.result, unsafe.Offsetof(d.Width))
	case "__gocl_image_data":
		return c.imageField(c.result, unsafe.Offsetof(d.Data))
	case "__gocl_image_row_pitch":
		return c.imageField(c.result, unsafe.Offsetof(d.RowPitch))
	case "__gocl_image_slice_pitch":
		return c.imageField(c.result, unsafe.Offsetof(d.SlicePitch))
	case "__gocl_image_filters":
		return c.imageField(c.result, unsafe.Offsetof(d.Filters))
	case "__gocl_image_filter":
		return c.filter(c.args[1], c.Extract(c.args[2], 0), c.Extract(c.args[2], 1))
	case "__gocl_image_pixel_size":
		return c.imageField(c.result, unsafe.Offsetof(d.PixelSize))
	}
	return nil
}

func (c *call) filter(handle, x, y *ir.Value) *ir.Value {
	channels := make([]*ir.Value, 4)
	for i := range channels {
		channels[i] = c.Emit(ir.OpFilter, ir.F32, handle, x, y)
		channels[i].Index = int32(i)
	}
	return c.Build(channels...)
}

func (c *call) imageField(t ir.Type, offset uintptr) *ir.Value {
	descriptor := c.Emit(ir.OpImageDescriptor, ir.Pointer(ir.Constant), c.args[0])
	v := c.load(t, c.Offset(descriptor, int64(offset)))
	v.Flags = ir.Invariant
	return v
}

// place returns the coordinates of argument i as (x, y, z, layer), with zero
// for those that the shape lacks.
func (c *call) place(i int) operand {
	shape, given := c.params[0].Shape, c.args[i]
	zero := c.Const(given.Type.Elem(), 0)
	lanes := []*ir.Value{zero, zero, zero, zero}
	for axis := range shape.Dimensions() {
		lanes[axis] = c.Extract(given, axis)
	}
	if shape.IsLayered() {
		lanes[3] = c.Extract(given, shape.Dimensions())
	}
	return operand{Vector(c.params[i].Kind, 4), c.Build(lanes...)}
}

func (c *call) readImage(suffix string, colour ir.Type) *ir.Value {
	if c.linker.textures {
		return c.readTexture(colour)
	}
	image, place := c.operand(0), c.place(len(c.args)-1)
	sampler := operand{Scalar(UInt), c.Int(ir.I32, int64(target.AddressNone|target.FilterNearest))}
	if len(c.args) == 3 {
		sampler.value = c.args[1]
	}
	if place.Kind == Float {
		isNearest := sampler.value.IsConst() && target.Sampler(sampler.value.Bits)&target.FilterLinear == 0
		if colour.IsFloat() && !isNearest {
			return c.invoke("__gocl_filter_image", colour, image, sampler, place)
		}
		place = operand{Vector(Int, 4), c.invoke("__gocl_nearest_pixel", ir.I32.Vector(4), image, sampler, place)}
	}
	return c.invoke("__gocl_read_image"+suffix, colour, image, sampler, place)
}
