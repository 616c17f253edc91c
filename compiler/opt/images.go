package opt

import (
	"unsafe"

	"gocl/compiler/ir"
	"gocl/target"
)

// applyFormats puts in the pixel formats and samplers that the variant knows,
// which leaves one decoder and one way of addressing for each read. It must
// follow promotion, so that each descriptor is read straight from its argument.
func (p *pipeline) applyFormats(f *ir.Function) bool {
	formats, samplers := map[int64]target.PixelFormat{}, map[int64]target.Sampler{}
	for _, arg := range p.kernel.Args {
		if n := len(formats); arg.Kind == target.ImageArg && n < len(p.Variant.Formats) {
			formats[int64(arg.Offset)] = p.Variant.Formats[n]
		} else if n := len(samplers); arg.Kind == target.SamplerArg && n < len(p.Variant.Samplers) {
			samplers[int64(arg.Offset)] = p.Variant.Samplers[n]
		}
	}
	return len(formats) > 0 && f.Rewrite(func(_ *ir.Builder, v *ir.Value) *ir.Value {
		var known uint32
		switch v.Op {
		case ir.OpArgument:
			known = uint32(samplers[v.Offset])
		case ir.OpLoad:
			if base, offset := ir.SplitOffset(v.Args[0]); base.Op == ir.OpArgument {
				known = formatField(formats[base.Offset], uintptr(offset))
			}
		}
		if known == 0 || v.Type != ir.I32 {
			return nil
		}
		return f.Const(ir.I32, uint64(known))
	})
}

// formatField returns the word at an offset in the descriptor, or zero if the format does not give it.
func formatField(format target.PixelFormat, offset uintptr) uint32 {
	var d target.ImageDescriptor
	switch offset {
	case unsafe.Offsetof(d.Order):
		return uint32(format.Order)
	case unsafe.Offsetof(d.ChannelType):
		return uint32(format.ChannelType)
	case unsafe.Offsetof(d.PixelSize):
		return uint32(format.PixelSize)
	}
	return 0
}
