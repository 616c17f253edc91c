// Sine, cosine and tangent. An angle is reduced to a number of quadrants, of which only the low two
// bits count, and a rest of at most half a quadrant.

// r + r z p, keeping the sign of a zero r whatever that of p.
static F odd_series(F r, F z, F p) { return fma(fma(z, p, (F)0), r, r); }

// The 32 bits of two_over_pi_bits that start at a given one.
static uint two_over_pi_at(uint bit) {
	uint word = bit / 32, shift = bit % 32;
	return two_over_pi_bits[word] << shift | two_over_pi_bits[word + 1] >> 1 >> (31 - shift);
}

static U two_over_pi_word(uint bit) {
	return BY_WIDTH(two_over_pi_at(bit), upsample(two_over_pi_at(bit), two_over_pi_at(bit + 32)));
}

// Payne and Hanek's reduction. It multiplies the significand by three words of 2/pi, from the
// first bit whose product is no multiple of four. No number is so near a multiple of a quadrant
// that the second word of the product would lose bits that count.
static F reduce_long(F x, private U *quadrants) {
	U magnitude = as_U(fabs(x)), m = (magnitude & FRACTION_MASK) + FRACTION_MASK + 1;
	uint bit = (uint)(magnitude >> FRACTION_BITS) - (EXPONENT_BIAS + FRACTION_BITS + 2 - 64);
	U second = two_over_pi_word(bit + BITS);
	U lower = m * second + mul_hi(m, two_over_pi_word(bit + 2 * BITS));
	U upper = m * two_over_pi_word(bit) + mul_hi(m, second) + (lower < m * second);

	S fraction = as_S(upper << 2) >> 2;
	U count = (upper - as_U(fraction)) >> (BITS - 2);
	*quadrants = x < 0 ? -count : count;
	F high = (F)fraction, word = BY_WIDTH(0x1p-32f, 0x1p-64);
	F low = fma((F)lower, word, (F)(fraction - (S)high));
	F r = fma(high, PI, fma(low, PI, high * PI_LOW)) * (2 * word);
	return flip_sign(r, as_U(x)) + (x - x); // NaN for an infinity
}

// Cody and Waite's reduction, for angles at which three parts of a quadrant are exact enough.
static F reduce_short(F x, private U *quadrants) {
	F rounded = fma(x, 2 * INVERSE_PI, ROUNDER), n = rounded - ROUNDER;
	*quadrants = as_U(rounded);
	return fma(n, -QUADRANT_LOW, fma(n, -QUADRANT_MIDDLE, fma(n, -QUADRANT_HIGH, x)));
}

static bool is_long_angle(F x) { return fabs(x) > BY_WIDTH(0x1p17f, 0x1p40); }

static F reduce_angle(F x, private U *quadrants) {
	F r = reduce_short(x, quadrants);
	if (RARELY(is_long_angle(x)))
		r = reduce_long(x, quadrants);
	return r;
}

static F sin_reduced(F r) { return odd_series(r, r * r, sin_series(r * r)); }

static F cos_reduced(F r) { return fma(r * r, cos_series(r * r), (F)1); }

static F sin_quadrants(F r, U quadrants) {
	F sine = sin_reduced(r), cosine = cos_reduced(r);
	return flip_sign(quadrants & 1 ? cosine : sine, quadrants << (BITS - 2));
}

static F tan_quadrants(F r, U quadrants) {
	F sine = sin_reduced(r), cosine = cos_reduced(r);
	F ratio = tame_quotient(quadrants & 1 ? -cosine : sine, quadrants & 1 ? sine : cosine);
	return GOCL_CPU || r != 0 ? ratio : r; // a corrected quotient loses the sign of zero
}

// Relaxed maths asks only for an absolute error of 2^-11.
#define RELAXED_ANGLES (RELAXED_FLOAT && (GOCL_CPU || GOCL_NVIDIA))

// The rare path comes last, so that a sine and a cosine of one angle can share all that is before it.
static F shifted_sine(F x, U extra_quadrants) {
	U quadrants;
	F r = reduce_short(x, &quadrants), sine = sin_quadrants(r, quadrants + extra_quadrants);
	if (RARELY(is_long_angle(x))) {
		r = reduce_long(x, &quadrants);
		sine = sin_quadrants(r, quadrants + extra_quadrants);
	}
	return sine;
}

F sin(F x) {
#if RELAXED_ANGLES
	return native_sin(x);
#else
	return shifted_sine(x, 0);
#endif
}

F cos(F x) {
#if RELAXED_ANGLES
	return native_cos(x);
#else
	return shifted_sine(x, 1);
#endif
}

F sincos(F x, private F *cosine) {
#if RELAXED_ANGLES
	*cosine = native_cos(x);
	return native_sin(x);
#else
	U quadrants;
	F r = reduce_angle(x, &quadrants);
	*cosine = sin_quadrants(r, quadrants + 1);
	return sin_quadrants(r, quadrants);
#endif
}

F tan(F x) {
#if RELAXED_ANGLES
	return native_tan(x);
#else
	U quadrants;
	F r = reduce_angle(x, &quadrants);
	return tan_quadrants(r, quadrants);
#endif
}

// sin(pi a), for a within a half of zero.
static F sinpi_reduced(F a) {
	F w = fma(-a, a, (F)0.25f);
	return a * fma(w, sinpi_series(w), (F)2);
}

// What is left of |x| half turns, within one of zero, without the whole turns.
static F within_turn(F x) { return fma(rint(0.5f * fabs(x)), (F)-2, fabs(x)); }

F sinpi(F x) {
	// Each step is exact, and gives no -0.
	F t = within_turn(x), a = fabs(t) > 0.5f ? copysign((F)1, t) - t : t;
	return flip_sign(sinpi_reduced(a), as_U(x));
}

F cospi(F x) { return sinpi_reduced(0.5f - fabs(within_turn(x))); }

// The zeros of sinpi and cospi have just the signs that this needs.
F tanpi(F x) { return sinpi(x) / cospi(x); }
