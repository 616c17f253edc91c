package amd64

import (
	"math/bits"

	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
)

// chooseWithoutMask lowers the selections whose comparison an instruction can
// make for itself, or returns nil.
func (l *lowering) chooseWithoutMask(v *ir.Value) parts {
	condition, ifTrue, ifFalse := v.Args[0], v.Args[1], v.Args[2]
	if !condition.Op.IsComparison() || condition.Type.Lanes != v.Type.Lanes || v.Type.Bits() < 32 {
		return nil
	}
	if x, y := condition.Args[0], condition.Args[1]; condition.Op == ir.OpFLt {
		// These give their second operand unless the first is strictly beyond it, as the selection does.
		switch {
		case ifTrue == x && ifFalse == y:
			return l.mapOperands(direct[ir.OpFMin].of(v.Type), x, y)
		case ifTrue == y && ifFalse == x:
			return l.mapOperands(direct[ir.OpFMax].of(v.Type), y, x)
		}
	}
	word, bit, whenSet := testedBit(condition)
	if word == nil || l.avx512 || condition.Block != l.Block || word.Type.Bits() != v.Type.Bits() ||
		!v.Type.IsVector() || ifTrue.IsInt(0) || ifFalse.IsInt(0) {
		return nil
	}
	if !whenSet {
		ifTrue, ifFalse = ifFalse, ifTrue
	}
	x, y, signs := l.lanesOf(ifTrue), l.lanesOf(ifFalse), l.lanesOf(word)
	return l.EachPart(len(x), func(i int) virtual {
		sign := signs[i]
		if distance := word.Type.Bits() - 1 - bit; distance > 0 {
			sign = l.shift(ir.OpShl, word.Type, sign, uint8(distance))
		}
		return l.blend(v.Type, sign, x[i], y[i]) // which reads only the sign bits
	})
}

func (l *lowering) mapOperands(op *x86.VecOp, first, second *ir.Value) parts {
	x, y := l.lanesOf(first), l.lanesOf(second)
	return l.EachPart(len(x), func(i int) virtual { return l.binary(op, x[i], y[i]) })
}

// testedBit returns the one bit of a word that a comparison looks at, and
// whether it holds when the bit is set. The word is nil for other comparisons.
func testedBit(comparison *ir.Value) (word *ir.Value, bit int, whenSet bool) {
	x, y := comparison.Args[0], comparison.Args[1]
	switch op := comparison.Op; {
	case !y.IsInt(0):
		return nil, 0, false
	case op == ir.OpLtS:
		return x, x.Type.Bits() - 1, true
	case op != ir.OpEq && op != ir.OpNe, x.Op != ir.OpAnd || !x.Args[1].IsConst() || bits.OnesCount64(x.Args[1].Bits) != 1:
		return nil, 0, false
	}
	if word = x.Args[0]; word.Op == ir.OpTrunc {
		word = word.Args[0]
	}
	return word, bits.TrailingZeros64(x.Args[1].Bits), comparison.Op == ir.OpNe
}
