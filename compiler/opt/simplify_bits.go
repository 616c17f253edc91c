package opt

import (
	"math/bits"
	"slices"

	"gocl/compiler/ir"
)

// logic simplifies And, Or and Xor.
func (s *simplifier) logic(v, x, y *ir.Value) *ir.Value {
	switch {
	case x == y && v.Op == ir.OpXor:
		return s.Const(v.Type, 0)
	case x == y:
		return x
	case y.IsConst():
		return s.logicWithConst(v, x, y)
	case x.Op == y.Op && isExtension(x.Op) && isBool(x.Args[0]) && isBool(y.Args[0]):
		return s.emit(x.Op, v.Type, s.binary(v.Op, x.Args[0], y.Args[0]))
	}
	return eitherWay(x, y, func(x, y *ir.Value) *ir.Value { return s.logicOfPair(v, x, y) })
}

func isExtension(op ir.Op) bool { return op == ir.OpZExt || op == ir.OpSExt }

func (s *simplifier) logicOfPair(v, x, y *ir.Value) *ir.Value {
	if isBool(v) {
		if known := s.rangeOf(y); known.IsConst() {
			return s.withConst(v.Op, x, known.UMin)
		}
	}
	switch {
	case isNot(y) && y.Args[0] == x && v.Op == ir.OpAnd:
		return s.Const(v.Type, 0)
	case isNot(y) && y.Args[0] == x:
		return s.Int(v.Type, -1)
	case v.Op == ir.OpXor:
		return otherOperand(y, ir.OpXor, x)
	case otherOperand(y, v.Op, x) != nil:
		return y
	case y.Op != v.Op && (y.Op == ir.OpAnd || y.Op == ir.OpOr) && slices.Contains(y.Args, x):
		return x
	case v.Op == ir.OpOr && hasConst(x, ir.OpAnd) && hasConst(y, ir.OpAnd) && x.Args[0] == y.Args[0]:
		return s.withConst(ir.OpAnd, x.Args[0], x.Args[1].Bits|y.Args[1].Bits)
	case v.Op == ir.OpAnd && x.Op == ir.OpSExt && isBool(x.Args[0]):
		return s.choose(x.Args[0], y, s.Const(v.Type, 0))
	}
	return nil
}

func (s *simplifier) logicWithConst(v, x, y *ir.Value) *ir.Value {
	switch {
	case v.Op == ir.OpAnd:
		return s.mask(x, y)
	case y.IsInt(0):
		return x
	case v.Op == ir.OpOr && y.IsInt(-1):
		return y
	case v.Op == ir.OpXor && x.Op.IsComparison() && s.usedOnce(x):
		return s.invert(x)
	}
	return nil
}

func (s *simplifier) mask(x, mask *ir.Value) *ir.Value {
	known := s.rangeOf(x)
	switch {
	case mask.Bits&^(known.Zeros|known.Ones) == 0:
		return s.Const(x.Type, mask.Bits&known.Ones)
	case mask.Bits|known.Zeros == x.Type.Mask():
		return x
	}
	if simpler := s.demandThrough(x, mask.Bits); simpler != x {
		return s.binary(ir.OpAnd, simpler, mask)
	}
	return nil
}

// demand returns v, or a part of it that agrees with it in the wanted bits.
func (s *simplifier) demand(v *ir.Value, wanted uint64) *ir.Value {
	switch v.Op {
	case ir.OpAnd:
		if v.Args[1].IsConst() && wanted&^v.Args[1].Bits == 0 {
			return v.Args[0]
		}
	case ir.OpOr, ir.OpXor:
		for i, arg := range v.Args {
			if wanted&^s.ranges.Of(arg).Zeros == 0 {
				return v.Args[1-i]
			}
		}
	}
	return v
}

// demandThrough is demand, which also drops the masks on the operands of a sum
// or a product of which only the low bits are wanted.
func (s *simplifier) demandThrough(v *ir.Value, wanted uint64) *ir.Value {
	if !v.Op.Is(ir.Modular) || !s.usedOnce(v) {
		return s.demand(v, wanted)
	}
	low := lowBits(bits.Len64(wanted))
	if x, y := s.demand(v.Args[0], low), s.demand(v.Args[1], low); x != v.Args[0] || y != v.Args[1] {
		return s.binary(v.Op, x, y)
	}
	return v
}

func (s *simplifier) shift(v, x, count *ir.Value) *ir.Value {
	width := uint64(v.Type.Bits())
	switch {
	case count.IsInt(0) || x.IsInt(0):
		return x
	case v.Op == ir.OpRotl:
		return s.rotate(x, count)
	case v.Op == ir.OpShrS && s.ranges.Of(x).Min >= 0:
		return s.binary(ir.OpShrU, x, count)
	case !count.IsConst():
		return nil
	case count.Bits >= width:
		return s.Const(v.Type, 0)
	case hasConst(x, v.Op) && v.Op == ir.OpShrS:
		return s.withConst(v.Op, x.Args[0], min(x.Args[1].Bits+count.Bits, width-1))
	case hasConst(x, v.Op):
		return s.flagged(v.Op, v.Flags&x.Flags, x.Args[0], s.Const(v.Type, x.Args[1].Bits+count.Bits))
	case v.Op == ir.OpShl && (x.Op == ir.OpShrU || x.Op == ir.OpShrS) && x.Args[1] == count:
		return s.withConst(ir.OpAnd, x.Args[0], v.Type.Mask()<<count.Bits)
	case v.Op == ir.OpShrU && x.Op == ir.OpShl && x.Args[1] == count:
		return s.withConst(ir.OpAnd, x.Args[0], v.Type.Mask()>>count.Bits)
	case v.Op == ir.OpShrU && s.rangeOf(x).UMax>>count.Bits == 0:
		return s.Const(v.Type, 0)
	}
	wanted := v.Type.Mask() &^ lowBits(int(count.Bits))
	if v.Op == ir.OpShl {
		wanted = v.Type.Mask() >> count.Bits
	}
	if simpler := s.demand(x, wanted); simpler != x {
		return s.binary(v.Op, simpler, count)
	}
	return nil
}

func (s *simplifier) rotate(x, count *ir.Value) *ir.Value {
	mask := uint64(x.Type.Bits() - 1)
	switch simpler := s.demand(count, mask); {
	case simpler != count:
		return s.binary(ir.OpRotl, x, simpler)
	case count.IsConst() && count.Bits > mask:
		return s.withConst(ir.OpRotl, x, count.Bits&mask)
	case count.IsConst() && hasConst(x, ir.OpRotl):
		return s.withConst(ir.OpRotl, x.Args[0], count.Bits+x.Args[1].Bits)
	}
	return nil
}

// asRotation recognises x<<n | x>>(width-n), in which + and ^ may stand for | if n is constant.
func (s *simplifier) asRotation(v, left, right *ir.Value) *ir.Value {
	if left.Op != ir.OpShl || right.Op != ir.OpShrU || left.Args[0] != right.Args[0] {
		return nil
	}
	width := uint64(v.Type.Bits())
	n, m := s.demand(left.Args[1], width-1), s.demand(right.Args[1], width-1)
	complements := func(n, m *ir.Value) bool {
		return m.Op == ir.OpSub && m.Args[0].IsConst() && m.Args[0].Bits%width == 0 && s.demand(m.Args[1], width-1) == n
	}
	if n.IsConst() && m.IsConst() && n.Bits+m.Bits == width || v.Op == ir.OpOr && (complements(n, m) || complements(m, n)) {
		return s.binary(ir.OpRotl, left.Args[0], n)
	}
	return nil
}
