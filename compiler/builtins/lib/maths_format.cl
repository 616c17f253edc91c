// The floating-point formats, and the functions that only take them apart.
//
// The maths files are written once for float and double. Their common path has no
// table and no branch; all else waits behind RARELY, which a whole gang usually skips.
// Float code never uses double.

#define RARELY(condition) __builtin_expect(condition, 0)

#define FRACTION_BITS BY_WIDTH(23, 52)
#define EXPONENT_BIAS BY_WIDTH(127, 1023)
#define FRACTION_MASK BY_WIDTH(0x7fffffu, 0xffffffffffffful)
#define SIGN_MASK BY_WIDTH(0x80000000u, 0x8000000000000000ul)
#define LEAST_NORMAL BY_WIDTH(0x1p-126f, 0x1p-1022)
#define GREATEST_FINITE BY_WIDTH(0x1.fffffep127f, 0x1.fffffffffffffp1023)
// Every number from here on is an integer. It also scales any denormal to a normal.
#define WHOLE_NUMBERS BY_WIDTH(0x1p23f, 0x1p52)

// Adding ROUNDER to a number below WHOLE_NUMBERS / 2 rounds it to an integer, which the sum's low
// bits then hold in two's complement. Variables called "rounded" hold such sums.
#define ROUNDER BY_WIDTH(0x1.8p23f, 0x1.8p52)

// Whether -cl-unsafe-math-optimizations widens the limits, which it does for float alone.
#define RELAXED_FLOAT (BITS == 32 && GOCL_RELAXED)

// Whether x is anything but a positive normal number. AVX2 has only signed comparisons.
static bool is_unusual(F x) { return as_S(as_U(x) + as_U(LEAST_NORMAL)) < 2 * as_S(LEAST_NORMAL); }

// The signed number above a significand's bits.
static F top_field(U bits) {
#if BITS == 32
	return (F)(as_S(bits) >> FRACTION_BITS);
#else
	// AVX2 can neither shift nor convert a signed 64-bit integer.
	return as_T(bits >> FRACTION_BITS ^ as_U(WHOLE_NUMBERS + 2048)) - (WHOLE_NUMBERS + 2048);
#endif
}

// The integer in a rounded sum, if it is within the range of exponents, or twice that.
static int integer_in(F rounded) { return (short)as_U(rounded); }

// n is the exponent of a normal number.
static F power_of_two(int n) { return as_T((U)(n + EXPONENT_BIAS) << FRACTION_BITS); }

// m 2^n, for the n in rounded, if m and the result are normal.
static F scale_tamely(F m, F rounded) { return as_T(as_U(m) + (as_U(rounded) << FRACTION_BITS)); }

// m 2^n, rounded once, for m near 1 and n up to twice the range of exponents.
static F scale_widely(F m, int n) { return m * power_of_two(n >> 1) * power_of_two(n - (n >> 1)); }

// x, negated if the top bit of sign is set.
static F flip_sign(F x, U sign) { return as_T(as_U(x) ^ (sign & SIGN_MASK)); }

// Unlike fmin and fmax, these keep a NaN.
static F at_most(F x, F limit) { return limit < x ? limit : x; }
static F at_least(F x, F limit) { return x < limit ? limit : x; }

// a / b, all but correctly rounded, if b and its reciprocal are normal.
static F tame_quotient(F a, F b) {
#if BITS == 32 && !GOCL_CPU
	F inverse = __gocl_approx_rcp(b);
	F q = a * inverse;
	return fma(fma(-b, q, a), inverse, q);
#else
	return a / b;
#endif
}

// 1 / x within an ulp, if x is normal or infinite. It may flush a denormal result.
static F tame_reciprocal(F x) {
#if BITS == 32 && GOCL_NVIDIA
	return __gocl_approx_rcp(x);
#else
	return 1 / x;
#endif
}

// sqrt(x), all but correctly rounded, if x is normal or zero; NaN if it is negative.
static F tame_root(F x) {
#if BITS == 32 && !GOCL_CPU
	F inverse = __gocl_approx_rsqrt(x);
	F root = x * inverse;
	return x == 0 ? x : fma(fma(-root, root, x), 0.5f * inverse, root);
#else
	return sqrt(x);
#endif
}

F frexp(F x, private int *exponent) {
	bool denormal = fabs(x) < LEAST_NORMAL;
	bool ordinary = (x != 0) & (fabs(x) <= GREATEST_FINITE);
	U bits = as_U(denormal ? x * WHOLE_NUMBERS : x);
	int field = (int)((bits & ~SIGN_MASK) >> FRACTION_BITS);
	*exponent = ordinary ? field - (denormal ? EXPONENT_BIAS - 1 + FRACTION_BITS : EXPONENT_BIAS - 1) : 0;
	return ordinary ? as_T((bits & (SIGN_MASK | FRACTION_MASK)) | as_U((F)0.5f)) : x;
}

F ldexp(F x, int n) {
	if (RARELY((n >= EXPONENT_BIAS) | (n <= -EXPONENT_BIAS))) {
		int exponent;
		F m = frexp(x, &exponent);
		exponent += clamp(n, -4 * EXPONENT_BIAS, 4 * EXPONENT_BIAS);
		return scale_widely(m, clamp(exponent, -EXPONENT_BIAS - FRACTION_BITS - 3, EXPONENT_BIAS + 3));
	}
	return x * power_of_two(n);
}

int ilogb(F x) {
	if (RARELY(is_unusual(fabs(x))))
		return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : fabs(x) == INFINITY ? INT_MAX : (int)logb(x);
	return (int)(as_U(fabs(x)) >> FRACTION_BITS) - EXPONENT_BIAS;
}

F logb(F x) {
	F a = fabs(x);
	if (RARELY(is_unusual(a)))
		return a == 0 ? -INFINITY : a < 1 ? top_field(as_U(a * WHOLE_NUMBERS)) - (EXPONENT_BIAS + FRACTION_BITS) : a * a;
	return top_field(as_U(a)) - EXPONENT_BIAS;
}

T nextafter(T x, T y) {
	U step = (x < y) == (x > 0) ? (U)1 : (U)-1;
	T next = x == 0 ? copysign(as_T((U)1), y) : as_T((U)(as_U(x) + step));
	return (x != x) | (y != y) ? x + y : x == y ? y : next;
}

half nan(ushort code) { return as_half((ushort)(code & 0x1ff | 0x7e00)); }
float nan(uint code) { return as_float(code & 0x3fffff | 0x7fc00000); }
double nan(ulong code) { return as_double(code & 0x7fffffffffffful | 0x7ff8000000000000ul); }

// Adding a whole half would carry the number just below it up to 1.
F round(F x) { return trunc(x + copysign(as_T(as_U((F)0.5f) - 1), x)); }

T fract(T x, private T *whole) {
	T below = floor(x), part = x - below;
	*whole = below;
	part = part == 1 ? as_T((U)(as_U((T)1) - 1)) : part;
	return (x == 0) | (fabs(x) == INFINITY) ? copysign((T)0, x) : part;
}

F modf(F x, private F *whole) {
	*whole = trunc(x);
	return copysign(fabs(x) == INFINITY ? 0 : x - trunc(x), x);
}

F fdim(F x, F y) { return x <= y ? 0 : x - y; }

F maxmag(F x, F y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }

F minmag(F x, F y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
