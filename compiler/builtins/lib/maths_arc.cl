// Inverse trigonometric functions. Each helper gives its angle in units of which a radian is unit
// and a right angle is right, so that the functions in half turns have exact special values.

// asin(|x|) if |x| is at most a half, and else half of acos(|x|).
static F small_arc(F x) {
	F a = fabs(x);
	bool outer = a > 0.5f;
	F z = outer ? fma(a, (F)-0.5f, (F)0.5f) : a * a;
	F root = tame_root(z), s = outer ? root : a;
	return fma(s * z, RELAXED_FLOAT ? relaxed_asin_series(z) : asin_series(z), s);
}

static F arc_sine(F x, F unit, F right) {
	F arc = small_arc(x);
	return copysign(fabs(x) > 0.5f ? fma(arc, -2 * unit, right) : arc * unit, x);
}

static F arc_cosine(F x, F unit, F right) {
	F arc = copysign(small_arc(x), x);
	bool outer = fabs(x) > 0.5f;
	return fma(arc, outer ? 2 * unit : -unit, outer ? (x < 0 ? 2 * right : 0) : right);
}

// atan(t) for t from 0 to 1, or its complement if steep.
static F arc_of_slope(F t, bool steep, F unit, F right) {
	F z = t * t, arc = fma(t * z, RELAXED_FLOAT ? relaxed_atan_series(z) : atan_series(z), t);
	return steep ? fma(arc, -unit, right) : arc * unit;
}

static F arc_tangent(F x, F unit, F right) {
	F a = fabs(x);
#if BITS == 32
	F inverse = tame_reciprocal(a);
	return copysign(arc_of_slope(a > 1 ? inverse : a, a > 1, unit, right), x);
#else
	// Measuring from the nearest axis or diagonal takes no more divisions, and half the series.
	F raised = a > 2 * SQRT_HALF - 1 ? 1 : 0;
	bool steep = a > 2 * SQRT_HALF + 1;
	F t = ((steep ? 0 : a) - raised) / fma(a, raised, steep ? 0.0 : 1.0), z = t * t;
	return copysign(fma(fma(t * z, shallow_atan_series(z), t), unit, steep ? right : raised * (0.5 * right)), x);
#endif
}

static F arc_tangent2(F y, F x, F unit, F right) {
	F rise = fabs(y), run = fabs(x);
	bool steep = rise > run;
	F arc = arc_of_slope((steep ? run : rise) / (steep ? rise : run), steep, unit, right);
	// Equal sides include the two pairs, of zeros and of infinities, that have no slope.
	arc = rise == run ? (run == 0 ? 0 : 0.5f * right) : arc;
	return copysign(as_S(x) < 0 ? 2 * right - arc : arc, y);
}

F asin(F x) { return arc_sine(x, 1, PI / 2); }
F acos(F x) { return arc_cosine(x, 1, PI / 2); }
F atan(F x) { return arc_tangent(x, 1, PI / 2); }
F atan2(F y, F x) { return arc_tangent2(y, x, 1, PI / 2); }

F asinpi(F x) { return arc_sine(x, INVERSE_PI, 0.5f); }
F acospi(F x) { return arc_cosine(x, INVERSE_PI, 0.5f); }
F atanpi(F x) { return arc_tangent(x, INVERSE_PI, 0.5f); }
F atan2pi(F y, F x) { return arc_tangent2(y, x, INVERSE_PI, 0.5f); }
