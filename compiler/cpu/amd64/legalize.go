package amd64

import (
	"math/bits"

	"gocl/compiler/ir"
)

// legalizer rewrites, in IR, the operations that have no short instruction
// sequence, so that what they share can still be merged and hoisted.
type legalizer struct {
	*ir.Builder
	*isa
}

func (s *isa) legalize(f *ir.Function) {
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value { return legalizer{b, s}.expand(v) })
}

// make emits an operation, or its expansion.
func (z legalizer) make(op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	v := z.NewValue(op, t, args...)
	v.Pos = z.Pos
	result := z.expand(v)
	if result == v {
		z.Block.Append(v)
	}
	return result
}

func (z legalizer) op(op ir.Op, x *ir.Value, more ...*ir.Value) *ir.Value {
	t := x.Type
	if op.IsComparison() {
		t = ir.Bool.Like(t)
	}
	return z.make(op, t, append([]*ir.Value{x}, more...)...)
}

func (z legalizer) with(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return z.op(op, x, z.Int(x.Type, n))
}

// to converts to a scalar type, or to vectors of it.
func (z legalizer) to(op ir.Op, t ir.Type, x *ir.Value) *ir.Value {
	switch t = t.Like(x.Type); {
	case t == x.Type:
		return x
	case op == ir.OpSExt && x.Op == ir.OpTrunc && x.Args[0].Type == t && fits(x.Args[0], x.Type, op):
		return x.Args[0]
	case x.IsConst() && op == ir.OpSExt:
		return z.Int(t, x.Signed())
	case x.IsConst() && (op == ir.OpZExt || op == ir.OpTrunc):
		return z.Const(t, x.Bits)
	}
	return z.make(op, t, x)
}

func (z legalizer) negate(x *ir.Value) *ir.Value { return z.op(ir.OpSub, z.Int(x.Type, 0), x) }

func (z legalizer) times(x *ir.Value, n int64) *ir.Value {
	switch {
	case n == 1:
		return x
	case n > 0 && n&(n-1) == 0:
		return z.with(ir.OpShl, x, int64(bits.TrailingZeros64(uint64(n))))
	}
	return z.with(ir.OpMul, x, n)
}

// expand returns v if it is legal, and otherwise an equal value.
func (z legalizer) expand(v *ir.Value) *ir.Value {
	switch op := v.Op; {
	case op.IsConversion():
		return z.conversion(v)
	case op == ir.OpAny && v.Args[0].Op == ir.OpXor && v.Args[0].Args[1].IsInt(1):
		// Then the inverted mask may be needed only on a cold path, and sink into it.
		return z.Not(z.Emit(ir.OpAll, ir.Bool, v.Args[0].Args[0]))
	case op == ir.OpAddress && v.Type.IsVector():
		sum := z.to(ir.OpPtrToInt, ir.I64, v.Args[0])
		if len(v.Args) > 1 {
			sum = z.op(ir.OpAdd, sum, z.times(v.Args[1], v.Scale))
		}
		if v.Offset != 0 {
			sum = z.with(ir.OpAdd, sum, v.Offset)
		}
		return z.to(ir.OpIntToPtr, v.Type, sum)
	case op == ir.OpAddress && len(v.Args) > 1 && !isAddressScale(v.Scale):
		v.Args[1], v.Scale = z.times(v.Args[1], v.Scale), 1
	case op.Is(ir.Indexed):
		// AVX-512 has no way to gather words and double words but its own instructions.
		if v.Args[1].Op != ir.OpIota && (v.Scale != int64(int32(v.Scale)) || z.avx512 && hasHardwareLanes(v) && !isAddressScale(v.Scale)) {
			v.Args[1], v.Scale = z.times(z.to(ir.OpSExt, ir.I64, v.Args[1]), v.Scale), 1
		}
	case op.Is(ir.IntegerOp) && v.Type.IsInt(), op == ir.OpLtS, op == ir.OpLeS:
		if v.Args[0].Type.Bits() < 32 {
			return z.narrow(v)
		}
		return z.integer(v)
	}
	return v
}

