package ptx

import (
	"gocl/compiler/gpu"
	"gocl/compiler/ir"
)

func (e *emitter) convert(v *ir.Value) string {
	x, c := v.Args[0], classOf(v.Type)
	switch v.Op {
	case ir.OpTrunc:
		if x.Type == ir.I64 {
			return e.define(word, "cvt.u32.u64", e.register(x))
		}
		return e.register(x)
	case ir.OpZExt, ir.OpSExt:
		return e.extend(x, c, v.Op == ir.OpSExt)
	case ir.OpFToS, ir.OpFToU:
		return e.define(c, "cvt.rzi"+signedness(v.Op == ir.OpFToS).of(v.Type)+floatSuffix(x.Type), e.register(x))
	case ir.OpSToF, ir.OpUToF:
		s := signedness(v.Op == ir.OpSToF)
		return e.define(c, "cvt.rn"+floatSuffix(v.Type)+s.of(x.Type), e.extended(x, s))
	case ir.OpFConvert:
		opcode := "cvt"
		if v.Type.Bits() < x.Type.Bits() {
			opcode = "cvt.rn"
		}
		return e.define(c, opcode+floatSuffix(v.Type)+floatSuffix(x.Type), e.register(x))
	case ir.OpSpaceCast:
		return e.castSpace(x, v.Type.Space)
	}
	if x.Type.IsVector() {
		return e.unsupported(v)
	}
	return e.fromBits(v.Type, e.toBits(x.Type, e.register(x)))
}

func (e *emitter) extend(x *ir.Value, to class, s signedness) string {
	switch {
	case x.Type == ir.Bool && s == signed:
		return e.define(to, "selp"+to.suffix(), "-1", "0", e.register(x))
	case x.Type == ir.Bool:
		return e.define(to, "selp"+to.suffix(), "1", "0", e.register(x))
	case to == long:
		return e.define(long, "cvt"+s.suffix(64)+s.suffix(32), e.extended(x, s))
	}
	return e.extended(x, s)
}

// toBits returns a word or a long that holds a scalar as memory does.
func (e *emitter) toBits(t ir.Type, register string) string {
	switch {
	case t.Kind == ir.KindF16:
		return e.define(word, "cvt.u32.u16", register)
	case gpu.IsShortPointer(t):
		return e.define(long, "cvt.u64.u32", e.define(word, "add.s32", register, number(e.bias)))
	}
	return register
}

// fromBits undoes toBits.
func (e *emitter) fromBits(t ir.Type, bits string) string {
	switch {
	case t.Kind == ir.KindF16:
		return e.define(half, "cvt.u16.u32", bits)
	case gpu.IsShortPointer(t):
		return e.define(word, "sub.s32", e.define(word, "cvt.u32.u64", bits), number(e.bias))
	}
	return bits
}
