package main

import "math/big"

// A shape is a polynomial's length and the interval on which it holds.
type shape struct {
	terms     int
	low, high float64
}

// A polynomial becomes a helper of the library. A width with no terms has none. Names
// that start with relaxed_ or coarse_ say that there is accuracy to spare.
type polynomial struct {
	name, meaning string
	single, wide  shape
	// target gives the value that P(x) should have, and its weight.
	target func(x number) (value, weight number)
}

// relative is a target for P itself.
func relative(value number) (_, weight number) { return value, value.inverse() }

// beyond is the target for P in whole = lead + factor P.
func beyond(whole, lead, factor number) (value, weight number) {
	return whole.sub(lead).div(factor), factor.div(whole)
}

const (
	// Logarithms reduce to 1+f, between the roots of a half and of two. Their s is f/(2+f).
	lowestF, highestF, highestSSquared = -0.29290, 0.41422, 0.029438
	// A quadrant's number may be off by one where the angle is within 0.006 of its edge.
	highestAngleSquared = 0.792 * 0.792
	erfcCentre          = 3
)

func polynomials() []polynomial {
	one := num(1)
	exp2 := func(f number) (_, _ number) { return beyond(exp(f.mul(ln2())), one, f) }
	asin := func(z number) (_, _ number) { return beyond(asinRatio(z), one, z) }
	atan := func(z number) (_, _ number) { return beyond(atanRatio(z), one, z) }
	twoOverLn2 := num(2).div(ln2())
	turn := pi().times(2)
	return []polynomial{
		{"exp2_series", "2^x = 1 + x P(x)", shape{5, -0.5, 0.5}, shape{11, -0.5, 0.5}, exp2},
		{"relaxed_exp2_series", "2^x = 1 + x P(x)", shape{5, -0.5, 0.5}, shape{}, exp2},
		{"coarse_exp2_series", "2^x = 1 + x + (x^2 - x) P(x)", shape{3, 0, 1}, shape{},
			func(f number) (_, _ number) { return beyond(exp(f.mul(ln2())), f.plus(1), f.mul(f).sub(f)) }},
		{"expm1_series", "e^x - 1 = x + x^2 P(x)", shape{5, -0.3466, 0.3466}, shape{10, -0.3466, 0.3466},
			func(r number) (_, _ number) { return beyond(exp(r).plus(-1), r, r.mul(r)) }},

		{"log1p_series", "log(1 + x) = x + x^2 P(x)", shape{8, lowestF, highestF}, shape{},
			func(f number) (_, _ number) { return beyond(log(f.plus(1)), f, f.mul(f)) }},
		{"relaxed_log2_series", "log2(1 + x) = x P(x), in absolute error", shape{8, lowestF, highestF}, shape{},
			func(f number) (_, _ number) { return log(f.plus(1)).div(ln2()).div(f), f }},
		{"coarse_log2_series", "log2(1 + x) = x P(x)", shape{6, lowestF, highestF}, shape{},
			func(f number) (_, _ number) { return relative(log(f.plus(1)).div(ln2()).div(f)) }},
		{"atanh_series", "2 atanh(s) = 2s + s^3 P(s^2)", shape{}, shape{7, 0, highestSSquared},
			func(z number) (_, _ number) { return beyond(atanhRatio(z).times(2), num(2), z) }},
		{"log2_cubic_series", "2 atanh(s) / ln 2 = 2s / ln 2 + s^3 P(s^2)", shape{3, 0, highestSSquared}, shape{},
			func(z number) (_, _ number) { return beyond(atanhRatio(z).mul(twoOverLn2), twoOverLn2, z) }},
		{"log2_quintic_series", "2 atanh(s) / ln 2 = 2 (s + s^3/3) / ln 2 + s^5 P(s^2)", shape{}, shape{7, 0, highestSSquared},
			func(z number) (_, _ number) {
				return beyond(atanhRatio(z).mul(twoOverLn2), z.over(3).plus(1).mul(twoOverLn2), z.mul(z))
			}},
		{"inverse_cbrt_series", "x^(-1/3) = P(x)", shape{6, 0.353, 2.83}, shape{6, 0.353, 2.83},
			func(x number) (_, _ number) { return relative(exp(log(x).over(-3))) }},

		{"sin_series", "sin(r) = r + r^3 P(r^2)", shape{3, 0, highestAngleSquared}, shape{6, 0, highestAngleSquared},
			func(z number) (_, _ number) { return beyond(sinc(z), one, z) }},
		{"cos_series", "cos(r) = 1 + r^2 P(r^2)", shape{3, 0, highestAngleSquared}, shape{6, 0, highestAngleSquared},
			func(z number) (_, _ number) { return beyond(cosine(z), one, z) }},
		{"sin_turns_series", "sin(2 pi t) = t (1/4 - t^2) P(t^2)", shape{5, 0, 0.25}, shape{},
			func(z number) (_, _ number) {
				return relative(sinc(z.mul(turn).mul(turn)).mul(turn).div(z.neg().plus(0.25)))
			}},
		{"cos_turns_series", "cos(2 pi t) = 1 + t^2 P(t^2), in absolute error", shape{6, 0, 0.25}, shape{},
			func(z number) (_, _ number) { return cosine(z.mul(turn).mul(turn)).plus(-1).div(z), z }},
		{"sinpi_series", "sin(pi a) = a (2 + x P(x)), where x = 1/4 - a^2", shape{4, 0, 0.25}, shape{8, 0, 0.25}, sinpiTarget},
		{"coarse_sinpi_series", "sin(pi a) = a (2 + x P(x)), where x = 1/4 - a^2", shape{2, 0, 0.25}, shape{}, sinpiTarget},
		{"coarse_tanpi_series", "tan(pi a) = a P(x) / x, where x = 1/4 - a^2", shape{3, 0.18, 0.25}, shape{},
			func(w number) (_, _ number) {
				z := w.neg().plus(0.25).mul(pi()).mul(pi())
				return relative(sinc(z).mul(pi()).mul(w).div(cosine(z)))
			}},

		{"asin_series", "asin(s) = s + s^3 P(s^2)", shape{5, 0, 0.25}, shape{12, 0, 0.25}, asin},
		{"relaxed_asin_series", "asin(s) = s + s^3 P(s^2)", shape{3, 0, 0.25}, shape{}, asin},
		{"atan_series", "atan(t) = t + t^3 P(t^2)", shape{8, 0, 1}, shape{19, 0, 1}, atan},
		{"relaxed_atan_series", "atan(t) = t + t^3 P(t^2)", shape{5, 0, 1}, shape{}, atan},
		{"shallow_atan_series", "atan(t) = t + t^3 P(t^2)", shape{}, shape{10, 0, 0.1716}, atan},

		{"erf_series", "erf(x) = 1 - exp(x P(x))", shape{7, 0, 4}, shape{21, 0, 6}, erfTarget},
		{"erfc_series", "erfc(a) = exp(-a^2) P(x) / (a + c), where x = (a - c) / (a + c) and c is ERFC_CENTRE",
			shape{9, -1, 0.55}, shape{21, -1, 0.81}, erfcTarget},
		{"near_erfc_series", "as erfc_series, for a up to 4.5", shape{}, shape{17, -1, 0.2}, erfcTarget},
		{"gamma_series", "1 / gamma(1 + x) = 1 + x P(x)", shape{8, -0.5, 0.5}, shape{15, -0.5, 0.5},
			func(f number) (_, _ number) { return relative(exp(logGamma(f.plus(1)).neg()).plus(-1).div(f)) }},
		{"stirling_series", "gamma(a) = a^(a - 1/2) exp(-a) P(1/a)", shape{4, 0, 0.125}, shape{9, 0, 0.125},
			func(u number) (_, _ number) {
				return relative(exp(logGamma(u.inverse()).sub(stirlingPower(u.inverse()))))
			}},
	}
}

