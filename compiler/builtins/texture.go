package builtins

import "gocl/compiler/ir"

// This file leaves images to the hardware. What that cannot answer still goes
// to the image's descriptor, for which the back end refuses the variant.

// coordinates returns the lanes of argument i that the image's shape has.
func (c *call) coordinates(i int) []*ir.Value {
	lanes := make([]*ir.Value, c.params[0].Shape.Coordinates())
	for axis := range lanes {
		lanes[axis] = c.Extract(c.args[i], axis)
	}
	return lanes
}

func (c *call) readTexture(colour ir.Type) *ir.Value {
	args := append([]*ir.Value{c.args[0], c.Int(ir.I32, 0)}, c.coordinates(len(c.args)-1)...)
	if len(c.args) == 3 {
		args[1] = c.args[1]
	}
	components := make([]*ir.Value, colour.Lanes)
	for i := range components {
		components[i] = c.Emit(ir.OpTextureRead, colour.Elem(), args...)
		components[i].Index = int32(i)
	}
	return c.Build(components...)
}

func (c *call) writeTexture(colour *ir.Value) *ir.Value {
	args := append([]*ir.Value{c.args[0]}, c.coordinates(1)...)
	for i := range int(colour.Type.Lanes) {
		args = append(args, c.Extract(colour, i))
	}
	return c.Emit(ir.OpTextureWrite, ir.Void, args...)
}

// textureSize returns nil unless the call asks for the size of a texture.
func (c *call) textureSize() *ir.Value {
	if !c.linker.textures {
		return nil
	}
	extent := func(axis int) *ir.Value {
		v := c.Emit(ir.OpTextureSize, ir.I32, c.args[0])
		v.Index = int32(axis)
		return v
	}
	switch dimensions := c.params[0].Shape.Dimensions(); c.name {
	case "get_image_width":
		return extent(0)
	case "get_image_height":
		return extent(1)
	case "get_image_depth":
		return extent(2)
	case "get_image_array_size":
		return c.Emit(ir.OpZExt, c.result, extent(dimensions))
	case "get_image_dim":
		if dimensions == 2 {
			return c.Build(extent(0), extent(1))
		}
		return c.Build(extent(0), extent(1), extent(2), c.Int(ir.I32, 0))
	}
	return nil
}
