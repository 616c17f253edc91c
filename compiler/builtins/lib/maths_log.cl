// Logarithms, and the inverse hyperbolic functions that are made of them.

// Splits a positive normal x into 2^*exponent and the factor that it returns, which lies between
// the roots of a half and of two.
static F split_normal(F x, private F *exponent) {
	U bits = as_U(x) - as_U(SQRT_HALF);
	*exponent = top_field(bits);
	return as_T((bits & FRACTION_MASK) + as_U(SQRT_HALF));
}

// Likewise for any x. Where the logarithm is infinite or NaN, so is *exponent.
static F split_for_log(F x, private F *exponent) {
	F m = split_normal(x, exponent);
	if (RARELY(is_unusual(x))) {
		F scaled;
		m = split_normal(x * WHOLE_NUMBERS, &scaled);
		*exponent = x == 0 ? -INFINITY : x < 0 ? NAN : x < LEAST_NORMAL ? scaled - FRACTION_BITS : x + x;
	}
	return m;
}

// log(1 + f), for 1 + f as split_normal returns it.
static F log1p_reduced(F f) {
#if BITS == 32
	return fma(f * f, log1p_series(f), f);
#else
	// 2s is f - s f, which keeps the error of s out of the leading term.
	F s = f / (f + 2), z = s * s;
	return fma(s, fma(z, atanh_series(z), -f), f);
#endif
}

// Relaxed maths may take a denormal for zero, and where all is finite nothing else is unusual.
static F split_for_relaxed_log(F x, private F *exponent) {
	if (!GOCL_FINITE)
		return split_for_log(x, exponent);
	F m = split_normal(x, exponent);
	*exponent = as_S(x) < as_S(LEAST_NORMAL) ? -INFINITY : *exponent;
	return m;
}

static F relaxed_log2(F x) {
#if HARDWARE_RELAXED
	return __gocl_approx_log2(x);
#else
	F exponent, f = split_for_relaxed_log(x, &exponent) - 1;
	return fma(f, (F)relaxed_log2_series(f), exponent);
#endif
}

F log(F x) {
#if RELAXED_FLOAT
	return relaxed_log2(x) * LN_2;
#else
	F exponent, m = split_for_log(x, &exponent);
	return fma(exponent, LN_2, log1p_reduced(m - 1));
#endif
}

F log2(F x) {
#if RELAXED_FLOAT
	return relaxed_log2(x);
#else
	F exponent, m = split_for_log(x, &exponent);
	return fma(log1p_reduced(m - 1), LOG2_E, exponent);
#endif
}

F log10(F x) {
#if RELAXED_FLOAT
	return relaxed_log2(x) * LOG10_2;
#else
	F exponent, m = split_for_log(x, &exponent);
	// The low part makes powers of ten come out whole. Its sign must not turn an infinity to NaN.
	F low = fabs(exponent) <= GREATEST_FINITE ? exponent * LOG10_2_LOW : 0;
	return fma(exponent, LOG10_2, fma(log1p_reduced(m - 1), LOG10_E, low));
#endif
}

F log1p(F x) {
	F sum = x + 1, exponent;
	if (RARELY(!((sum > 0) & (sum < WHOLE_NUMBERS * WHOLE_NUMBERS))))
		return log(sum);
	// Scaling x itself recovers the bits that the sum lost.
	F m = split_normal(sum, &exponent);
	F scale = as_T(as_U(m) - as_U(sum) + as_U((F)1));
	return copysign(fma(exponent, LN_2, log1p_reduced(fma(x, scale, scale - 1))), x);
}

// From here on, a + 1 and the root of a^2 + 1 or a^2 - 1 all round to a.
#define HUGE_BESIDE_ONE (4 * WHOLE_NUMBERS)

// log(1 + excess), or log(2a) if a is so huge that the excess may have overflowed.
static F log_of_excess(F excess, F a) {
	bool huge = a > HUGE_BESIDE_ONE;
	return log1p(huge ? a : excess) + (huge ? LN_2 : 0);
}

F asinh(F x) {
	F a = fabs(x);
	return copysign(log_of_excess(fma(a, tame_quotient(a, 1 + tame_root(fma(a, a, (F)1))), a), a), x);
}

F acosh(F x) {
	F t = x - 1;
	return x < 1 ? NAN : log_of_excess(t + tame_root(fma(t, t, 2 * t)), x);
}

F atanh(F x) {
	F a = fabs(x);
	return copysign(0.5f * log1p(2 * a / (1 - a)), x);
}
