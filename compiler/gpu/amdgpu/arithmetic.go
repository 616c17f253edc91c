package amdgpu

import (
	"strconv"

	"gocl/compiler/ir"
)

func (e *emitter) binary(opcode string, v *ir.Value) string {
	return e.define("%s %s, %s", opcode, e.typed(v.Args[0]), e.name(v.Args[1]))
}

// mnemonics names instructions and intrinsics.
var mnemonics = [ir.NumOps]string{
	ir.OpShl: "shl", ir.OpShrS: "ashr", ir.OpShrU: "lshr",
	ir.OpMinS: "smin", ir.OpMinU: "umin", ir.OpMaxS: "smax", ir.OpMaxU: "umax", ir.OpAbs: "abs", ir.OpClz: "ctlz", ir.OpCtz: "cttz",
	ir.OpDivS: "sdiv", ir.OpDivU: "udiv", ir.OpRemS: "srem", ir.OpRemU: "urem",
	ir.OpApproxRcp: "rcp", ir.OpApproxRsqrt: "rsqrt", ir.OpApproxExp2: "exp2",
	ir.OpApproxLog2: "log2", ir.OpApproxSin: "sin", ir.OpApproxCos: "cos",
	ir.OpFMin: "minnum", ir.OpFMax: "maxnum", ir.OpFloor: "floor", ir.OpCeil: "ceil", ir.OpFTrunc: "trunc", ir.OpRint: "rint",
	ir.OpEq: "icmp eq", ir.OpNe: "icmp ne", ir.OpLtS: "icmp slt", ir.OpLeS: "icmp sle", ir.OpLtU: "icmp ult", ir.OpLeU: "icmp ule",
	ir.OpFEq: "fcmp oeq", ir.OpFNe: "fcmp une", ir.OpFLt: "fcmp olt", ir.OpFLe: "fcmp ole",
}

func (e *emitter) integer(v *ir.Value) string {
	t := v.Type
	switch v.Op {
	case ir.OpMulHiS:
		return e.multiplyHigh("sext", v)
	case ir.OpMulHiU:
		return e.multiplyHigh("zext", v)
	case ir.OpDivS, ir.OpDivU, ir.OpRemS, ir.OpRemU:
		return e.divide(v)
	case ir.OpShl, ir.OpShrS, ir.OpShrU:
		return e.freeze(t, e.binary(mnemonics[v.Op], v))
	case ir.OpRotl:
		return e.intrinsic("", "fshl", t, []*ir.Value{v.Args[0], v.Args[0], v.Args[1]})
	case ir.OpMinS, ir.OpMinU, ir.OpMaxS, ir.OpMaxU:
		return e.intrinsic("", mnemonics[v.Op], t, v.Args)
	case ir.OpAbs, ir.OpClz, ir.OpCtz:
		return e.intrinsic("", mnemonics[v.Op], t, v.Args, "i1 false")
	case ir.OpPopcount:
		return e.intrinsic("", "ctpop", t, v.Args)
	}
	return e.binary(v.Op.String(), v) // add, sub, mul, and, or, xor
}

func (e *emitter) multiplyHigh(extend string, v *ir.Value) string {
	bits := v.Type.Bits()
	x, y := e.define("%s %s to i%d", extend, e.typed(v.Args[0]), 2*bits), e.define("%s %s to i%d", extend, e.typed(v.Args[1]), 2*bits)
	high := e.define("lshr i%d %s, %d", 2*bits, e.define("mul i%d %s, %s", 2*bits, x, y), bits)
	return e.define("trunc i%d %s to i%d", 2*bits, high, bits)
}

// divide replaces the divisors for which LLVM's division has no meaning. The
// tests fold away when the divisor is constant.
func (e *emitter) divide(v *ir.Value) string {
	x, y := v.Args[0], v.Args[1]
	undefined := e.define("icmp eq %s, 0", e.typed(y))
	if v.Op == ir.OpDivS || v.Op == ir.OpRemS {
		lowest := strconv.FormatInt(-1<<(v.Type.Bits()-1), 10)
		overflows := e.define("and i1 %s, %s", e.define("icmp eq %s, %s", e.typed(x), lowest), e.define("icmp eq %s, -1", e.typed(y)))
		undefined = e.define("or i1 %s, %s", undefined, overflows)
	}
	opcode := mnemonics[v.Op]
	return e.define("%s %s, %s", opcode, e.typed(x), e.choose(undefined, v.Type, "1", e.name(y)))
}

