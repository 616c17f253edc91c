package ir

import "math"

// FloatValue returns the number that bits stand for in a floating-point type.
func (t Type) FloatValue(bits uint64) float64 {
	switch t.Kind {
	case KindF16:
		return HalfToFloat(uint16(bits))
	case KindF32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits returns the bits of the number nearest to x in a floating-point type.
func (t Type) FloatBits(x float64) uint64 {
	switch t.Kind {
	case KindF16:
		return uint64(FloatToHalf(x))
	case KindF32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// HalfToFloat returns the value of IEEE 754 binary16 bits.
func HalfToFloat(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	var magnitude float64
	switch {
	case exponent == 0:
		magnitude = math.Ldexp(fraction, -24)
	case exponent < 31:
		magnitude = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		magnitude = math.Inf(1)
	default:
		magnitude = math.NaN()
	}
	return math.Copysign(magnitude, float64(int16(bits)))
}

// FloatToHalf rounds to the nearest binary16, ties to even.
func FloatToHalf(x float64) uint16 {
	sign := uint16(math.Float64bits(x)>>48) & 0x8000
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return sign | 0x7e00
	case x >= 65520:
		return sign | 0x7c00
	}
	_, exponent := math.Frexp(max(x, 0x1p-14))
	// The leading one adds 1 to the exponent field, and a carry out of rounding another.
	significand := uint16(math.RoundToEven(math.Ldexp(x, 11-exponent)))
	return sign | (uint16(exponent+13)<<10 + significand)
}
