// Common functions. min, max and clamp are primitives.

float degrees(float x) { return x * 57.2957795131f; }
double degrees(double x) { return x * (180 / M_PI); }
float radians(float x) { return x * (M_PI_F / 180); }
double radians(double x) { return x * (M_PI / 180); }

F mix(F x, F y, F a) { return mad(y - x, a, x); }

F step(F edge, F x) { return x < edge ? (F)0 : (F)1; }

F smoothstep(F low, F high, F x) {
    F t = clamp(quotient(x - low, high - low), (F)0, (F)1);
    return t * t * mad((F)-2, t, (F)3);
}

// Division and square root with the errors that programs get by default.
#define quotient(x, y) (BITS == 32 ? __gocl_relaxed_divide(x, y) : (x) / (y))
#define square_root(x) (BITS == 32 ? __gocl_relaxed_sqrt(x) : sqrt(x))

F sign(F x) { return isnan(x) ? (F)0 : x == 0 ? x : copysign((F)1, x); }
