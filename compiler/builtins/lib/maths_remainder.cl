// Exact remainders.

// Below this, a rounded quotient truncates to the true integer or to one more.
#define EXACT_QUOTIENTS (WHOLE_NUMBERS / 2)

// a mod b, for magnitudes, by long division in digits of EXACT_QUOTIENTS. The last digit goes to *digit.
static F long_remainder(F a, F b, private F *digit) {
	F multiple = b, r = a;
	while (RARELY((a >= multiple * EXACT_QUOTIENTS) & (a <= GREATEST_FINITE) & (b != 0)))
		multiple *= EXACT_QUOTIENTS;
	for (;; multiple *= 1 / EXACT_QUOTIENTS) {
		F q = trunc(r / multiple);
		r = fma(-q, multiple, r);
		*digit = r < 0 ? q - 1 : q;
		r = r < 0 ? r + multiple : r;
		if (!RARELY(multiple > b))
			return a < b ? a : r; // b may be infinite
	}
}

// The rounded quotient is nearly always right, and then what it leaves is exact and in range.
F fmod(F x, F y) {
	F a = fabs(x), b = fabs(y), r = fma(-trunc(a / b), b, a), whole;
	if (RARELY(as_U(r) >= as_U(b)))
		r = fabs(long_remainder(a, b, &whole));
	return flip_sign(r, as_U(x));
}

F remquo(F x, F y, private int *quo) {
	F b = fabs(y), whole;
	F r = long_remainder(fabs(x), b, &whole);
	int low = (int)as_U(whole + ROUNDER);
	bool beyond = (r > b - r) | ((r == b - r) & (low & 1));
	low = r == r ? (low + beyond) & 127 : 0;
	*quo = as_S(as_U(x) ^ as_U(y)) < 0 ? -low : low;
	return flip_sign(beyond ? r - b : r, as_U(x));
}

F remainder(F x, F y) {
	F a = fabs(x), b = fabs(y), r = fma(-rint(a / b), b, a);
	int quo;
	if (RARELY(!(fabs(r + r) < b)))
		return remquo(x, y, &quo);
	return flip_sign(r, as_U(x));
}
