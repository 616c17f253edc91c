// Geometric functions.

F dot(Fn a, Fn b) {
#if LANES == 1
    return a * b;
#elif LANES == 2
    return mad(a.y, b.y, a.x * b.x);
#elif LANES == 3
    return mad(a.z, b.z, mad(a.y, b.y, a.x * b.x));
#else
    return mad(a.w, b.w, mad(a.z, b.z, mad(a.y, b.y, a.x * b.x)));
#endif
}

// Unfused, so that the product of a vector with itself is exactly zero.
Fn cross(Fn a, Fn b) {
    Fn product = 0;
    product.xyz = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// Whether a sum of squares has overflowed, or has lost bits to underflow.
static bool needs_rescaling(F squares) {
#if GOCL_RELAXED
    return false;
#elif BITS == 32
    return (squares < FLT_MIN / FLT_EPSILON) | (squares == INFINITY);
#else
    return (squares < DBL_MIN / DBL_EPSILON) | (squares == INFINITY);
#endif
}

// A power of two that brings the squares of any such vector into range.
static F rescaling(F squares) {
#if BITS == 32
    return squares < 1 ? 0x1p100f : 0x1p-66f;
#else
    return squares < 1 ? 0x1p600 : 0x1p-514;
#endif
}

F length(Fn p) {
#if LANES == 1
    return fabs(p);
#else
    F squares = dot(p, p), result = square_root(squares);
    if (__builtin_expect(needs_rescaling(squares), 0)) {
        p *= rescaling(squares);
        result = sqrt(dot(p, p)) / rescaling(squares);
    }
    return result;
#endif
}

F distance(Fn a, Fn b) { return length(a - b); }

Fn normalize(Fn p) {
#if LANES == 1
    return isnan(p) ? p : sign(p);
#else
    F squares = dot(p, p);
    if (__builtin_expect(needs_rescaling(squares), 0)) {
        p *= rescaling(squares);
        // If there are infinities, they alone give the direction.
        if (dot(p, p) == INFINITY)
            p = copysign(select((Fn)0, (Fn)1, isinf(p)), p);
        squares = dot(p, p);
    }
    return p * (squares == 0 ? (F)1 : rsqrt(squares));
#endif
}

F fast_length(Fn p) { return half_sqrt(dot(p, p)); }

F fast_distance(Fn a, Fn b) { return fast_length(a - b); }

Fn fast_normalize(Fn p) {
    F squares = dot(p, p);
    return p * (squares < FLT_MIN ? 1.0f : half_rsqrt(squares));
}
