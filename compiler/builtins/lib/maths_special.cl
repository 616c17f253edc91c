// The error and gamma functions.

F erf(F x) {
	F a = at_most(fabs(x), BY_WIDTH(4.0f, 6.0));
	return copysign(tame_expm1(a * erf_series(a), true), x);
}

// erfc(a) over exp(-a * a). It makes up for the rounding of that square, which the exponential magnifies.
static F scaled_erfc(F a, bool near) {
	F inverse = tame_reciprocal(a + ERFC_CENTRE), q = (a - ERFC_CENTRE) * inverse;
#if BITS == 32
	F scaled = erfc_series(q) * inverse;
#else
	F scaled = (near ? near_erfc_series(q) : erfc_series(q)) * inverse;
#endif
	return fma(fma(-a, a, a * a), scaled, scaled);
}

F erfc(F x) {
	F a = fabs(x), rounded, f = exp2_split(-(a * a), LOG2_E, LOG2_E_LOW, 0, &rounded);
	F tail = scaled_erfc(a, true) * scale_tamely(exp2_fraction(f), rounded);
	if (RARELY(!(a < BY_WIDTH(9.0f, 4.5)) | (a == 0))) {
		a = at_most(a, BY_WIDTH(10.25f, 28.0));
		tail = a == 0 ? 1 : scaled_erfc(a, false) * exp(-(a * a));
	}
	return x < 0 ? 2 - tail : tail;
}

#define STIRLING_LIMIT 8

// Steps a, from -1/2 up to STIRLING_LIMIT, to 1 + f by gamma(a + 1) = a gamma(a). Then gamma(a) is
// *product / (1 + result); that over a, if a is within a half of zero.
static F gamma_recurrence(F a, private F *product) {
	F f = a - rint(a);
	*product = 1;
	for (F factor = a - 1; factor > f; factor -= 1)
		*product *= factor;
	return f * gamma_series(f);
}

// gamma(a) as the result times 2^*exponent, for a above a half.
static F scaled_gamma(F a, private int *exponent) {
	if (a < STIRLING_LIMIT) {
		F product, excess = gamma_recurrence(a, &product);
		*exponent = 0;
		return product / (1 + excess);
	}
	F low, high = extended_log2(a, &low), power, decay;
	F f = exp2_split_extended(a - 0.5f, high, low, &power) + exp2_split(-a, LOG2_E, LOG2_E_LOW, 0, &decay);
	*exponent = integer_in(power) + integer_in(decay) + (int)rint(f);
	return exp2_fraction(f - rint(f)) * stirling_series(tame_reciprocal(a));
}

F tgamma(F x) {
	if (!(fabs(x) > 0.5f))
		return 1 / (x * fma(x, gamma_series(x), (F)1));
	int exponent;
	F beyond_range = BY_WIDTH(50.0f, 200.0);
	F m = scaled_gamma(at_most(fabs(x), beyond_range), &exponent);
	if (x < 0) { // Euler's reflection
		F sine = sinpi(x);
		m = sine == 0 ? NAN : -PI / (x * sine * m);
		exponent = -exponent;
	}
	return ldexp(m, exponent);
}

F lgamma_r(F x, private int *sign) {
	bool reflected = x < -0.5f;
	F a = reflected ? -x : x, r;
	if (a < STIRLING_LIMIT) {
		F product, excess = gamma_recurrence(a, &product);
		F logarithm = log(a > 0.5f ? product : fabs(a));
		r = (a > 0.5f ? logarithm : -logarithm) - log1p(excess);
	} else {
		r = fma(a - 0.5f, log(a) - 1, log(stirling_series(1 / a)) - 0.5f);
	}
	F side = x;
	if (reflected) {
		side = sinpi(x);
		r = fabs(side) > 0 ? log(PI / fabs(x * side)) - r : INFINITY;
	}
	*sign = (side > 0) - (side < 0);
	return r;
}

F lgamma(F x) {
	int sign;
	return lgamma_r(x, &sign);
}
