package opt

import (
	"math"

	"gocl/compiler/ir"
)

func isFloat(v *ir.Value, x float64) bool { return v.IsConst() && v.Bits == v.Type.FloatBits(x) }

// float applies the identities that IEEE 754 grants, and those that flags allow.
func (s *simplifier) float(v *ir.Value) *ir.Value {
	x := v.Args[0]
	switch v.Op {
	case ir.OpFAdd:
		return s.floatAdd(v, x, v.Args[1])
	case ir.OpFSub:
		return s.floatSub(v, x, v.Args[1])
	case ir.OpFMul:
		return s.floatMul(v, x, v.Args[1])
	case ir.OpFDiv:
		return s.floatDiv(v, x, v.Args[1])
	case ir.OpFMA:
		return s.fusedSum(v, x, v.Args[1], v.Args[2])
	case ir.OpFNeg:
		if x.Op == ir.OpFNeg {
			return x.Args[0]
		}
	case ir.OpFAbs:
		if x.Op == ir.OpFNeg || x.Op == ir.OpFAbs {
			return s.emit(ir.OpFAbs, v.Type, x.Args[0])
		}
	case ir.OpFMin, ir.OpFMax:
		if x == v.Args[1] {
			return x
		}
	}
	return nil
}

func (s *simplifier) floatAdd(v, x, y *ir.Value) *ir.Value {
	switch {
	case isFloat(y, math.Copysign(0, -1)) || isFloat(y, 0) && v.Has(ir.NoSignedZeros):
		return x
	case y.Op == ir.OpFNeg:
		return s.flagged(ir.OpFSub, v.Flags, x, y.Args[0])
	case x.Op == ir.OpFNeg:
		return s.flagged(ir.OpFSub, v.Flags, y, x.Args[0])
	}
	return s.gatherFloatConstants(v, x, y)
}

func (s *simplifier) floatSub(v, x, y *ir.Value) *ir.Value {
	switch {
	case y.IsConst() || y.Op == ir.OpFNeg:
		return s.flagged(ir.OpFAdd, v.Flags, x, s.emit(ir.OpFNeg, v.Type, y))
	case isFloat(x, 0) && v.Has(ir.NoSignedZeros):
		return s.emit(ir.OpFNeg, v.Type, y)
	case x == y && v.Has(ir.Finite):
		return s.Const(v.Type, 0)
	}
	return nil
}

func (s *simplifier) floatMul(v, x, y *ir.Value) *ir.Value {
	switch {
	case isFloat(y, 1):
		return x
	case isFloat(y, -1):
		return s.emit(ir.OpFNeg, v.Type, x)
	case isFloat(y, 0) && v.Has(ir.Finite|ir.NoSignedZeros):
		return y
	case x.Op == ir.OpFNeg && (y.IsConst() || y.Op == ir.OpFNeg):
		return s.flagged(ir.OpFMul, v.Flags, x.Args[0], s.emit(ir.OpFNeg, v.Type, y))
	}
	return s.gatherFloatConstants(v, x, y)
}

// fusedSum splits an FMA whose product or sum is exact. What is left must not fuse again.
func (s *simplifier) fusedSum(v, x, y, z *ir.Value) *ir.Value {
	flags := v.Flags &^ ir.Contract
	isExact := isFloat(y, 1) || isFloat(y, -1) || isFloat(y, 0) && v.Has(ir.Finite|ir.NoSignedZeros)
	switch {
	case isExact:
		return s.flagged(ir.OpFAdd, flags, s.flagged(ir.OpFMul, flags, x, y), z)
	case isFloat(z, math.Copysign(0, -1)) || isFloat(z, 0) && v.Has(ir.NoSignedZeros):
		return s.flagged(ir.OpFMul, flags, x, y)
	case x.Op == ir.OpFNeg && (y.IsConst() || y.Op == ir.OpFNeg):
		v.Args[0], v.Args[1] = x.Args[0], s.emit(ir.OpFNeg, v.Type, y)
		return v
	}
	return nil
}

// isNormal reports whether x, rounded to t, is neither tiny nor infinite.
func isNormal(t ir.Type, x float64) bool {
	smallest := t.FloatBits(math.Inf(1)) & -t.FloatBits(math.Inf(1))
	magnitude := t.FloatBits(math.Abs(x))
	return magnitude >= smallest && magnitude < t.FloatBits(math.Inf(1))
}

func (s *simplifier) gatherFloatConstants(v, x, y *ir.Value) *ir.Value {
	if !y.IsConst() || !hasConst(x, v.Op) || v.Flags&x.Flags&ir.Unsafe == 0 {
		return nil
	}
	if both := s.binary(v.Op, x.Args[1], y); isNormal(v.Type, both.Float()) {
		return s.flagged(v.Op, v.Flags&x.Flags, x.Args[0], both)
	}
	return nil
}

func (s *simplifier) floatDiv(v, x, y *ir.Value) *ir.Value {
	if !y.IsConst() || !isNormal(v.Type, 1/y.Float()) {
		return nil
	}
	if fraction, _ := math.Frexp(y.Float()); v.Has(ir.Unsafe) || math.Abs(fraction) == 0.5 {
		return s.flagged(ir.OpFMul, v.Flags&^ir.Relaxed, x, s.Float(v.Type, 1/y.Float()))
	}
	return nil
}

func (s *simplifier) floatComparison(v, x, y *ir.Value) *ir.Value {
	if x == y && (v.Op == ir.OpFLt || v.Has(ir.Finite)) {
		return s.truth(v.Type, v.Op == ir.OpFEq || v.Op == ir.OpFLe)
	}
	if x, y := s.asSingle(x), s.asSingle(y); x != nil && y != nil {
		return s.flagged(v.Op, v.Flags, x, y)
	}
	return nil
}

// asSingle returns the F32 that plainly equals an F64, or nil.
func (s *simplifier) asSingle(v *ir.Value) *ir.Value {
	switch {
	case v.Type.Kind != ir.KindF64:
	case v.Op == ir.OpFConvert && v.Args[0].Type.Kind == ir.KindF32:
		return v.Args[0]
	case v.IsConst() && float64(float32(v.Float())) == v.Float():
		return s.Float(ir.F32.Like(v.Type), v.Float())
	}
	return nil
}

// floatConversion takes out needless trips through F64, such as a constant
// without its f causes. One operation on F32 values rounds the same either way.
func (s *simplifier) floatConversion(v, x *ir.Value) *ir.Value {
	switch {
	case x.Op == ir.OpFConvert && x.Args[0].Type == v.Type && x.Type.Kind > v.Type.Kind:
		return x.Args[0]
	case v.Type.Kind != ir.KindF32 || !x.Op.Is(ir.FloatOp) || x.Op == ir.OpFMA:
		return nil
	}
	var singles [2]*ir.Value
	for i, arg := range x.Args {
		if singles[i] = s.asSingle(arg); singles[i] == nil {
			return nil
		}
	}
	return s.reduce(withFlags(s.fresh(x.Op, v.Type, singles[:len(x.Args)]...), x.Flags&^(ir.Relaxed|ir.Contract|ir.Finite)))
}