func (e *emitter) float(v *ir.Value) string {
	t := v.Type
	switch v.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return e.binary(v.Op.String(), v)
	case ir.OpFDiv, ir.OpFSqrt:
		return e.divideOrRoot(v)
	case ir.OpFNeg:
		return e.define("fneg %s", e.typed(v.Args[0]))
	case ir.OpFMA:
		return e.intrinsic("", "fma", t, v.Args)
	case ir.OpFAbs:
		return e.intrinsic("", "fabs", t, v.Args)
	case ir.OpApproxRcp, ir.OpApproxRsqrt:
		return e.define("call float @gocl.%s.f32(%s)", mnemonics[v.Op], e.typed(v.Args[0]))
	case ir.OpApproxExp2, ir.OpApproxLog2, ir.OpApproxSin, ir.OpApproxCos:
		return e.intrinsic("afn ", mnemonics[v.Op], t, v.Args)
	}
	return e.intrinsic("", mnemonics[v.Op], t, v.Args)
}

// divideOrRoot computes F16 in F32, which is precise enough to round correctly.
func (e *emitter) divideOrRoot(v *ir.Value) string {
	t, operands := v.Type, make([]string, len(v.Args))
	for i, arg := range v.Args {
		if operands[i] = e.name(arg); v.Type == ir.F16 {
			// Frozen, or LLVM narrows the division to its own, inexact one.
			t, operands[i] = ir.F32, e.freeze(ir.F32, e.define("fpext %s to float", e.typed(arg)))
		}
	}
	var result string
	switch relaxed := v.Type == ir.F32 && v.Has(ir.Relaxed); {
	case v.Op == ir.OpFSqrt && relaxed:
		result = e.define("call float @gocl.relaxed_sqrt.f32(float %s)", operands[0])
	case v.Op == ir.OpFSqrt:
		result = e.define("call %s @gocl.sqrt.%v(%[1]s %[3]s)", e.typeName(t), t, operands[0])
	case relaxed && v.Has(ir.Unsafe):
		result = e.define("fdiv afn arcp float %s, %s", operands[0], operands[1])
	case relaxed:
		result = e.define("fdiv float %s, %s, !fpmath !{float 2.5}", operands[0], operands[1])
	default:
		result = e.define("fdiv %s %s, %s", e.typeName(t), operands[0], operands[1])
	}
	if t != v.Type {
		return e.define("fptrunc float %s to half", e.freeze(t, result))
	}
	return result
}

func (e *emitter) convert(v *ir.Value) string {
	x := v.Args[0]
	cast := func(opcode string) string { return e.define("%s %s to %s", opcode, e.typed(x), e.typeName(v.Type)) }
	switch {
	case x.Type.IsVector():
		return e.unsupported(v)
	case v.Op == ir.OpFToS:
		return e.freeze(v.Type, cast("fptosi"))
	case v.Op == ir.OpFToU:
		return e.freeze(v.Type, cast("fptoui"))
	case v.Op == ir.OpSToF:
		return cast("sitofp")
	case v.Op == ir.OpUToF:
		return cast("uitofp")
	case v.Op == ir.OpFConvert && v.Type.Bits() < x.Type.Bits():
		return cast("fptrunc")
	case v.Op == ir.OpFConvert:
		return cast("fpext")
	case v.Op == ir.OpPtrToInt:
		return e.toInteger(x.Type, e.name(x))
	case v.Op == ir.OpIntToPtr:
		return e.toPointer(v.Type, e.name(x))
	case v.Op == ir.OpSpaceCast:
		return e.castSpace(x, v.Type)
	}
	return cast(v.Op.String()) // trunc, zext, sext, bitcast
}