// narrow computes on 8 and 16 bits through 32.
func (z legalizer) narrow(v *ir.Value) *ir.Value {
	extend, width := ir.OpZExt, int64(v.Args[0].Type.Bits())
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpMinU, ir.OpMaxU, ir.OpShrU:
		return v // the upper bits stay zero
	case ir.OpRotl:
		return z.rotate(v)
	case ir.OpMulHiS, ir.OpDivS, ir.OpRemS, ir.OpShrS, ir.OpMinS, ir.OpMaxS, ir.OpAbs, ir.OpLtS, ir.OpLeS:
		extend = ir.OpSExt
	}
	args := make([]*ir.Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = z.to(extend, ir.I32, arg)
	}
	var result *ir.Value
	switch v.Op {
	case ir.OpLtS, ir.OpLeS:
		return z.op(v.Op, args[0], args[1])
	case ir.OpMulHiS, ir.OpMulHiU:
		result = z.with(ir.OpShrU, z.op(ir.OpMul, args[0], args[1]), width)
	case ir.OpClz:
		result = z.with(ir.OpAdd, z.op(ir.OpClz, args[0]), width-32)
	case ir.OpCtz:
		result = z.op(ir.OpCtz, z.with(ir.OpOr, args[0], 1<<width))
	default:
		result = z.op(v.Op, args[0], args[1:]...)
	}
	return z.to(ir.OpTrunc, v.Type, result)
}

func (z legalizer) integer(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	isVector, is64 := x.Type.IsVector(), x.Type.Bits() == 64
	lacking := !isVector || is64 && !z.avx512 // minimum, maximum and absolute value
	switch op := v.Op; {
	case lacking && op.Is(ir.MinMax):
		less := ir.OpLtS
		if op == ir.OpMinU || op == ir.OpMaxU {
			less = ir.OpLtU
		}
		if op == ir.OpMaxS || op == ir.OpMaxU {
			return z.Select(z.op(less, x, y), y, x)
		}
		return z.Select(z.op(less, x, y), x, y)
	case lacking && op == ir.OpAbs:
		return z.Select(z.with(ir.OpLtS, x, 0), z.negate(x), x)
	case op == ir.OpRotl && (!isVector || !z.avx512) && (!y.IsConst() || isVector && y.Bits%8 != 0):
		return z.rotate(v)
	case op == ir.OpMulHiS || op == ir.OpMulHiU:
		return z.mulHigh(v)
	case !isVector:
	case op == ir.OpShrS && is64 && !z.avx512:
		sign := z.to(ir.OpSExt, ir.I64, z.with(ir.OpLtS, x, 0))
		return z.op(ir.OpXor, z.op(ir.OpShrU, z.op(ir.OpXor, x, sign), y), sign)
	case op.Is(ir.Division):
		return z.divide(op, x, y)
	case op == ir.OpClz && !z.avx512:
		return z.leadingZeros(x)
	case op == ir.OpCtz:
		below := z.op(ir.OpAnd, z.with(ir.OpXor, x, -1), z.with(ir.OpAdd, x, -1))
		if !z.avx512 {
			return z.op(ir.OpPopcount, below)
		}
		return z.op(ir.OpSub, z.Int(x.Type, int64(x.Type.Bits())), z.op(ir.OpClz, below))
	}
	return v
}

func (z legalizer) rotate(v *ir.Value) *ir.Value {
	x, count, top := v.Args[0], v.Args[1], int64(v.Type.Bits()-1)
	left, right := z.Int(v.Type, int64(count.Bits)&top), z.Int(v.Type, -int64(count.Bits)&top)
	if !count.IsConst() {
		left, right = z.with(ir.OpAnd, count, top), z.with(ir.OpAnd, z.negate(count), top)
	}
	return z.op(ir.OpOr, z.op(ir.OpShl, x, left), z.op(ir.OpShrU, x, right))
}

func (z legalizer) mulHigh(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	switch is64 := v.Type.Bits() == 64; {
	case is64 != v.Type.IsVector():
		return v
	case !is64:
		extend := ir.OpZExt
		if v.Op == ir.OpMulHiS {
			extend = ir.OpSExt
		}
		return z.highHalf(z.op(ir.OpMul, z.to(extend, ir.I64, x), z.to(extend, ir.I64, y)))
	}
	low := func(x *ir.Value) *ir.Value { return z.with(ir.OpAnd, x, 1<<32-1) }
	high := func(x *ir.Value) *ir.Value { return z.with(ir.OpShrU, x, 32) }
	mulAdd := func(a, b, c *ir.Value) *ir.Value { return z.op(ir.OpAdd, z.op(ir.OpMul, a, b), c) }
	first := mulAdd(high(x), low(y), high(z.op(ir.OpMul, low(x), low(y))))
	second := mulAdd(low(x), high(y), low(first))
	result := z.op(ir.OpAdd, mulAdd(high(x), high(y), high(first)), high(second))
	if v.Op == ir.OpMulHiS {
		zero := z.Int(v.Type, 0)
		result = z.op(ir.OpSub, result, z.Select(z.with(ir.OpLtS, x, 0), y, zero))
		result = z.op(ir.OpSub, result, z.Select(z.with(ir.OpLtS, y, 0), x, zero))
	}
	return result
}

