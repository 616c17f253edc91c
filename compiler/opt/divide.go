package opt

import (
	"math/bits"

	"gocl/compiler/ir"
)

var quotientOf = [ir.NumOps]ir.Op{ir.OpRemS: ir.OpDivS, ir.OpRemU: ir.OpDivU}

// expandDivisions divides by constants through multiplication, after Granlund and
// Montgomery, and takes a remainder from the quotient where both are needed.
func expandDivisions(f *ir.Function) bool {
	isDivision := func(v *ir.Value) bool { return v.Op.Is(ir.Division) }
	if !ir.Holds(f.Blocks, isDivision) {
		return false
	}
	type division struct {
		op   ir.Op
		x, y *ir.Value
	}
	quotients := map[division]bool{}
	for v := range ir.Operations(f.Blocks) {
		if v.Op == ir.OpDivS || v.Op == ir.OpDivU {
			quotients[division{v.Op, v.Args[0], v.Args[1]}] = true
		}
	}
	ranges, paired, bounds := Ranges(f), newTable[bool](f), newTable[uint64](f)
	for v := range ir.Operations(f.Blocks) {
		if isDivision(v) {
			paired[v.ID], bounds[v.ID] = quotients[division{quotientOf[v.Op], v.Args[0], v.Args[1]}], ranges.Of(v.Args[0]).UMax
		}
	}
	return f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isDivision(v) {
			return nil
		}
		x, y := v.Args[0], v.Args[1]
		var quotient *ir.Value
		switch {
		case y.IsConst() && y.Bits != 0:
			quotient = quotientByConstant(b, v, bounds[v.ID])
		case paired[v.ID]:
			quotient = b.Binary(quotientOf[v.Op], x, y)
		default:
			return nil
		}
		if quotientOf[v.Op] == ir.OpInvalid {
			return quotient
		}
		remainder := b.Binary(ir.OpSub, x, b.Binary(ir.OpMul, quotient, y))
		if v.Op == ir.OpRemU && y.IsConst() {
			remainder.Bits = y.Bits - 1
		}
		return remainder
	})
}

// quotientByConstant takes the greatest dividend, read as unsigned.
func quotientByConstant(b *ir.Builder, v *ir.Value, greatest uint64) *ir.Value {
	t, x, y := ir.Int(max(v.Type.Bits(), 32)), v.Args[0], v.Args[1]
	if v.Op == ir.OpDivU || v.Op == ir.OpRemU {
		return b.Convert(ir.OpTrunc, v.Type, divideUnsigned(b, b.Convert(ir.OpZExt, t, x), y.Bits, greatest))
	}
	quotient := divideSigned(b, b.Convert(ir.OpSExt, t, x), magnitude(y.Signed()))
	if y.Signed() < 0 {
		quotient = b.Binary(ir.OpSub, b.Int(t, 0), quotient)
	}
	return b.Convert(ir.OpTrunc, v.Type, quotient)
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

// reciprocal returns 2^p/d rounded up, which must fit 64 bits, and whether
// multiplying by it and shifting right by p divides every number up to greatest.
func reciprocal(d uint64, p int, greatest uint64) (m uint64, exact bool) {
	var high, low uint64
	if p < 64 {
		low = 1 << p
	} else {
		high = 1 << (p - 64)
	}
	m, rest := bits.Div64(high, low, d)
	errorHigh, errorLow := bits.Mul64(d-rest, greatest)
	return m + 1, errorHigh < high || errorHigh == high && errorLow < low
}

func divideUnsigned(b *ir.Builder, x *ir.Value, d, greatest uint64) *ir.Value {
	width, length := x.Type.Bits(), bits.Len64(d-1)
	if d&(d-1) == 0 {
		return b.BinaryInt(ir.OpShrU, x, int64(length))
	}
	for p := range width + length {
		m, exact := reciprocal(d, p, greatest)
		if _, fits := unsignedResult(ir.OpMul, x.Type, m, greatest); exact && p < width && fits {
			return b.BinaryInt(ir.OpShrU, b.BinaryInt(ir.OpMul, x, int64(m)), int64(p))
		}
		if exact && p >= width {
			return b.BinaryInt(ir.OpShrU, b.BinaryInt(ir.OpMulHiU, x, int64(m)), int64(p-width))
		}
	}
	// The reciprocal needs one more bit than there is; adding x stands for its top one.
	excess := uint64(1)<<length - d
	m, _ := bits.Div64(excess>>(64-width), excess<<width, d)
	high := b.BinaryInt(ir.OpMulHiU, x, int64(m+1))
	half := b.BinaryInt(ir.OpShrU, b.Binary(ir.OpSub, x, high), 1)
	return b.BinaryInt(ir.OpShrU, b.Binary(ir.OpAdd, half, high), int64(length-1))
}

func divideSigned(b *ir.Builder, x *ir.Value, d uint64) *ir.Value {
	width, length := x.Type.Bits(), bits.Len64(d-1)
	sign := b.BinaryInt(ir.OpShrS, x, int64(width-1))
	if d&(d-1) == 0 {
		return b.BinaryInt(ir.OpShrS, b.Binary(ir.OpAdd, x, b.BinaryInt(ir.OpAnd, sign, int64(d-1))), int64(length))
	}
	for p := width; ; p++ {
		m, exact := reciprocal(d, p, signBit(x.Type))
		if !exact {
			continue
		}
		high := b.BinaryInt(ir.OpMulHiS, x, int64(m))
		if m >= signBit(x.Type) {
			high = b.Binary(ir.OpAdd, high, x)
		}
		return b.Binary(ir.OpSub, b.BinaryInt(ir.OpShrS, high, int64(p-width)), sign)
	}
}
