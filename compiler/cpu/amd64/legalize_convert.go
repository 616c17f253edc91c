package amd64

import (
	"math"

	"gocl/compiler/ir"
)

// conversion leaves only the conversions that convert.go has instructions for.
// opt.PromoteHalf has seen to halves.
func (z legalizer) conversion(v *ir.Value) *ir.Value {
	x := v.Args[0]
	from, to := x.Type.Elem(), v.Type.Elem()
	switch v.Op {
	case ir.OpZExt, ir.OpSExt:
		switch {
		case from == ir.Bool && v.Op == ir.OpSExt:
			return z.Select(x, z.Int(v.Type, -1), z.Int(v.Type, 0))
		case from == ir.Bool && v.Type.IsVector():
			return z.Select(x, z.Int(v.Type, 1), z.Int(v.Type, 0))
		case v.Op == ir.OpZExt && to == ir.I64 && x.Op == ir.OpTrunc && x.Args[0].Type == v.Type && x.Type.IsVector():
			// That spares the shuffles between lanes of two widths.
			if whole := x.Args[0]; whole.Op == ir.OpShrU && whole.Args[1].IsConst() && whole.Args[1].Bits >= uint64(64-from.Bits()) {
				return whole
			}
			return z.with(ir.OpAnd, x.Args[0], int64(from.Mask()))
		case from != ir.Bool && from != ir.I32 && to != ir.I32:
			return z.Resize(v.Op, v.Type, z.to(v.Op, ir.I32, x))
		}
	case ir.OpTrunc:
		if from == ir.I64 && to != ir.I32 {
			return z.to(ir.OpTrunc, to, z.to(ir.OpTrunc, ir.I32, x))
		}
	case ir.OpSToF, ir.OpUToF:
		return z.intToFloat(v)
	case ir.OpFToS, ir.OpFToU:
		return z.floatToInt(v)
	}
	return v
}

func (z legalizer) intToFloat(v *ir.Value) *ir.Value {
	x, signed := v.Args[0], v.Op == ir.OpSToF
	from, to := x.Type.Elem(), v.Type.Elem()
	switch {
	case from.Bits() < 32 && signed:
		return z.to(ir.OpSToF, to, z.to(ir.OpSExt, ir.I32, x))
	case from.Bits() < 32:
		return z.to(ir.OpSToF, to, z.to(ir.OpZExt, ir.I32, x))
	case from == ir.I64 && x.Op == ir.OpZExt && x.Args[0].Type.IsInt():
		return z.to(ir.OpUToF, to, x.Args[0])
	case z.avx512 || from == ir.I32 && signed:
		return v
	case from == ir.I32 && to == ir.F32:
		high, low := z.to(ir.OpSToF, to, z.with(ir.OpShrU, x, 16)), z.to(ir.OpSToF, to, z.with(ir.OpAnd, x, 0xffff))
		return z.op(ir.OpFMA, high, z.Float(v.Type, 0x1p16), low)
	case from == ir.I32:
		return z.op(ir.OpFAdd, z.to(ir.OpSToF, to, z.with(ir.OpXor, x, 1<<31)), z.Float(v.Type, 0x1p31))
	case to == ir.F64:
		return z.longToDouble(x, signed)
	}
	// Fold the bits that a double cannot hold into one, so that only the last step rounds.
	const lost = 1<<11 - 1
	folded := z.with(ir.OpAnd, z.op(ir.OpOr, x, z.with(ir.OpAdd, z.with(ir.OpAnd, x, lost), lost)), ^lost)
	size := x
	if signed {
		size = z.op(ir.OpAbs, x)
	}
	return z.to(ir.OpFConvert, to, z.to(v.Op, ir.F64, z.Select(z.with(ir.OpLtU, size, 1<<53), x, folded)))
}

// longToDouble puts each word into the low bits of a double, so that only their sum rounds.
func (z legalizer) longToDouble(x *ir.Value, signed bool) *ir.Value {
	highBase := 0x1p84
	if signed {
		highBase += 0x1p63 // which flips the sign bit
	}
	placed := func(word *ir.Value, base float64) *ir.Value {
		return z.to(ir.OpBitcast, ir.F64, z.with(ir.OpXor, word, int64(math.Float64bits(base))))
	}
	high, low := placed(z.with(ir.OpShrU, x, 32), highBase), placed(z.with(ir.OpAnd, x, 1<<32-1), 0x1p52)
	return z.op(ir.OpFAdd, z.op(ir.OpFSub, high, z.Float(high.Type, highBase+0x1p52)), low)
}

func (z legalizer) floatToInt(v *ir.Value) *ir.Value {
	x := v.Args[0]
	to := v.Type.Elem()
	switch {
	case to.Bits() < 32:
		return z.to(ir.OpTrunc, to, z.to(ir.OpFToS, ir.I32, x))
	case z.avx512 || to == ir.I32 && v.Op == ir.OpFToS:
		return v
	case to == ir.I32:
		// Out of range, the signed conversion gives just the top bit.
		small := z.to(ir.OpFToS, to, x)
		large := z.to(ir.OpFToS, to, z.op(ir.OpFSub, x, z.Float(x.Type, 0x1p31)))
		return z.op(ir.OpOr, small, z.op(ir.OpAnd, large, z.with(ir.OpShrS, small, 31)))
	}
	whole := z.op(ir.OpFTrunc, z.to(ir.OpFConvert, ir.F64, x))
	high := z.op(ir.OpFloor, z.op(ir.OpFMul, whole, z.Float(whole.Type, 0x1p-32)))
	low := z.op(ir.OpFMA, high, z.Float(whole.Type, -0x1p32), whole)
	return z.joinHalves(z.to(ir.OpFToU, ir.I32, low), z.to(v.Op, ir.I32, high))
}