// sinpiTarget has a form that is exactly 1 at a half.
func sinpiTarget(w number) (value, weight number) {
	return beyond(sinc(w.neg().plus(0.25).mul(pi()).mul(pi())).mul(pi()), num(2), w)
}

func erfcTarget(q number) (value, weight number) {
	a := q.plus(1).div(num(1).sub(q)).times(erfcCentre)
	return relative(scaledErfc(a).mul(a.plus(erfcCentre)))
}

// erfTarget keeps some weight where erf is all but 1, so that the exponent stays sane there.
func erfTarget(x number) (value, weight number) {
	logErfc := log(scaledErfc(x)).sub(x.mul(x))
	erfc := exp(logErfc)
	floor := exp(x.times(-5.5))
	return logErfc.div(x), x.mul(erfc.add(floor.times(1e-1))).div(num(1).sub(erfc))
}

// A constant becomes a macro for each of its names, whose sum is its value.
type constant struct {
	value number
	mode  big.RoundingMode
	names []string
}

func constants() []constant {
	nearest := func(value number, names ...string) constant { return constant{value, big.ToNearestEven, names} }
	ln10 := log(num(10))
	return []constant{
		nearest(ln2(), "LN_2", "LN_2_LOW"),
		nearest(ln2().inverse(), "LOG2_E", "LOG2_E_LOW"),
		nearest(ln2().times(1.5).inverse(), "LOG2_CUBIC", "LOG2_CUBIC_LOW"),
		nearest(ln10.div(ln2()), "LOG2_10", "LOG2_10_LOW"),
		nearest(ln2().div(ln10), "LOG10_2", "LOG10_2_LOW"),
		nearest(ln10.inverse(), "LOG10_E"),
		nearest(num(0.5).sqrt(), "SQRT_HALF"),
		nearest(num(3).inverse(), "ONE_THIRD"),
		nearest(num(erfcCentre), "ERFC_CENTRE"),
		nearest(pi(), "PI", "PI_LOW"),
		nearest(pi().inverse(), "INVERSE_PI"),
		// With every part positive, taking zero quadrants from -0 leaves -0.
		{pi().over(2), big.ToZero, []string{"QUADRANT_HIGH", "QUADRANT_MIDDLE", "QUADRANT_LOW"}},
		{pi().inverse(), big.ToZero, []string{"INVERSE_PI_HIGH", "INVERSE_PI_MIDDLE", "INVERSE_PI_LOW"}},
	}
}
