// Exponentials, and the hyperbolic functions that are made of them.

// 2^x is normal for x within this of zero, with a margin for rough estimates of x.
#define EXP2_LIMIT BY_WIDTH(124.0f, 1016.0)

// Whether relaxed maths may use the hardware's approximations. Only NVIDIA documents errors small enough.
#define HARDWARE_RELAXED (RELAXED_FLOAT && GOCL_NVIDIA)

// 2^f, for f within a half of zero.
static F exp2_fraction(F f) {
#if BITS == 32 && GOCL_NVIDIA
	return __gocl_approx_exp2(f);
#else
	return fma(f, exp2_series(f), (F)1);
#endif
}

// m 2^n, for m near 1 and the n in rounded. The result's logarithm is about x times to_binary;
// where that is far out of range, neither m nor rounded need mean anything.
static F exp2_join(F m, F rounded, F x, F to_binary) {
	if (RARELY(!(fabs(x) < EXP2_LIMIT / to_binary))) {
		F far = 1.5f * EXP2_LIMIT / to_binary;
		F extreme = scale_widely(m, integer_in(rounded));
		return fabs(x) < far ? extreme : x < 0 ? 0 : x * INFINITY;
	}
	return scale_tamely(m, rounded);
}

// It flushes denormal results and has no rare path, so the tail of a bell curve costs nothing more.
static F relaxed_exp2(F x) {
#if HARDWARE_RELAXED
	return __gocl_approx_exp2(x);
#else
	// At the bound the fraction's power is 1, and the result infinite.
	F bounded = at_most(x, EXPONENT_BIAS + 1), f = bounded - rint(bounded);
	F power = scale_tamely(fma(f, (F)relaxed_exp2_series(f), (F)1), bounded + ROUNDER);
	return x >= 1 - EXPONENT_BIAS ? power : GOCL_FINITE ? 0 : at_least(x, 0);
#endif
}

// Splits x (high + low) into an integer, plus bias, in *rounded, and the fraction that it returns.
static F exp2_split(F x, F high, F low, int bias, private F *rounded) {
	*rounded = fma(x, high, ROUNDER + bias);
	return fma(x, low, fma(x, high, (ROUNDER + bias) - *rounded));
}

// 2^(x (high + low) + bias), where high and low are positive.
static F exp2_product(F x, F high, F low, int bias) {
#if BITS == 32 && GOCL_NVIDIA
	// The instruction takes any fraction, so a clamped integer spares the branch.
	F base = ROUNDER + EXPONENT_BIAS + bias;
	F rounded = fmin(fmax(fma(x, high, base), ROUNDER + 1), ROUNDER + 2 * EXPONENT_BIAS);
	return __gocl_approx_exp2(fma(x, low, fma(x, high, base - rounded))) * as_T(as_U(rounded) << FRACTION_BITS);
#else
	F rounded;
	F f = exp2_split(x, high, low, bias, &rounded);
	return exp2_join(exp2_fraction(f), rounded, x, high);
#endif
}

// A power of the base whose logarithm is high + low.
static F power_of_base(F x, F high, F low) {
#if RELAXED_FLOAT
	return relaxed_exp2(x * high);
#else
	return exp2_product(x, high, low, 0);
#endif
}

F exp(F x) { return power_of_base(x, LOG2_E, LOG2_E_LOW); }

F exp10(F x) { return power_of_base(x, LOG2_10, LOG2_10_LOW); }

F exp2(F x) {
#if RELAXED_FLOAT
	return relaxed_exp2(x);
#elif BITS == 32 && GOCL_NVIDIA
	// The instruction is within 2 ulp, but flushes denormal results.
	bool denormal = x < -126;
	F y = __gocl_approx_exp2(denormal ? x + 32 : x);
	return denormal ? y * 0x1p-32f : y;
#else
	F rounded = x + ROUNDER;
	return exp2_join(exp2_fraction(x - (rounded - ROUNDER)), rounded, x, 1);
#endif
}

#define EXP_LIMIT (EXP2_LIMIT * LN_2)

// e^x - 1, for x within EXP_LIMIT of zero. The sign of a zero is lost. A caller whose result levels
// off as x grows can do without the last bits of a large power.
static F tame_expm1(F x, bool levels_off) {
	F rounded = fma(x, LOG2_E, ROUNDER + EXPONENT_BIAS);
	F n = rounded - (ROUNDER + EXPONENT_BIAS);
	F r = fma(n, -LN_2, x);
	r = levels_off ? r : fma(n, -LN_2_LOW, r);
	F scale = as_T(as_U(rounded) << FRACTION_BITS);
	return fma(fma(r * r, expm1_series(r), r), scale, scale - 1);
}

F expm1(F x) {
	if (RARELY(fabs(x) > EXP_LIMIT))
		return exp(x) - 1;
	return copysign(tame_expm1(x, false), x);
}

// e^x / 2, which overflows later than e^x.
static F halved_exp(F x) {
#if RELAXED_FLOAT
	return native_exp2(fma(x, LOG2_E, -1.0f));
#else
	return exp2_product(x, LOG2_E, LOG2_E_LOW, -1);
#endif
}

F sinh(F x) {
	F a = fabs(x);
	if (RARELY(a > EXP_LIMIT))
		return copysign(halved_exp(a), x);
	F q = tame_expm1(a, false);
	return copysign(0.5f * (q + tame_quotient(q, q + 1)), x);
}

F cosh(F x) {
	F h = halved_exp(fabs(x));
	return fma((F)0.25f, tame_reciprocal(h), h);
}

F tanh(F x) {
	F saturated = BY_WIDTH(10.0f, 20.0);
	F q = tame_expm1(2 * at_most(fabs(x), saturated), true);
	return copysign(tame_quotient(q, q + 2), x);
}
