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

// Cody and Waite's reduction, while three parts of a quadrant are exact enough.
static F reduce_angle(F x, private U *quadrants) {
	F rounded = fma(x, 2 * INVERSE_PI, ROUNDER), n = rounded - ROUNDER;
	F r = fma(n, -QUADRANT_LOW, fma(n, -QUADRANT_MIDDLE, fma(n, -QUADRANT_HIGH, x)));
	*quadrants = as_U(rounded);
	if (RARELY(fabs(x) > BY_WIDTH(0x1p17f, 0x1p40)))
		r = reduce_long(x, quadrants);
	return r;
}

// Reduces pi x. Only the last multiplication rounds.
static F reduce_half_turns(F x, private U *quadrants) {
	F within_turn = fma(rint(0.5f * x), (F)-2, x);
	F rounded = fma(within_turn, (F)2, ROUNDER);
	F f = fma(rounded - ROUNDER, (F)-0.5f, within_turn);
	*quadrants = as_U(rounded);
	return fma(f, PI, f * PI_LOW);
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
#define RELAXED_ANGLES (BITS == 32 && GOCL_RELAXED && (GOCL_CPU || GOCL_NVIDIA))

static F sine_and_cosine(F x, private F *cosine) {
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

F sincos(F x, private F *cosine) { return sine_and_cosine(x, cosine); }

F sin(F x) {
	F cosine;
	return sine_and_cosine(x, &cosine);
}

F cos(F x) {
	F cosine;
	sine_and_cosine(x, &cosine);
	return cosine;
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

F sinpi(F x) {
	U quadrants;
	F r = reduce_half_turns(x, &quadrants);
	F sine = sin_quadrants(r, quadrants);
	return sine == 0 ? copysign(sine, x) : sine;
}

F cospi(F x) {
	U quadrants;
	F r = reduce_half_turns(x, &quadrants);
	return sin_quadrants(r, quadrants + 1) + 0; // never -0
}

// The zeros of sinpi and cospi have just the signs that this needs.
F tanpi(F x) { return sinpi(x) / cospi(x); }
