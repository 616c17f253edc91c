package builtins

import (
	"slices"

	"gocl/compiler/ir"
)

// maths covers the floating-point functions that are operations of the IR.
func (c *call) maths() *ir.Value {
	switch c.name {
	case "fma":
		return c.operation(ir.OpFMA)
	case "mad":
		v := c.operation(ir.OpFMA)
		v.Flags |= ir.Contract
		return v
	case "fabs":
		return c.operation(ir.OpFAbs)
	case "fmin":
		return c.operation(ir.OpFMin)
	case "fmax":
		return c.operation(ir.OpFMax)
	case "floor":
		return c.operation(ir.OpFloor)
	case "ceil":
		return c.operation(ir.OpCeil)
	case "trunc":
		return c.operation(ir.OpFTrunc)
	case "rint":
		return c.operation(ir.OpRint)
	case "sqrt":
		return c.relaxed(ir.OpFSqrt, c.flags&ir.Relaxed)
	case "__gocl_relaxed_sqrt":
		return c.relaxed(ir.OpFSqrt, ir.Relaxed)
	case "__gocl_relaxed_divide":
		return c.relaxed(ir.OpFDiv, ir.Relaxed)
	case "__gocl_approx_rcp":
		return c.operation(ir.OpApproxRcp)
	case "__gocl_approx_sqrt":
		return c.relaxed(ir.OpFSqrt, ir.Relaxed|ir.Unsafe)
	case "__gocl_approx_rsqrt":
		return c.operation(ir.OpApproxRsqrt)
	case "__gocl_approx_exp2":
		return c.operation(ir.OpApproxExp2)
	case "__gocl_approx_log2":
		return c.operation(ir.OpApproxLog2)
	case "__gocl_approx_sin":
		return c.operation(ir.OpApproxSin)
	case "__gocl_approx_cos":
		return c.operation(ir.OpApproxCos)
	case "pow":
		return c.simplePower()
	case "copysign":
		x, y := c.bits(c.args[0]), c.bits(c.args[1])
		sign := int64(-1) << (x.Type.Bits() - 1)
		bits := c.Binary(ir.OpOr, c.BinaryInt(ir.OpAnd, x, ^sign), c.BinaryInt(ir.OpAnd, y, sign))
		return c.Convert(ir.OpBitcast, c.result, bits)
	}
	return nil
}

// simplePower writes a power by products and a root if its exponent is a small constant, or returns nil.
func (c *call) simplePower() *ir.Value {
	y := c.args[1]
	if !y.IsConst() || c.result != ir.F32 && c.result != ir.F64 ||
		!slices.Contains([]float64{-4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7}, y.Float()) {
		return nil
	}
	return c.invoke("__gocl_simple_power", c.result, c.operand(0), c.operand(1))
}

// operation applies one operation to all the arguments.
func (c *call) operation(op ir.Op) *ir.Value {
	args := make([]*ir.Value, len(c.args))
	for i := range args {
		args[i] = c.wide(i)
	}
	return c.withMathsFlags(c.Emit(op, c.result, args...))
}

// withMathsFlags gives the call's fast-math flags to a floating-point operation.
func (c *call) withMathsFlags(v *ir.Value) *ir.Value {
	if v.Type.IsFloat() {
		v.Flags = c.flags & (ir.Finite | ir.NoSignedZeros | ir.Unsafe)
	}
	return v
}

func (c *call) relaxed(op ir.Op, flag ir.Flags) *ir.Value {
	v := c.operation(op)
	if v.Type.Kind == ir.KindF32 {
		v.Flags |= flag
	}
	return v
}

// integer covers the integer functions that are a few operations, and the
// three that they share with floating point.
func (c *call) integer() *ir.Value {
	if len(c.params) == 0 {
		return nil
	}
	switch kind := c.params[0].Kind; c.name {
	case "min":
		return c.operation(minimum(kind))
	case "max":
		return c.operation(maximum(kind))
	case "clamp":
		raised := c.withMathsFlags(c.Binary(maximum(kind), c.args[0], c.wide(1)))
		return c.withMathsFlags(c.Binary(minimum(kind), raised, c.wide(2)))
	case "abs":
		if !kind.isSigned() {
			return c.args[0]
		}
		return c.operation(ir.OpAbs)
	case "clz":
		return c.operation(ir.OpClz)
	case "ctz":
		return c.operation(ir.OpCtz)
	case "popcount":
		return c.operation(ir.OpPopcount)
	case "rotate":
		return c.operation(ir.OpRotl)
	case "mul24":
		return c.operation(ir.OpMul)
	case "mul_hi":
		return c.operation(bySign(kind, ir.OpMulHiS, ir.OpMulHiU))
	case "mad24":
		return c.multiplyAdd(ir.OpMul)
	case "mad_hi":
		return c.multiplyAdd(bySign(kind, ir.OpMulHiS, ir.OpMulHiU))
	case "upsample":
		high := c.BinaryInt(ir.OpShl, c.Convert(ir.OpZExt, c.result, c.args[0]), int64(kind.bits()))
		return c.Binary(ir.OpOr, high, c.Convert(ir.OpZExt, c.result, c.args[1]))
	}
	return nil
}

func (c *call) multiplyAdd(multiply ir.Op) *ir.Value {
	return c.Binary(ir.OpAdd, c.Binary(multiply, c.args[0], c.args[1]), c.args[2])
}

func minimum(k Kind) ir.Op {
	if k.isFloat() {
		return ir.OpFMin
	}
	return bySign(k, ir.OpMinS, ir.OpMinU)
}

func maximum(k Kind) ir.Op {
	if k.isFloat() {
		return ir.OpFMax
	}
	return bySign(k, ir.OpMaxS, ir.OpMaxU)
}
