package spirv

import (
	"gocl/compiler/builtins"
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// SPIR-V numbers channel orders and types as OpenCL does, but from zero.
const (
	firstChannelOrder = 0x10b0
	firstChannelType  = 0x10d0
)

func imageArgument(v *ir.Value, t *typ) argument {
	if t.op != spv.OpTypeImage {
		refuse("an image is needed in place of a value from %v", t.op)
	}
	return argument{v, builtins.Type{Kind: builtins.Image, Lanes: 1, Shape: t.shape, Access: t.access}}
}

func (b *body) imageOperand(name id) argument {
	return imageArgument(b.leaf(name), b.operand(name).typ)
}

// coordinates pads three lanes to OpenCL C's four.
func (b *body) coordinates(name id) argument {
	v := b.leaf(name)
	if v.Type.Lanes == 3 {
		v = b.join(append(b.split(v), b.Const(v.Type.Elem(), 0)))
	}
	return signed(v)
}

func (b *body) image(o operation) *ir.Value {
	switch o.op {
	case spv.OpImageRead:
		return b.readImage(o, b.imageOperand(o.word(0)), b.coordinates(o.word(1)))
	case spv.OpImageSampleExplicitLod:
		pair := b.operand(o.word(0))
		if pair.typ.op != spv.OpTypeStruct || len(pair.leaves) != 2 {
			refuse("%v needs a sampled image", o.op)
		}
		sampler := argument{pair.leaves[1], builtins.Scalar(builtins.Sampler)}
		args := []argument{imageArgument(pair.leaves[0], pair.typ.members[0]), sampler, b.coordinates(o.word(1))}
		return b.readImage(o, append(args, b.levelOfDetail(o.from(2))...)...)
	case spv.OpImageQueryLevels:
		return b.Resize(ir.OpZExt, o.typ.ir, b.builtin("get_image_num_mip_levels", b.imageOperand(o.word(0))))
	case spv.OpImageQueryFormat:
		return b.channelType(b.imageOperand(o.word(0)))
	case spv.OpImageQueryOrder:
		return b.BinaryInt(ir.OpSub, b.builtin("get_image_channel_order", b.imageOperand(o.word(0))), firstChannelOrder)
	case spv.OpImageQuerySize:
		return b.imageSize(o.typ.ir, b.imageOperand(o.word(0)), nil)
	case spv.OpImageQuerySizeLod:
		return b.imageSize(o.typ.ir, b.imageOperand(o.word(0)), b.leaf(o.word(1)))
	}
	return nil
}

// levelOfDetail returns the arguments that some image operands add for a mipmap. Level zero needs none.
func (b *body) levelOfDetail(operands instruction) []argument {
	switch {
	case len(operands.words) == 0:
	case operands.word(0)&spv.ImageOperandsGrad != 0:
		return []argument{b.coordinates(operands.word(1)), b.coordinates(operands.word(2))}
	case operands.word(0)&spv.ImageOperandsLod != 0:
		if lod := b.leaf(operands.word(1)); !lod.IsConst() || lod.Bits != 0 {
			return []argument{signed(lod)}
		}
	}
	return nil
}

func (b *body) channelType(image argument) *ir.Value {
	return b.BinaryInt(ir.OpSub, b.builtin("get_image_channel_data_type", image), firstChannelType)
}

func (b *body) holdsUnsigned(image argument) *ir.Value {
	return b.BinaryInt(ir.OpLeU, b.BinaryInt(ir.OpSub, b.channelType(image), spv.ImageChannelDataTypeUnsignedInt8), 2)
}

// imageSize takes a level that may be nil.
func (b *body) imageSize(t ir.Type, image argument, level *ir.Value) *ir.Value {
	queries := []string{"width"}
	switch image.typ.Shape {
	case target.Image1DArray:
		queries = append(queries, "array_size")
	case target.Image2D, target.Image2DDepth:
		queries = append(queries, "height")
	case target.Image2DArray, target.Image2DArrayDepth:
		queries = append(queries, "height", "array_size")
	case target.Image3D:
		queries = append(queries, "height", "depth")
	}
	lanes := make([]*ir.Value, len(queries))
	for i, query := range queries {
		lanes[i] = b.Resize(ir.OpZExt, t.Elem(), b.builtin("get_image_"+query, image))
		if level != nil && !level.IsInt(0) && query != "array_size" {
			halved := b.Emit(ir.OpShrU, t.Elem(), lanes[i], b.Resize(ir.OpZExt, t.Elem(), level))
			lanes[i] = b.Select(b.BinaryInt(ir.OpEq, halved, 0), b.Int(t.Elem(), 1), halved)
		}
	}
	return b.join(lanes)
}

// texelSuffix completes read_image and write_image, given the image operands.
// It is empty for integers whose sign only the image's format tells.
func texelSuffix(texel ir.Type, operands instruction) string {
	switch {
	case texel.Kind == ir.KindF16:
		return "h"
	case texel.IsFloat():
		return "f"
	case len(operands.words) == 0:
	case operands.words[0]&spv.ImageOperandsSignExtend != 0:
		return "i"
	case operands.words[0]&spv.ImageOperandsZeroExtend != 0:
		return "ui"
	}
	return ""
}

func (b *body) readImage(o operation, args ...argument) *ir.Value {
	var texel *ir.Value
	if suffix := texelSuffix(o.typ.ir, o.from(2)); suffix != "" {
		texel = b.builtin("read_image"+suffix, args...)
	} else {
		texel = b.Select(b.holdsUnsigned(args[0]), b.builtin("read_imageui", args...), b.builtin("read_imagei", args...))
	}
	if !texel.Type.IsVector() && o.typ.ir.Lanes == 4 { // a depth, which LLVM's translator widens
		zero := b.Const(texel.Type, 0)
		return b.Build(texel, zero, zero, b.Float(texel.Type, 1))
	}
	return texel
}

func (b *body) writeImage(in instruction) {
	image, place, texel := b.imageOperand(in.word(0)), b.coordinates(in.word(1)), b.leaf(in.word(2))
	args := append([]argument{image, place}, b.levelOfDetail(in.from(3))...)
	if suffix := texelSuffix(texel.Type, in.from(3)); suffix != "" {
		b.builtin("write_image"+suffix, append(args, argument{texel, builtinType(texel.Type, suffix != "ui")})...)
		return
	}
	// The choice needs blocks, which a function of its own keeps apart from the module's labels.
	values, types := []*ir.Value{texel}, []ir.Type{texel.Type}
	for _, arg := range args {
		values, types = append(values, arg.value), append(types, arg.value.Type)
	}
	f := ir.NewFunction("write_image", ir.Void, types...)
	b.out.Functions = append(b.out.Functions, f)
	b.Call(f, values...)
	w := newBody(b.reader, f)
	for i := range args {
		args[i].value = f.Params[1+i]
	}
	ifUnsigned, ifSigned := f.NewBlock(), f.NewBlock()
	w.Branch(w.holdsUnsigned(args[0]), ifUnsigned, ifSigned)
	w.Block = ifUnsigned
	w.builtin("write_imageui", append(args, unsigned(f.Params[0]))...)
	w.Return(nil)
	w.Block = ifSigned
	w.builtin("write_imagei", append(args, signed(f.Params[0]))...)
	w.Return(nil)
}
