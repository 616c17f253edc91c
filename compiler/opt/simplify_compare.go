package opt

import "gocl/compiler/ir"

func (s *simplifier) comparison(v *ir.Value) *ir.Value {
	x, y := v.Args[0], v.Args[1]
	if !v.Op.Is(ir.IntegerComparison) {
		return s.floatComparison(v, x, y)
	}
	holds, possible := outcomesOf(v.Op), s.mayCompare(v, x, y)
	switch {
	case possible&holds == 0 || possible&^holds == 0:
		return s.truth(v.Type, possible&holds != 0)
	case x.Type.IsPointer():
		return s.pointerComparison(v, x, y)
	case v.Op == ir.OpEq || v.Op == ir.OpNe:
		if result := s.equality(v, x, y); result != nil {
			return result
		}
	case x.IsConst() || y.IsConst():
		if result := s.orderWithConst(v, x, y); result != nil {
			return result
		}
	}
	if s.combine {
		return s.narrowComparison(v, x, y)
	}
	return nil
}

// mayCompare returns the ways in which the operands of a comparison may compare.
func (s *simplifier) mayCompare(v, x, y *ir.Value) outcomes {
	if x.Type.IsPointer() {
		return mayComparePointers(x, y)
	}
	xBase, xConst, xFlags := addend(x)
	yBase, yConst, yFlags := addend(y)
	isSigned := isSignedComparison(v.Op)
	switch {
	case xBase != yBase:
		return s.ranges.mayCompare(x, y, isSigned, s.block)
	case xConst == yConst:
		return same
	case isSigned && xFlags&yFlags&ir.NoSignedWrap != 0:
		return order(signed(x.Type, xConst), signed(x.Type, yConst))
	case !isSigned && xFlags&yFlags&ir.NoUnsignedWrap != 0:
		return order(xConst, yConst)
	}
	return less | greater
}

func order[T int64 | uint64](x, y T) outcomes { return intervalOutcomes(x, x, y, y) }

func mayComparePointers(x, y *ir.Value) outcomes {
	xBase, xOffset := ir.SplitOffset(x)
	yBase, yOffset := ir.SplitOffset(y)
	switch {
	case xBase == yBase && !xBase.IsConst():
		return order(xOffset, yOffset)
	case x.IsConst() && y.IsConst() && x.Bits == y.Bits:
		return same
	case y.IsInt(0) && (xBase.Op == ir.OpVariable || xBase.Op == ir.OpLocalArgument):
		return less | greater
	}
	return anyOutcome
}

func (s *simplifier) pointerComparison(v, x, y *ir.Value) *ir.Value {
	if !isCastToGeneric(x) {
		return nil
	}
	if t := x.Args[0].Type; isCastToGeneric(y) && y.Args[0].Type == t || y.IsInt(0) {
		return s.binary(v.Op, x.Args[0], s.emit(ir.OpSpaceCast, t, y))
	}
	return nil
}

func (s *simplifier) equality(v, x, y *ir.Value) *ir.Value {
	switch {
	case x.Op == y.Op && isExtension(x.Op) && isBool(x.Args[0]) && isBool(y.Args[0]):
		return s.binary(ir.OpXor, s.binary(ir.OpXor, x.Args[0], y.Args[0]), s.truth(v.Type, v.Op == ir.OpEq))
	case !y.IsConst() || !s.usedOnce(x):
		return nil
	case y.IsInt(0) && (x.Op == ir.OpSub || x.Op == ir.OpXor):
		return s.binary(v.Op, x.Args[0], x.Args[1])
	case hasConst(x, ir.OpAdd):
		return s.withConst(v.Op, x.Args[0], y.Bits-x.Args[1].Bits)
	case y.IsInt(0) && hasConst(x, ir.OpRemS):
		if _, isPower := log2(x.Args[1]); isPower {
			return s.binary(v.Op, s.binary(ir.OpRemU, x.Args[0], x.Args[1]), y)
		}
	}
	return nil
}

// orderWithConst makes a comparison with a constant strict. The constant is not
// at the end of its range, or the answer would be known.
func (s *simplifier) orderWithConst(v, x, y *ir.Value) *ir.Value {
	isStrict := outcomesOf(v.Op) == less
	switch {
	case !isStrict && y.IsConst():
		return s.withConst(inverses[v.Op], x, y.Bits+1)
	case !isStrict:
		return s.binary(inverses[v.Op], s.Const(x.Type, x.Bits-1), y)
	case v.Op == ir.OpLtU && y.IsInt(1):
		return s.withConst(ir.OpEq, x, 0)
	case v.Op == ir.OpLtU && x.IsInt(0):
		return s.withConst(ir.OpNe, y, 0)
	}
	return nil
}

