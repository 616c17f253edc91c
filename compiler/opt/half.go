package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// PromoteHalf computes F16 values in wider types, with the same results. Halves
// are then only moved, selected, reinterpreted, and converted to and from F32.
// An FMA, which F32 would round twice, goes through F64, unless it may come
// apart: then it is allowed two roundings.
func PromoteHalf(f *ir.Function) bool {
	return f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		isArithmetic := v.Op >= ir.OpFAdd && v.Op <= ir.OpFLe || v.Op >= ir.OpFToS && v.Op <= ir.OpFConvert
		if !isArithmetic || !isHalf(v) && !slices.ContainsFunc(v.Args, isHalf) {
			return nil
		}
		switch v.Op {
		case ir.OpFNeg:
			return onBits(b, ir.OpXor, v.Args[0], 0x8000)
		case ir.OpFAbs:
			return onBits(b, ir.OpAnd, v.Args[0], 0x7fff)
		case ir.OpFConvert:
			if v.Type.Kind == ir.KindF32 || v.Args[0].Type.Kind == ir.KindF32 {
				return nil
			}
			return convertFloat(b, v.Type, v.Args[0])
		case ir.OpFMA:
			if !v.Has(ir.Contract) {
				return computeIn(b, ir.F64, v)
			}
		}
		return computeIn(b, ir.F32, v)
	})
}

func isHalf(v *ir.Value) bool { return v.Type.Kind == ir.KindF16 }

func onBits(b *ir.Builder, op ir.Op, x *ir.Value, mask int64) *ir.Value {
	return b.Emit(ir.OpBitcast, x.Type, b.BinaryInt(op, b.Emit(ir.OpBitcast, ir.I16.Like(x.Type), x), mask))
}

func computeIn(b *ir.Builder, wide ir.Type, v *ir.Value) *ir.Value {
	wide = wide.Like(v.Type)
	result := b.CopyValue(v)
	result.Flags &^= ir.Relaxed
	for i, arg := range v.Args {
		if isHalf(arg) {
			result.Args[i] = convertFloat(b, wide, arg)
		}
	}
	b.Block.Append(result)
	if !isHalf(v) {
		return result
	}
	result.Type = wide
	return convertFloat(b, v.Type, result)
}

// convertFloat converts to or from F16 by way of F32.
func convertFloat(b *ir.Builder, t ir.Type, x *ir.Value) *ir.Value {
	single := b.Convert(ir.OpFConvert, ir.F32.Like(t), x)
	if x.Type.Kind == ir.KindF64 {
		single = roundToOdd(b, single, x)
	}
	return b.Convert(ir.OpFConvert, t, single)
}

// roundToOdd turns the F32 nearest to exact into the neighbour with an odd last
// bit, if it is inexact. A second rounding of that gives the result of one.
func roundToOdd(b *ir.Builder, nearest, exact *ir.Value) *ir.Value {
	words, back := ir.I32.Like(exact.Type), b.Emit(ir.OpFConvert, exact.Type, nearest)
	roundedUp := b.Binary(ir.OpFLt, b.Unary(ir.OpFAbs, exact), b.Unary(ir.OpFAbs, back))
	truncated := b.Binary(ir.OpAdd, b.Emit(ir.OpBitcast, words, nearest), b.Emit(ir.OpSExt, words, roundedUp))
	sticky := b.Emit(ir.OpZExt, words, b.Binary(ir.OpFNe, back, exact))
	return b.Emit(ir.OpBitcast, nearest.Type, b.Binary(ir.OpOr, truncated, sticky))
}
