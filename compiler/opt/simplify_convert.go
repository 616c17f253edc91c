package opt

import "gocl/compiler/ir"

func (s *simplifier) conversion(v *ir.Value) *ir.Value {
	x := v.Args[0]
	switch v.Op {
	case ir.OpTrunc:
		return s.truncation(v, x)
	case ir.OpZExt, ir.OpSExt:
		return s.extension(v, x)
	case ir.OpSToF, ir.OpUToF:
		return s.integerToFloat(v, x)
	case ir.OpFConvert:
		return s.floatConversion(v, x)
	case ir.OpBitcast:
		if x.Type == v.Type {
			return x
		}
		if x.Op == ir.OpBitcast {
			return s.emit(ir.OpBitcast, v.Type, x.Args[0])
		}
	case ir.OpPtrToInt, ir.OpIntToPtr, ir.OpSpaceCast:
		return s.pointerConversion(v, x)
	}
	return nil
}

func (s *simplifier) truncation(v, x *ir.Value) *ir.Value {
	if isExtension(x.Op) || x.Op == ir.OpTrunc {
		return s.resize(x.Op, v.Type, x.Args[0])
	}
	if simpler := s.demandThrough(x, v.Type.Mask()); simpler != x {
		return s.emit(ir.OpTrunc, v.Type, simpler)
	}
	if known := s.ranges.Of(x); (known.Zeros|known.Ones)&v.Type.Mask() == v.Type.Mask() {
		return s.Const(v.Type, known.Ones)
	}
	if s.combine && v.Type == ir.I32 && isModular(x) && s.truncationCost(x, 0) <= 1 && (s.usedOnce(x) || !s.multiplies(x, 0)) {
		return s.binary(x.Op, s.emit(ir.OpTrunc, v.Type, x.Args[0]), s.emit(ir.OpTrunc, v.Type, x.Args[1]))
	}
	return nil
}

func (s *simplifier) extension(v, x *ir.Value) *ir.Value {
	switch {
	case x.Op == v.Op || x.Op == ir.OpZExt:
		return s.emit(x.Op, v.Type, x.Args[0])
	case x.Op == ir.OpTrunc && x.Args[0].Type == v.Type && v.Type.Bits() <= 32:
		whole := x.Args[0]
		if v.Op == ir.OpZExt {
			return s.withConst(ir.OpAnd, whole, x.Type.Mask())
		}
		if s.rangeOf(whole).FitsSigned(x.Type) {
			return whole
		}
	case x.Op == ir.OpTrunc && x.Args[0].Type == ir.I32 && v.Op == ir.OpZExt && v.Type == ir.I64:
		return s.emit(v.Op, v.Type, s.withConst(ir.OpAnd, x.Args[0], x.Type.Mask()))
	case s.combine && v.Op == ir.OpZExt && x.Type == ir.I32 && s.ranges.Of(x).Min >= 0:
		// One form for both, so that they are merged; this is the one that gathers take.
		return s.emit(ir.OpSExt, v.Type, x)
	}
	return nil
}

// integerToFloat prefers signed 32-bit operands, which every machine converts directly.
func (s *simplifier) integerToFloat(v, x *ir.Value) *ir.Value {
	if !s.combine || x.Type.Bits() < 32 {
		return nil
	}
	known := s.rangeOf(x)
	switch {
	case v.Op == ir.OpUToF && known.Min >= 0:
		return s.emit(ir.OpSToF, v.Type, x)
	case x.Type != ir.I64:
	case v.Op == ir.OpSToF && known.FitsSigned(ir.I32):
		return s.emit(ir.OpSToF, v.Type, s.emit(ir.OpTrunc, ir.I32, x))
	case known.FitsUnsigned(ir.I32):
		return s.emit(ir.OpUToF, v.Type, s.emit(ir.OpTrunc, ir.I32, x))
	}
	return nil
}

func isCastToGeneric(v *ir.Value) bool { return v.Op == ir.OpSpaceCast && v.Type.Space == ir.Generic }

func (s *simplifier) pointerConversion(v, x *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpUndef:
		return s.Undef(v.Type)
	case x.IsInt(0):
		return s.Const(v.Type, 0)
	case v.Op != ir.OpSpaceCast:
		if (x.Op == ir.OpPtrToInt || x.Op == ir.OpIntToPtr) && x.Args[0].Type == v.Type {
			return x.Args[0]
		}
	case x.Op == ir.OpSpaceCast && x.Args[0].Type == v.Type:
		return x.Args[0]
	}
	return nil
}