// inverses has the comparison that holds when another does not, with the operands
// swapped. An order of floats has none, because of NaN.
var inverses = [ir.NumOps]ir.Op{
	ir.OpEq: ir.OpNe, ir.OpLtS: ir.OpLeS, ir.OpLtU: ir.OpLeU, ir.OpFEq: ir.OpFNe,
	ir.OpNe: ir.OpEq, ir.OpLeS: ir.OpLtS, ir.OpLeU: ir.OpLtU, ir.OpFNe: ir.OpFEq,
}

func (s *simplifier) invert(comparison *ir.Value) *ir.Value {
	if op := inverses[comparison.Op]; op != ir.OpInvalid {
		return s.flagged(op, comparison.Flags, comparison.Args[1], comparison.Args[0])
	}
	return nil
}

func (s *simplifier) selection(v *ir.Value) *ir.Value {
	condition, x, y := v.Args[0], v.Args[1], v.Args[2]
	switch known := s.rangeOf(condition); {
	case known.IsConst():
		return v.Args[2-known.UMin]
	case x == y || y.Op == ir.OpUndef || condition.Op == ir.OpUndef:
		return x
	case x.Op == ir.OpUndef:
		return y
	case isNot(condition):
		return s.choose(condition.Args[0], y, x)
	case x.Op == ir.OpSelect && x.Args[0] == condition:
		return s.choose(condition, x.Args[1], y)
	case y.Op == ir.OpSelect && y.Args[0] == condition:
		return s.choose(condition, x, y.Args[2])
	case x.Op == ir.OpSelect && x.Args[2] == y && x.Args[0].Type == condition.Type && s.usedOnce(x):
		return s.choose(s.binary(ir.OpAnd, condition, x.Args[0]), x.Args[1], y)
	case x.Op == y.Op && (x.Op == ir.OpBitcast || x.Op == ir.OpSpaceCast) &&
		x.Args[0].Type == y.Args[0].Type && x.Args[0].Type.Lanes == v.Type.Lanes:
		return s.emit(x.Op, v.Type, s.choose(condition, x.Args[0], y.Args[0]))
	case condition.Type.Lanes != v.Type.Lanes:
		return nil
	case isBool(v):
		return s.selectBool(condition, x, y)
	case v.Type.IsInt() && y.IsInt(0) && x.IsInt(1):
		return s.emit(ir.OpZExt, v.Type, condition)
	case v.Type.IsInt() && y.IsInt(0) && x.IsInt(-1):
		return s.emit(ir.OpSExt, v.Type, condition)
	case s.combine && condition.Op.IsComparison():
		return s.selectionIdiom(condition, x, y)
	}
	return nil
}

func (s *simplifier) selectBool(condition, x, y *ir.Value) *ir.Value {
	switch {
	case x.IsInt(1) || x == condition:
		return s.binary(ir.OpOr, condition, y)
	case y.IsInt(0) || y == condition:
		return s.binary(ir.OpAnd, condition, x)
	case x.IsInt(0):
		return s.binary(ir.OpAnd, s.not(condition), y)
	case y.IsInt(1):
		return s.binary(ir.OpOr, s.not(condition), x)
	}
	return nil
}

// selectionIdiom recognises minima, maxima and absolute values.
func (s *simplifier) selectionIdiom(condition, x, y *ir.Value) *ir.Value {
	a, b, op := condition.Args[0], condition.Args[1], condition.Op
	lower, upper := ir.OpMinU, ir.OpMaxU
	switch {
	case a.Type != x.Type || x.Type.IsPointer() || outcomesOf(op)&greater != 0 || op == ir.OpEq:
		return nil
	case isSignedComparison(op):
		lower, upper = ir.OpMinS, ir.OpMaxS
	case (op == ir.OpFLt || op == ir.OpFLe) && condition.Has(ir.Finite|ir.NoSignedZeros):
		lower, upper = ir.OpFMin, ir.OpFMax
	case op.Is(ir.FloatComparison):
		return nil
	}
	// Making a comparison strict has moved its constant by one.
	isStrict := op == ir.OpLtS || op == ir.OpLtU
	isA := func(v *ir.Value) bool { return v == a || isStrict && a.IsConst() && v.IsInt(a.Signed()+1) }
	isB := func(v *ir.Value) bool { return v == b || isStrict && b.IsConst() && v.IsInt(b.Signed()-1) }
	switch {
	case isA(x) && isB(y):
		return s.binary(lower, x, y)
	case isB(x) && isA(y):
		return s.binary(upper, x, y)
	case op == ir.OpLtS && (b.IsInt(0) || b.IsInt(1)) && y == a && isNegation(x) && x.Args[1] == a:
		return s.emit(ir.OpAbs, a.Type, a)
	case op == ir.OpLtS && (a.IsInt(0) || a.IsInt(-1)) && x == b && isNegation(y) && y.Args[1] == b:
		return s.emit(ir.OpAbs, b.Type, b)
	}
	return nil
}
