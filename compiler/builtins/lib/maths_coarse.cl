// The half_ and native_ functions, which exist for float alone. half_ may be off by 8192 ulp and
// may flush denormals, but keeps every other special case. native_ promises nothing: on a GPU it is
// the instruction, and on the CPU it keeps 16 bits or more, as programs written for GPUs assume.

static F coarse_exp2(F x) {
#if GOCL_CPU
	F rounded = x + ROUNDER, f = x - (rounded - ROUNDER);
	return exp2_join(fma(f, coarse_exp2_series(f), (F)1), rounded, x, 1);
#else
	return __gocl_approx_exp2(x);
#endif
}

// A GPU's instruction will not do here: its error near 1 is absolute.
static F coarse_log2(F x) {
	F exponent, f = split_for_log(x, &exponent) - 1;
	return fma(f, coarse_log2_series(f), exponent);
}

F half_exp2(F x) { return coarse_exp2(x); }
F half_exp(F x) { return coarse_exp2(x * LOG2_E); }
F half_exp10(F x) { return coarse_exp2(x * LOG2_10); }
F half_log2(F x) { return coarse_log2(x); }
F half_log(F x) { return coarse_log2(x) * LN_2; }
F half_log10(F x) { return coarse_log2(x) * LOG10_2; }
F half_recip(F x) { return __gocl_approx_rcp(x); }
F half_rsqrt(F x) { return __gocl_approx_rsqrt(x); }
F half_sqrt(F x) { return __gocl_relaxed_sqrt(x); }
F half_divide(F x, F y) { return __gocl_relaxed_divide(x, y); }

F half_powr(F x, F y) {
	F exponent, m = split_for_log(x, &exponent);
	return coarse_exp2(y * fma(log1p_reduced(m - 1), LOG2_E, exponent));
}

// Relative accuracy at every zero up to 2^16 takes the whole reduction, which leaves little to save.
F half_sin(F x) { return sin(x); }
F half_cos(F x) { return cos(x); }
F half_tan(F x) { return tan(x); }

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
F native_sqrt(F x) { return __gocl_relaxed_sqrt(x); }
F native_recip(F x) { return GOCL_CPU ? __gocl_relaxed_divide(1.0f, x) : __gocl_approx_rcp(x); }
F native_divide(F x, F y) { return GOCL_CPU ? __gocl_relaxed_divide(x, y) : x * __gocl_approx_rcp(y); }

F native_rsqrt(F x) {
	F y = __gocl_approx_rsqrt(x);
#if GOCL_CPU
	// One step of Newton's, unless the estimate is zero or infinite.
	F miss = fma(-x * y, y, 1.0f);
	y = miss > -1 ? fma(0.5f * y, miss, y) : y;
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

F native_tan(F x) { return native_divide(native_sin(x), native_cos(x)); }