func (z legalizer) highHalf(x *ir.Value) *ir.Value {
	return z.to(ir.OpTrunc, ir.I32, z.with(ir.OpShrU, x, 32))
}

func (z legalizer) joinHalves(low, high *ir.Value) *ir.Value {
	return z.op(ir.OpOr, z.to(ir.OpZExt, ir.I64, low), z.with(ir.OpShl, z.to(ir.OpZExt, ir.I64, high), 32))
}

// divide works on 32-bit lanes.
func (z legalizer) divide(op ir.Op, x, y *ir.Value) *ir.Value {
	var quotient *ir.Value
	switch signed := op == ir.OpDivS || op == ir.OpRemS; {
	case y.Op == ir.OpSplat && !signed:
		quotient = z.divideByScalar(x, y.Args[0])
	case y.Op == ir.OpSplat:
		// Multiply by a reciprocal that is a little too large: enough to reach
		// an exact quotient, and too little to reach the next integer from below.
		reciprocal := z.op(ir.OpFDiv, z.Float(ir.F64, 1+0x1p-40), z.to(ir.OpSToF, ir.F64, y.Args[0]))
		wide := z.to(ir.OpSToF, ir.F64, x)
		quotient = z.to(ir.OpFToS, ir.I32, z.op(ir.OpFMul, wide, z.Emit(ir.OpSplat, wide.Type, reciprocal)))
	case signed: // a double's quotient truncates to the exact one
		quotient = z.to(ir.OpFToS, ir.I32, z.op(ir.OpFDiv, z.to(ir.OpSToF, ir.F64, x), z.to(ir.OpSToF, ir.F64, y)))
	default:
		quotient = z.to(ir.OpFToU, ir.I32, z.op(ir.OpFDiv, z.to(ir.OpUToF, ir.F64, x), z.to(ir.OpUToF, ir.F64, y)))
	}
	if op == ir.OpRemS || op == ir.OpRemU {
		return z.op(ir.OpSub, x, z.op(ir.OpMul, quotient, y))
	}
	return quotient
}

// divideByScalar is Granlund and Montgomery's unsigned division by a multiplier
// that is found at run time, and usually outside all loops.
func (z legalizer) divideByScalar(x, divisor *ir.Value) *ir.Value {
	splat := func(v *ir.Value) *ir.Value { return z.Emit(ir.OpSplat, x.Type, v) }
	log := z.op(ir.OpSub, z.Int(ir.I32, 32), z.op(ir.OpClz, z.with(ir.OpAdd, divisor, -1)))
	wide := z.to(ir.OpZExt, ir.I64, divisor)
	excess := z.op(ir.OpSub, z.op(ir.OpShl, z.Int(ir.I64, 1), z.to(ir.OpZExt, ir.I64, log)), wide)
	multiplier := z.with(ir.OpAdd, z.to(ir.OpTrunc, ir.I32, z.op(ir.OpDivU, z.with(ir.OpShl, excess, 32), wide)), 1)
	first := z.with(ir.OpMinU, log, 1)
	high := z.op(ir.OpMulHiU, x, splat(multiplier))
	sum := z.op(ir.OpAdd, high, z.op(ir.OpShrU, z.op(ir.OpSub, x, high), splat(first)))
	return z.op(ir.OpShrU, sum, splat(z.op(ir.OpSub, log, first)))
}

// leadingZeros reads the exponent of the lanes as floats.
func (z legalizer) leadingZeros(x *ir.Value) *ir.Value {
	if x.Type.Bits() == 64 {
		high := z.highHalf(x)
		ofLow := z.with(ir.OpAdd, z.leadingZeros(z.to(ir.OpTrunc, ir.I32, x)), 32)
		return z.to(ir.OpZExt, ir.I64, z.Select(z.with(ir.OpEq, high, 0), ofLow, z.leadingZeros(high)))
	}
	// With a zero eight places below the top bit, rounding cannot carry into the exponent.
	x = z.op(ir.OpAnd, x, z.with(ir.OpXor, z.with(ir.OpShrU, x, 8), -1))
	signAndExponent := z.with(ir.OpShrU, z.to(ir.OpBitcast, ir.I32, z.to(ir.OpSToF, ir.F32, x)), 23)
	const exponentOfTopBit = 127 + 31
	return z.with(ir.OpMinS, z.with(ir.OpMaxS, z.op(ir.OpSub, z.Int(x.Type, exponentOfTopBit), signAndExponent), 0), 32)
}
