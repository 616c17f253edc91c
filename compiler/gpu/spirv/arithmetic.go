package spirv

import (
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// coreOps holds the operations that are one instruction, with the same operands.
var coreOps = [ir.NumOps]spv.Op{
	ir.OpAdd: spv.OpIAdd, ir.OpSub: spv.OpISub, ir.OpMul: spv.OpIMul,
	ir.OpDivS: spv.OpSDiv, ir.OpDivU: spv.OpUDiv, ir.OpRemS: spv.OpSRem, ir.OpRemU: spv.OpUMod,
	ir.OpAnd: spv.OpBitwiseAnd, ir.OpOr: spv.OpBitwiseOr, ir.OpXor: spv.OpBitwiseXor,
	ir.OpShl: spv.OpShiftLeftLogical, ir.OpShrS: spv.OpShiftRightArithmetic, ir.OpShrU: spv.OpShiftRightLogical,
	ir.OpFAdd: spv.OpFAdd, ir.OpFSub: spv.OpFSub, ir.OpFMul: spv.OpFMul, ir.OpFDiv: spv.OpFDiv, ir.OpFNeg: spv.OpFNegate,
	ir.OpEq: spv.OpIEqual, ir.OpNe: spv.OpINotEqual, ir.OpLtS: spv.OpSLessThan, ir.OpLeS: spv.OpSLessThanEqual,
	ir.OpLtU: spv.OpULessThan, ir.OpLeU: spv.OpULessThanEqual, ir.OpFEq: spv.OpFOrdEqual, ir.OpFNe: spv.OpFUnordNotEqual,
	ir.OpFLt: spv.OpFOrdLessThan, ir.OpFLe: spv.OpFOrdLessThanEqual, ir.OpSelect: spv.OpSelect,
	ir.OpTrunc: spv.OpUConvert, ir.OpZExt: spv.OpUConvert, ir.OpSExt: spv.OpSConvert,
	ir.OpFToS: spv.OpConvertFToS, ir.OpFToU: spv.OpConvertFToU, ir.OpSToF: spv.OpConvertSToF, ir.OpUToF: spv.OpConvertUToF,
	ir.OpFConvert: spv.OpFConvert, ir.OpBitcast: spv.OpBitcast, ir.OpPtrToInt: spv.OpConvertPtrToU,
	ir.OpIntToPtr: spv.OpConvertUToPtr, ir.OpBuild: spv.OpCompositeConstruct,
}

var logicalOps = [...]spv.Op{ir.OpAnd: spv.OpLogicalAnd, ir.OpOr: spv.OpLogicalOr, ir.OpXor: spv.OpLogicalNotEqual}

// standardNames holds the operations that are a function of OpenCL.std.
var standardNames = [ir.NumOps]string{
	ir.OpMulHiS: "s_mul_hi", ir.OpMulHiU: "u_mul_hi", ir.OpRotl: "rotate", ir.OpAbs: "s_abs",
	ir.OpMinS: "s_min", ir.OpMinU: "u_min", ir.OpMaxS: "s_max", ir.OpMaxU: "u_max",
	ir.OpClz: "clz", ir.OpCtz: "ctz", ir.OpPopcount: "popcount",
	ir.OpFMA: "fma", ir.OpFAbs: "fabs", ir.OpFSqrt: "sqrt", ir.OpFMin: "fmin", ir.OpFMax: "fmax",
	ir.OpFloor: "floor", ir.OpCeil: "ceil", ir.OpFTrunc: "trunc", ir.OpRint: "rint",
	ir.OpApproxRcp: "native_recip", ir.OpApproxRsqrt: "native_rsqrt", ir.OpApproxExp2: "native_exp2",
	ir.OpApproxLog2: "native_log2", ir.OpApproxSin: "native_sin", ir.OpApproxCos: "native_cos",
}

func (e *emitter) operands(v *ir.Value) []id {
	operands := make([]id, len(v.Args))
	for i, arg := range v.Args {
		if arg.Type.IsPointer() && v.Type.IsPointer() {
			operands[i] = e.operandLike(arg, v)
		} else {
			operands[i] = e.operand(arg)
		}
	}
	return operands
}

func (e *emitter) standard(v *ir.Value, function uint32) id {
	return e.emit(spv.OpExtInst, e.typeOf(v), append([]uint32{e.standardSet, function}, e.operands(v)...)...)
}

func (e *emitter) arithmetic(v *ir.Value) id {
	if (v.Op == ir.OpFDiv || v.Op == ir.OpFSqrt) && v.Type.Kind == ir.KindF32 && !v.Has(ir.Relaxed) {
		e.image.ExactDivision = true
	}
	switch {
	case v.Op == ir.OpExtract:
		return e.emit(spv.OpCompositeExtract, e.typeOf(v), e.operand(v.Args[0]), uint32(v.Index))
	case v.Op.Is(ir.Division):
		return e.emit(coreOps[v.Op], e.typeOf(v), e.operand(v.Args[0]), e.safeDivisor(v.Args[1]))
	case v.Op.Is(ir.Shift):
		return e.emit(coreOps[v.Op], e.typeOf(v), e.operand(v.Args[0]), e.safeCount(v.Args[1]))
	case standardNames[v.Op] != "":
		function, _ := spv.ExtendedNumber(standardNames[v.Op])
		return e.standard(v, function)
	case v.Type.Kind == ir.KindBool && v.Op.Is(ir.Bitwise):
		return e.emit(logicalOps[v.Op], e.typeOf(v), e.operands(v)...)
	}
	return e.emit(coreOps[v.Op], e.typeOf(v), e.operands(v)...)
}

// safeDivisor gives 1 for zero. The optimiser may have moved the division ahead
// of its guard, from which LLVM would conclude that the guard holds.
func (e *emitter) safeDivisor(y *ir.Value) id {
	if e.ranges.Of(y).UMin > 0 {
		return e.operand(y)
	}
	isZero := e.emit(spv.OpIEqual, e.valueType(ir.Bool), e.operand(y), e.constant(y.Type, 0))
	return e.emit(spv.OpSelect, e.typeOf(y), isZero, e.constant(y.Type, 1), e.operand(y))
}

// safeCount does what the hardware does anyway. To LLVM, a larger count poisons all that follows.
func (e *emitter) safeCount(count *ir.Value) id {
	mask := uint64(count.Type.Bits() - 1)
	if count.IsConst() {
		return e.constant(count.Type, count.Bits&mask)
	}
	return e.emit(spv.OpBitwiseAnd, e.typeOf(count), e.operand(count), e.constant(count.Type, mask))
}

// number returns a value, or a pointer's address.
func (e *emitter) number(v *ir.Value) id {
	if v.Type.IsPointer() {
		return e.emit(spv.OpConvertPtrToU, e.valueType(ir.I64), e.operand(v))
	}
	return e.operand(v)
}

func (e *emitter) compare(v *ir.Value) id {
	return e.emit(coreOps[v.Op], e.typeOf(v), e.number(v.Args[0]), e.number(v.Args[1]))
}

func (e *emitter) bitcast(to, from ir.Type, value id) id {
	if to == from {
		return value
	}
	return e.emit(spv.OpBitcast, e.valueType(to), value)
}

func (e *emitter) convert(v *ir.Value) id {
	x := v.Args[0]
	switch {
	case x.Type.Kind == ir.KindBool:
		holds := uint64(1)
		if v.Op == ir.OpSExt {
			holds = v.Type.Mask()
		}
		return e.emit(spv.OpSelect, e.typeOf(v), e.operand(x), e.constant(v.Type, holds), e.constant(v.Type, 0))
	case v.Op == ir.OpSExt && e.ranges.Of(x).Min >= 0: // Intel's compiler narrows products only of these
		return e.emit(spv.OpUConvert, e.typeOf(v), e.operand(x))
	case v.Op != ir.OpSpaceCast:
		return e.emit(coreOps[v.Op], e.typeOf(v), e.operand(x))
	case x.Op == ir.OpConst || x.Op == ir.OpUndef || storageClass(x.Type.Space) == storageClass(v.Type.Space):
		return e.operandLike(x, v)
	case v.Type.Space == ir.Generic:
		return e.emit(spv.OpPtrCastToGeneric, e.typeOf(v), e.operand(x))
	}
	return e.emit(spv.OpGenericCastToPtr, e.typeOf(v), e.operand(x))
}
