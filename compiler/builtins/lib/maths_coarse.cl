// The half_ and native_ functions, which exist for float alone. half_ may be off by 8192 ulp and
// may flush denormals, but keeps every other special case. native_ promises nothing: on a GPU it is
// the instruction, and on the CPU it keeps 16 bits or more, as programs written for GPUs assume.

static F coarse_exp2(F x) {
#if GOCL_CPU
	// At the bounds the scale is zero and infinity, so that there is no rare path.
	F bounded = at_most(at_least(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1), n = floor(bounded), f = bounded - n;
	return fma(fma(f, f, -f), coarse_exp2_series(f), f + 1) * as_T(as_U(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
#else
	return __gocl_approx_exp2(x);
#endif
}

static F coarse_log2(F x) {
#if GOCL_NVIDIA
	// The instruction's error is absolute, so it will not do near 1.
	F f = x - 1;
	return fabs(f) < 0x1p-6f ? f * fma(f, -0.5f * LOG2_E, LOG2_E) : __gocl_approx_log2(x);
#else
	F exponent, f = split_for_log(x, &exponent) - 1;
	return fma(f, coarse_log2_series(f), exponent);
#endif
}

F half_exp2(F x) { return coarse_exp2(x); }
F half_exp(F x) { return coarse_exp2(x * LOG2_E); }
F half_exp10(F x) { return coarse_exp2(x * LOG2_10); }
F half_log2(F x) { return coarse_log2(x); }
F half_log(F x) { return coarse_log2(x) * LN_2; }
F half_log10(F x) { return coarse_log2(x) * LOG10_2; }
F half_recip(F x) { return __gocl_approx_rcp(x); }
F half_rsqrt(F x) { return __gocl_approx_rsqrt(x); }
F half_sqrt(F x) { return __gocl_approx_sqrt(x); }
F half_divide(F x, F y) { return __gocl_relaxed_divide(x, y); }

// A power multiplies the logarithm's error by up to 128.
F half_powr(F x, F y) {
#if GOCL_NVIDIA
	F f = x - 1;
	return coarse_exp2(y * (fabs(f) < 0.25f ? f * relaxed_log2_series(f) : __gocl_approx_log2(x)));
#else
	F exponent, f = split_for_log(x, &exponent) - 1;
	return coarse_exp2(y * fma(f, relaxed_log2_series(f), exponent));
#endif
}

// x / pi - n, with no loss near zero for x up to 2^16. Beyond, it only keeps within the limit.
static F half_turns_past(F x, F n, F limit) {
	F a = fma(x, INVERSE_PI_LOW, fma(x, INVERSE_PI_MIDDLE, fma(x, INVERSE_PI_HIGH, -n)));
	return at_most(at_least(a, -limit), limit);
}

// sin(x - n pi), negated if the integer in rounded is odd.
static F coarse_sine(F x, F n, F rounded) {
	F a = half_turns_past(x, n, 0.5f), w = fma(-a, a, 0.25f);
	return as_T(as_U(a * fma(w, coarse_sinpi_series(w), 2.0f)) ^ as_U(rounded) << (BITS - 1));
}

F half_sin(F x) {
	F rounded = fma(x, INVERSE_PI, ROUNDER);
	return coarse_sine(x, rounded - ROUNDER, rounded);
}

F half_cos(F x) {
	F rounded = fma(x, INVERSE_PI, 0.5f) + ROUNDER;
	return coarse_sine(x, rounded - ROUNDER - 0.5f, rounded);
}

// tan(pi a), a quadrant further on if the number in quadrants is odd.
static F coarse_tangent(F a, F quadrants) {
	F run = fma(-a, a, 0.25f), rise = a * coarse_tanpi_series(run);
	bool odd = as_U(quadrants) & 1;
	return native_divide(odd ? -run : rise, odd ? rise : run);
}

F half_tan(F x) {
	F quadrants = fma(x, INVERSE_PI, ROUNDER / 2);
	return coarse_tangent(half_turns_past(x, quadrants - ROUNDER / 2, 0.26f), quadrants);
}

F native_log2(F x) {
#if GOCL_CPU
	return coarse_log2(x);
#else
	return __gocl_approx_log2(x);
#endif
}

F native_exp2(F x) { return half_exp2(x); }
F native_exp(F x) { return half_exp(x); }
F native_exp10(F x) { return half_exp10(x); }
F native_log(F x) { return native_log2(x) * LN_2; }
F native_log10(F x) { return native_log2(x) * LOG10_2; }
F native_powr(F x, F y) { return native_exp2(y * native_log2(x)); }
F native_sqrt(F x) { return __gocl_approx_sqrt(x); }
F native_recip(F x) { return GOCL_CPU ? __gocl_relaxed_divide(1.0f, x) : __gocl_approx_rcp(x); }
F native_divide(F x, F y) { return GOCL_CPU ? __gocl_relaxed_divide(x, y) : x * __gocl_approx_rcp(y); }

F native_rsqrt(F x) {
	F y = __gocl_approx_rsqrt(x);
#if GOCL_CPU
	// One step of Newton's. The bound keeps an estimate of zero or infinity as it is.
	y *= fmax(fma(-0.5f * x * y, y, 1.5f), 0.5f);
#endif
	return y;
}

// The part of a turn, within a half of zero, in an angle of any size.
static F part_of_turn(F x) {
	F turns = x * (INVERSE_PI / 2);
	return turns - rint(turns);
}

F native_sin(F x) {
#if GOCL_CPU
	F t = part_of_turn(x);
	return t * fma(-t, t, 0.25f) * sin_turns_series(t * t);
#else
	return __gocl_approx_sin(x);
#endif
}

F native_cos(F x) {
#if GOCL_CPU
	F t = part_of_turn(x);
	return fma(t * t, cos_turns_series(t * t), 1.0f);
#else
	return __gocl_approx_cos(x);
#endif
}

F native_tan(F x) {
#if GOCL_CPU
	F quadrants = fma(x, INVERSE_PI, ROUNDER / 2);
	return coarse_tangent(fma(x, INVERSE_PI_MIDDLE, fma(x, INVERSE_PI_HIGH, ROUNDER / 2 - quadrants)), quadrants);
#else
	return native_divide(native_sin(x), native_cos(x));
#endif
}
