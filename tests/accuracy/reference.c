// The maths functions in long double, from the C library, with OpenCL's special cases.
#define _GNU_SOURCE
#include <limits.h>
#include <math.h>
#include <string.h>

#include "reference.h"

typedef long double real;

static real sin_half_turns(real x) {
	real r = remainderl(x, 2);
	if (fabsl(r) > 0.5L)
		r = copysignl(1, r) - r;
	return r == 0 ? copysignl(0, x) : sinl(M_PIl * r);
}

static real cos_half_turns(real x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

static real positive_power(real x, real y) {
	int undefined = x < 0 || isnan(x) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
	return undefined ? NAN : powl(fabsl(x), y);
}

static real root(real x, real n) {
	int odd = fmodl(n, 2) != 0;
	return n == 0 || (x < 0 && !odd) ? NAN : copysignl(powl(fabsl(x), 1 / n), odd ? x : 1);
}

static real fraction(real x, struct format f) {
	return x == 0 || isinf(x) ? copysignl(0, x) : isnan(x) ? x : fminl(x - floorl(x), 1 - ldexpl(1, -f.digits));
}

static int exponent_of(real x) { return x == 0 || !isfinite(x) ? 0 : ilogbl(x) + 1; }

static real ulp_of(real x, struct format f) {
	int exponent = x == 0 ? INT_MIN : ilogbl(x);
	return ldexpl(1, (exponent < 1 - f.bias ? 1 - f.bias : exponent) - f.digits + 1);
}

static real next(real x, real y, struct format f) {
	if (isnan(x) || isnan(y) || x == y)
		return x == y ? y : NAN;
	if (isinf(x))
		return copysignl(ldexpl(1 - ldexpl(1, -f.digits), f.bias + 1), x);
	real r = x + copysignl(ulp_of(nextafterl(x, y), f), y - x);
	return r == 0 ? copysignl(0, x) : r;
}

// The C library's remquo gives only three bits.
static int quotient_bits(real x, real y) {
	if (isnan(remainderl(x, y)))
		return 0;
	real a = fmodl(fabsl(x), 256 * fabsl(y));
	int bits = isinf(y) ? 0 : (int)rintl((a - remainderl(a, fabsl(y))) / fabsl(y)) & 127;
	return !signbit(x) == !signbit(y) ? bits : -bits;
}

static int gamma_sign(real x) {
	return x > 0 ? 1 : !(x < 0) || x == floorl(x) ? 0 : fmodl(floorl(x), 2) == 0 ? 1 : -1;
}

#define FUNCTIONS \
	LIBM(acos) LIBM(acosh) LIBM(asin) LIBM(asinh) LIBM(atan) LIBM(atanh) LIBM(cbrt) LIBM(ceil) LIBM(cos) \
	LIBM(cosh) LIBM(erf) LIBM(erfc) LIBM(exp) LIBM(exp2) LIBM(exp10) LIBM(expm1) LIBM(floor) LIBM(lgamma) \
	LIBM(log) LIBM(log2) LIBM(log10) LIBM(log1p) LIBM(logb) LIBM(rint) LIBM(round) LIBM(sin) LIBM(sinh) \
	LIBM(sqrt) LIBM(tan) LIBM(tanh) LIBM(tgamma) LIBM(trunc) \
	FUNCTION(acospi, acosl(x) / M_PIl) \
	FUNCTION(asinpi, asinl(x) / M_PIl) \
	FUNCTION(atanpi, atanl(x) / M_PIl) \
	FUNCTION(atan2, atan2l(x, y)) \
	FUNCTION(atan2pi, atan2l(x, y) / M_PIl) \
	FUNCTION(cospi, cos_half_turns(x)) \
	FUNCTION(sinpi, sin_half_turns(x)) \
	FUNCTION(tanpi, sin_half_turns(x) / cos_half_turns(x)) \
	FUNCTION(divide, x / y) \
	FUNCTION(recip, 1 / x) \
	FUNCTION(rsqrt, 1 / sqrtl(x)) \
	FUNCTION(hypot, hypotl(x, y)) \
	FUNCTION(pow, powl(x, y)) \
	FUNCTION(powr, positive_power(x, y)) \
	FUNCTION(rootn, root(x, y)) \
	FUNCTION(fdim, fdiml(x, y)) \
	FUNCTION(fmod, fmodl(x, y)) \
	FUNCTION(remainder, remainderl(x, y)) \
	FUNCTION(quotient_bits, quotient_bits(x, y)) \
	FUNCTION(fract, fraction(x, f)) \
	FUNCTION(modf, modfl(x, &y)) \
	FUNCTION(significand, ldexpl(x, -exponent_of(x))) \
	FUNCTION(exponent, exponent_of(x)) \
	FUNCTION(ilogb, isnan(x) ? INT_MAX : x == 0 ? INT_MIN : ilogbl(x)) \
	FUNCTION(ldexp, ldexpl(x, (int)y)) \
	FUNCTION(nextafter, next(x, y, f)) \
	FUNCTION(maxmag, fmaxmagl(x, y)) \
	FUNCTION(minmag, fminmagl(x, y)) \
	FUNCTION(gamma_sign, gamma_sign(x)) \
	FUNCTION(nan, NAN)
#define LIBM(name) FUNCTION(name, name##l(x))

#define FUNCTION(name, value) static real exact_##name(real x, real y, struct format f) { return value; }
FUNCTIONS
#undef FUNCTION

#define FUNCTION(name, value) {#name, exact_##name},
static const struct {
	const char *name;
	real (*exact)(real, real, struct format);
} functions[] = {FUNCTIONS};

int find_function(const char *name) {
	for (unsigned i = 0; i < sizeof functions / sizeof *functions; i++)
		if (strcmp(functions[i].name, name) == 0)
			return i;
	return -1;
}

struct verdict judge(int function, struct format f, double x, double y, double got) {
	real want = functions[function].exact(x, y, f), overflow = ldexpl(1, f.bias + 1);
	struct verdict v = {(double)want, INFINITY};
	if (isnan(want) || isnan(got))
		v.ulps = isnan(want) && isnan(got) ? 0 : INFINITY;
	else if (!signbit(want) != !signbit(got))
		v.ulps = INFINITY;
	else if (want == 0 || isinf(want))
		v.ulps = got == want ? 0 : INFINITY;
	else if (isinf(got))
		v.ulps = fmaxl(overflow - fabsl(want), 0) / ulp_of(want, f);
	else
		v.ulps = fabsl(got - want) / ulp_of(want, f);
	return v;
}
