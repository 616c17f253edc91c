package main

import (
	"math"
	"math/big"
	"sync"
)

// precision leaves room for normal equations, which square a condition number.
const precision = 384

// number is an immutable real number of high precision.
type number struct{ f *big.Float }

func fresh() *big.Float { return new(big.Float).SetPrec(precision) }

func num(x float64) number { return number{fresh().SetFloat64(x)} }

func (a number) add(b number) number { return number{fresh().Add(a.f, b.f)} }
func (a number) sub(b number) number { return number{fresh().Sub(a.f, b.f)} }
func (a number) mul(b number) number { return number{fresh().Mul(a.f, b.f)} }
func (a number) div(b number) number { return number{fresh().Quo(a.f, b.f)} }
func (a number) neg() number         { return number{fresh().Neg(a.f)} }
func (a number) sqrt() number        { return number{fresh().Sqrt(a.f)} }

func (a number) plus(b float64) number  { return a.add(num(b)) }
func (a number) times(b float64) number { return a.mul(num(b)) }
func (a number) over(b float64) number  { return a.div(num(b)) }
func (a number) inverse() number        { return num(1).div(a) }

func (a number) float() float64 {
	f, _ := a.f.Float64()
	return f
}

// round keeps so many significant bits.
func (a number) round(bits uint, mode big.RoundingMode) number {
	return number{new(big.Float).SetPrec(bits).SetMode(mode).Set(a.f)}
}

// series sums terms until they no longer count. next makes term k from term k-1.
func series(first number, next func(term number, k float64) number) number {
	const enough = 160
	sum := first
	for term, k := first, 1.0; term.f.Sign() != 0 && term.f.MantExp(nil) > sum.f.MantExp(nil)-enough; k++ {
		term = next(term, k)
		sum = sum.add(term)
	}
	return sum
}

func exp(x number) number {
	return series(num(1), func(term number, k float64) number { return term.mul(x).over(k) })
}

// cosine and sinc take the square of the angle; sinc is sin(x)/x.
func cosine(square number) number {
	return series(num(1), func(term number, k float64) number { return term.mul(square).over(-2 * k * (2*k - 1)) })
}

func sinc(square number) number {
	return series(num(1), func(term number, k float64) number { return term.mul(square).over(-2 * k * (2*k + 1)) })
}

// atanhRatio is atanh(x)/x, given x squared.
func atanhRatio(square number) number {
	return series(num(1), func(term number, k float64) number { return term.mul(square).times(2*k - 1).over(2*k + 1) })
}

// asinRatio is asin(x)/x, given x squared.
func asinRatio(square number) number {
	return series(num(1), func(term number, k float64) number {
		return term.mul(square).times((2*k - 1) * (2*k - 1)).over(2 * k * (2*k + 1))
	})
}

// atanRatio is atan(x)/x, given x squared.
func atanRatio(square number) number {
	return asinRatio(square.div(square.plus(1))).div(square.plus(1).sqrt())
}

var (
	pi  = sync.OnceValue(func() number { return asinRatio(num(0.25)).times(3) })
	ln2 = sync.OnceValue(func() number { return atanhRatio(num(9).inverse()).times(2).over(3) })
)

func log(x number) number {
	m := number{fresh()}
	exponent := x.f.MantExp(m.f)
	s := m.plus(-1).div(m.plus(1))
	return s.times(2).mul(atanhRatio(s.mul(s))).add(ln2().times(float64(exponent)))
}

// scaledErfc is erfc(x) exp(x^2), for x of zero or more.
func scaledErfc(x number) number {
	if x.float() < 4 {
		square := x.mul(x)
		sum := series(x, func(term number, k float64) number { return term.mul(square).over(k + 0.5) })
		return exp(square).sub(sum.times(2).div(pi().sqrt()))
	}
	fraction := x // Laplace's continued fraction, from its far end
	for k := 200.0; k > 0; k-- {
		fraction = x.add(num(k / 2).div(fraction))
	}
	return fraction.mul(pi().sqrt()).inverse()
}

// stirlingPower is the logarithm of x^(x-1/2) / e^x.
func stirlingPower(x number) number { return x.plus(-0.5).mul(log(x)).sub(x) }

// logGamma moves a positive x up to where Stirling's series is exact enough.
func logGamma(x number) number {
	product := num(1)
	for ; x.float() < 60; x = x.plus(1) {
		product = product.mul(x)
	}
	sum := stirlingPower(x).add(log(pi().times(2)).over(2)).sub(log(product))
	bernoulli := [][2]float64{{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}, {-3617, 510}}
	power := x
	for i, b := range bernoulli {
		sum = sum.add(num(b[0]).div(power.times(b[1] * float64((2*i+2)*(2*i+1)))))
		power = power.mul(x).mul(x)
	}
	return sum
}

func (a number) abs() float64 { return math.Abs(a.float()) }
