package ptx

import "gocl/compiler/ir"

func floatSuffix(t ir.Type) string {
	return [...]string{".f16", ".f32", ".f64"}[t.Kind-ir.KindF16]
}

var mnemonics = [ir.NumOps]string{
	ir.OpFAdd: "add", ir.OpFSub: "sub", ir.OpFMul: "mul",
	ir.OpFloor: "cvt.rmi", ir.OpCeil: "cvt.rpi", ir.OpFTrunc: "cvt.rzi", ir.OpRint: "cvt.rni",
	ir.OpApproxRcp: "rcp", ir.OpApproxRsqrt: "rsqrt", ir.OpApproxExp2: "ex2",
	ir.OpApproxLog2: "lg2", ir.OpApproxSin: "sin", ir.OpApproxCos: "cos",
	ir.OpFEq: "setp.eq", ir.OpFNe: "setp.neu", ir.OpFLt: "setp.lt", ir.OpFLe: "setp.le",
}

func (e *emitter) float(v *ir.Value) string {
	suffix := floatSuffix(v.Type)
	switch v.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		return e.apply(v, mnemonics[v.Op]+".rn"+suffix) // the driver fuses what names no rounding
	case ir.OpFMA:
		return e.apply(v, "fma.rn"+suffix)
	case ir.OpFloor, ir.OpCeil, ir.OpFTrunc, ir.OpRint:
		return e.apply(v, mnemonics[v.Op]+suffix+suffix)
	case ir.OpApproxRcp, ir.OpApproxRsqrt, ir.OpApproxExp2, ir.OpApproxLog2, ir.OpApproxSin, ir.OpApproxCos:
		return e.apply(v, mnemonics[v.Op]+".approx.ftz.f32")
	}
	if v.Type == ir.F16 {
		return e.scarceHalf(v)
	}
	if v.Op == ir.OpFDiv && v.Args[0].IsConst() && v.Args[0].Float() == 1 {
		return e.define(classOf(v.Type), "rcp"+accuracy(v, ".approx")+suffix, e.operand(v.Args[1]))
	}
	return e.apply(v, floatOpcode(v)+suffix)
}

// floatOpcode covers the operations that F16 lacks.
func floatOpcode(v *ir.Value) string {
	switch v.Op {
	case ir.OpFDiv:
		return "div" + accuracy(v, ".full")
	case ir.OpFSqrt:
		return "sqrt" + accuracy(v, ".approx")
	case ir.OpFNeg:
		return "neg"
	case ir.OpFAbs:
		return "abs"
	case ir.OpFMin:
		return "min"
	}
	return "max"
}

// accuracy picks the cheapest form that the flags allow. The relaxed forms keep
// denormals, and are within 2 ulp over the whole range.
func accuracy(v *ir.Value, relaxed string) string {
	switch {
	case v.Type != ir.F32 || !v.Has(ir.Relaxed):
		return ".rn"
	case v.Has(ir.Unsafe):
		return ".approx.ftz"
	}
	return relaxed
}

// scarceHalf computes what has no F16 instruction. F32 is precise enough that
// rounding twice gives the correctly rounded result.
func (e *emitter) scarceHalf(v *ir.Value) string {
	switch v.Op {
	case ir.OpFNeg:
		return e.define(half, "xor.b16", e.register(v.Args[0]), "0x8000")
	case ir.OpFAbs:
		return e.define(half, "and.b16", e.register(v.Args[0]), "0x7fff")
	}
	operands := make([]string, len(v.Args))
	for i, arg := range v.Args {
		operands[i] = e.define(word, "cvt.f32.f16", e.register(arg))
	}
	return e.define(half, "cvt.rn.f16.f32", e.define(word, floatOpcode(v)+".f32", operands...))
}
