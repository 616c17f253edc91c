// Powers and roots.

// log2(x) as the result plus *low, to about 6 more bits than a float has, or 11 more than a
// double: a power multiplies the error by its own exponent. *low is within 1% of the result.
static F extended_log2(F x, private F *low) {
	F exponent, f = split_for_log(x, &exponent) - 1;
	F inverse = tame_reciprocal(f + 2);
	F s = f * inverse, z = s * s;
	F s_low = fma(-s, f, fma(s, (F)-2, f)) * inverse;
	F high = fma(s, 2 * LOG2_E, exponent);
	F rest = fma(s_low, fma(z, 2 * LOG2_E, 2 * LOG2_E), fma(s, 2 * LOG2_E, exponent - high));
#if BITS == 32
	*low = fma(s, fma(z, log2_cubic_series(z), 2 * LOG2_E_LOW), rest);
	return high;
#else
	F cube = s * z, cube_low = fma(s, fma(s, s, -z), fma(s, z, -cube));
	F higher = fma(cube, LOG2_CUBIC, high);
	rest = fma(cube_low, LOG2_CUBIC, fma(s, 2 * LOG2_E_LOW, rest)) + fma(cube, LOG2_CUBIC, high - higher);
	*low = fma(cube, fma(z, log2_quintic_series(z), LOG2_CUBIC_LOW), rest);
	return higher;
#endif
}

// Splits y (high + low) as exp2_split does, where low may carry into the integer.
static F exp2_split_extended(F y, F high, F low, private F *rounded) {
	*rounded = fma(y, high + low, ROUNDER);
	return fma(y, low, fma(y, high, ROUNDER - *rounded));
}

// 2^(y (high + low)).
static F exp2_extended(F y, F high, F low) {
	F rounded, f = exp2_split_extended(y, high, low, &rounded);
	return exp2_join(exp2_fraction(f), rounded, y * high, 1);
}

// The special cases of powr are those of this formula.
static F positive_power(F x, F y) {
#if RELAXED_FLOAT
	return relaxed_exp2(y * relaxed_log2(x));
#else
	F low, high = extended_log2(x, &low);
	return exp2_extended(y, high, low);
#endif
}

F powr(F x, F y) { return positive_power(x, y); }

F pow(F x, F y) {
	F r = positive_power(fabs(x), y);
	if (RARELY(!((x > 0) & (GOCL_FINITE || r == r)))) {
		bool whole = rint(y) == y, odd = whole & (2 * rint(0.5f * y) != y);
		r = (y == 0) | (fabs(x) == 1) & (y == y) | (x == 1) ? 1 : r;
		r = odd ? copysign(r, x) : r;
		r = (x < 0) & (x >= -GREATEST_FINITE) & !whole ? NAN : r;
	}
	// Squares are exact.
	return y == 2 ? x * x : r;
}

// |x|^(y (1 + excess)) with the sign that an n-th power or root has, for an excess of about an ulp.
static F signed_power(F x, F y, F excess, int n) {
#if RELAXED_FLOAT
	F r = positive_power(fabs(x), y);
#else
	F low, high = extended_log2(fabs(x), &low);
	F r = exp2_extended(y, high, fma(high + low, excess, low));
#endif
	return n & 1 ? copysign(r, x) : r;
}

// x^n for n from 0 to 7.
static F short_product(F x, int n) {
	F square = x * x;
	return (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? square * square : 1);
}

// pow for a constant y that is a small multiple of a half, so that all but a few operations fold away.
F __gocl_simple_power(F x, F y) {
	if (y == rint(y))
		return short_product(y < 0 ? 1 / x : x, fabs(y));
	// Unlike the root, these powers are positive at -0 and at minus infinity.
	F root = x == -INFINITY ? INFINITY : fabs(sqrt(x));
	if (y > 0)
		return y > 1 ? fabs(x) * root : root;
	return y < -1 ? 1 / root / fabs(x) : 1 / root;
}

F pown(F x, int n) {
	if ((uint)n < 8)
		return short_product(x, n);
	F y = (F)n;
	F excess = BITS == 32 ? ((F)(n & ~255) - y + (F)(n & 255)) * tame_reciprocal(y) : 0;
	return signed_power(x, y, excess, n);
}

F rootn(F x, int n) {
	F y = tame_reciprocal((F)n);
	F r = signed_power(x, y, fma(-y, (F)n, (F)1), n);
	return (n == 0) | (x < 0) & !(n & 1) ? NAN : r;
}

F cbrt(F x) {
	F exponent, m = split_for_log(fabs(x), &exponent);
	F rounded = fma(exponent, ONE_THIRD, ROUNDER);
	F spare = fma(rounded - ROUNDER, (F)-3, exponent);
	F a = scale_tamely(m, spare + ROUNDER);
#if GOCL_NVIDIA
	F r = __gocl_approx_exp2(__gocl_approx_log2((float)a) * (-1.0f / 3));
#else
	F r = inverse_cbrt_series(a);
#endif
	// Each step for a^(-1/3) triples the bits, and none divides. NVIDIA's estimate is a step ahead.
	for (int step = GOCL_NVIDIA; step < BY_WIDTH(1, 2); step++) {
		F miss = fma(-a * r, r * r, (F)1);
		r = fma(r * miss, fma(miss, 2 * ONE_THIRD * ONE_THIRD, ONE_THIRD), r);
	}
	F root = a * (r * r);
	if (!RELAXED_FLOAT)
		root = fma(fma(root * root, -root, a), r * r * ONE_THIRD, root);
	root = scale_tamely(root, rounded);
	return fabs(exponent) <= GREATEST_FINITE ? copysign(root, x) : x + x;
}

F rsqrt(F x) {
#if HARDWARE_RELAXED
	return __gocl_approx_rsqrt(x);
#elif BITS == 32 && GOCL_NVIDIA
	bool denormal = x < LEAST_NORMAL;
	F y = __gocl_approx_rsqrt(denormal ? x * 0x1p24f : x);
	return denormal ? y * 0x1p12f : y;
#else
	F y = __gocl_approx_rsqrt((float)x);
	F miss = fma(-x * y, y, (F)1);
	// The estimate may be poor for zero, infinity, and all else that is no normal float.
	if (RARELY(!(fabs(miss) < (GOCL_NVIDIA ? 0x1p-20f : 0x1p-10f))))
		return 1 / sqrt(x);
	y = fma(y * miss, fma(miss, (F)0.375f, (F)0.5f), y);
#if BITS == 64 && !GOCL_NVIDIA
	y = fma(0.5f * y, fma(-x * y, y, (F)1), y);
#endif
	return y;
#endif
}

F hypot(F x, F y) {
	F squares = fma(x, x, y * y);
	if (RARELY(!((squares > BY_WIDTH(0x1p-100f, 0x1p-900)) & (squares <= GREATEST_FINITE)))) {
		F up = BY_WIDTH(0x1p96f, 0x1p700), down = BY_WIDTH(0x1p-96f, 0x1p-700);
		F scale = squares < 1 ? up : down, a = x * scale, b = y * scale;
		F r = sqrt(fma(a, a, b * b)) * (squares < 1 ? down : up);
		return (fabs(x) == INFINITY) | (fabs(y) == INFINITY) ? INFINITY : r;
	}
	return tame_root(squares);
}
