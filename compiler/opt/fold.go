package opt

import (
	"math"
	"math/bits"

	"gocl/compiler/ir"
)

// operands holds one lane of each operand of a value, as bits.
type operands [3]uint64

// isFoldable reports whether evaluate knows an operation. It leaves out the
// approximations, whose results are the hardware's own.
func isFoldable(v *ir.Value) bool {
	if v.Op == ir.OpBitcast {
		return v.Type.Lanes == v.Args[0].Type.Lanes
	}
	return v.Op.Is(ir.IntegerOp|ir.FloatOp|ir.Comparison|ir.IntegerConversion|ir.FloatConversion) || v.Op == ir.OpSelect
}

// evaluate returns one lane of a foldable value, given that lane of its operands.
func evaluate(v *ir.Value, x operands) uint64 {
	from := v.Args[0].Type
	var result uint64
	switch op := v.Op; {
	case op.Is(ir.IntegerOp):
		result = evaluateInteger(op, from, x[0], x[1])
	case op.Is(ir.FloatOp):
		result = evaluateFloat(op, from, x)
	case op.IsComparison():
		if compare(op, from, x[0], x[1]) {
			result = 1
		}
	case op == ir.OpSelect:
		result = x[2-x[0]]
	default:
		result = convert(op, from, v.Type, x[0])
	}
	return result & v.Type.Mask()
}

func signed(t ir.Type, x uint64) int64 {
	unused := 64 - t.Bits()
	return int64(x<<unused) >> unused
}

func maxSigned(t ir.Type) int64 { return int64(t.Mask() >> 1) }

func minSigned(t ir.Type) int64 { return ^maxSigned(t) }

func signBit(t ir.Type) uint64 { return 1 << (t.Bits() - 1) }

func evaluateInteger(op ir.Op, t ir.Type, x, y uint64) uint64 {
	width := uint64(t.Bits())
	switch op {
	case ir.OpAdd:
		return x + y
	case ir.OpSub:
		return x - y
	case ir.OpMul:
		return x * y
	case ir.OpAnd:
		return x & y
	case ir.OpOr:
		return x | y
	case ir.OpXor:
		return x ^ y
	case ir.OpShl:
		return x << y
	case ir.OpShrU:
		return x >> y
	case ir.OpRotl:
		return x<<(y%width) | x>>(width-y%width)
	case ir.OpMinU:
		return min(x, y)
	case ir.OpMaxU:
		return max(x, y)
	case ir.OpClz:
		return width - uint64(bits.Len64(x))
	case ir.OpCtz:
		return min(uint64(bits.TrailingZeros64(x)), width)
	case ir.OpPopcount:
		return uint64(bits.OnesCount64(x))
	case ir.OpMulHiU:
		high, _ := bits.Mul64(x<<(64-width), y)
		return high
	case ir.OpDivU:
		return x / max(y, 1)
	case ir.OpRemU:
		return x % max(y, 1)
	}
	return uint64(evaluateSigned(op, t, signed(t, x), signed(t, y)))
}

func evaluateSigned(op ir.Op, t ir.Type, x, y int64) int64 {
	switch {
	case op == ir.OpShrS:
		return x >> uint64(y)
	case op == ir.OpMinS:
		return min(x, y)
	case op == ir.OpMaxS:
		return max(x, y)
	case op == ir.OpAbs:
		return max(x, -x)
	case op == ir.OpMulHiS:
		return mulHigh(x<<(64-t.Bits()), y)
	case y == 0:
		return 0
	case op == ir.OpDivS:
		return x / y
	}
	return x % y
}

func mulHigh(x, y int64) int64 {
	high, _ := bits.Mul64(uint64(x), uint64(y))
	return int64(high) - x>>63&y - y>>63&x
}

// evaluateFloat works in float64, which has enough bits that rounding its sum,
// product, quotient or root again gives the correctly rounded narrower one.
func evaluateFloat(op ir.Op, t ir.Type, in operands) uint64 {
	x, y := t.FloatValue(in[0]), t.FloatValue(in[1])
	switch op {
	case ir.OpFNeg:
		return in[0] ^ signBit(t)
	case ir.OpFAbs:
		return in[0] &^ signBit(t)
	case ir.OpFAdd:
		x += y
	case ir.OpFSub:
		x -= y
	case ir.OpFMul:
		x *= y
	case ir.OpFDiv:
		x /= y
	case ir.OpFMA:
		x = fusedMultiplyAdd(t, x, y, t.FloatValue(in[2]))
	case ir.OpFSqrt:
		x = math.Sqrt(x)
	case ir.OpFMin, ir.OpFMax:
		x = floatExtreme(op, x, y)
	case ir.OpFloor:
		x = math.Floor(x)
	case ir.OpCeil:
		x = math.Ceil(x)
	case ir.OpFTrunc:
		x = math.Trunc(x)
	case ir.OpRint:
		x = math.RoundToEven(x)
	}
	return t.FloatBits(x)
}

func floatExtreme(op ir.Op, x, y float64) float64 {
	switch {
	case math.IsNaN(x):
		return y
	case math.IsNaN(y):
		return x
	case op == ir.OpFMin:
		return min(x, y)
	}
	return max(x, y)
}

// fusedMultiplyAdd rounds to odd if the result will be rounded again, to t.
func fusedMultiplyAdd(t ir.Type, x, y, z float64) float64 {
	sum := math.FMA(x, y, z)
	if t.Kind == ir.KindF64 || math.IsInf(sum, 0) || math.Float64bits(sum)&1 == 1 {
		return sum
	}
	product := float64(x * y) // exact
	fromZ := sum - product
	if lost := (product - (sum - fromZ)) + (z - fromZ); lost != 0 {
		return math.Nextafter(sum, lost*math.Inf(1))
	}
	return sum
}

func compare(op ir.Op, t ir.Type, x, y uint64) bool {
	switch op {
	case ir.OpEq:
		return x == y
	case ir.OpNe:
		return x != y
	case ir.OpLtS:
		return signed(t, x) < signed(t, y)
	case ir.OpLeS:
		return signed(t, x) <= signed(t, y)
	case ir.OpLtU:
		return x < y
	case ir.OpLeU:
		return x <= y
	case ir.OpFEq:
		return t.FloatValue(x) == t.FloatValue(y)
	case ir.OpFNe:
		return t.FloatValue(x) != t.FloatValue(y)
	case ir.OpFLt:
		return t.FloatValue(x) < t.FloatValue(y)
	}
	return t.FloatValue(x) <= t.FloatValue(y)
}

func convert(op ir.Op, from, to ir.Type, x uint64) uint64 {
	switch op {
	case ir.OpSExt:
		return uint64(signed(from, x))
	case ir.OpFToS:
		return uint64(saturate(from.FloatValue(x), minSigned(to), maxSigned(to)))
	case ir.OpFToU:
		return saturate(from.FloatValue(x), 0, to.Mask())
	case ir.OpSToF:
		return integerToFloat(to, signed(from, x))
	case ir.OpUToF:
		return integerToFloat(to, x)
	case ir.OpFConvert:
		return to.FloatBits(from.FloatValue(x))
	}
	return x
}

// saturate avoids the conversions that Go leaves to the host's processor.
func saturate[T int64 | uint64](x float64, low, high T) T {
	switch {
	case math.IsNaN(x):
		return 0
	case x <= float64(low):
		return low
	case x >= float64(high):
		return high
	}
	return T(x)
}

func integerToFloat[T int64 | uint64](t ir.Type, n T) uint64 {
	if t.Kind == ir.KindF32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return t.FloatBits(float64(n))
}
