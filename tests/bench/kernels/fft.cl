// One radix-2 pass of a Stockham transform, with its twiddle factors computed in place.
inline float2 complex_mul(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__kernel void fft(__global const float2 *in, __global float2 *out, int span)
{
    int i = get_global_id(0);
    int pairs = get_global_size(0);
    int k = i & (span - 1);
    float cosine;
    float sine = sincos(-M_PI_F * k / span, &cosine);
    float2 even = in[i];
    float2 odd = complex_mul(in[i + pairs], (float2)(cosine, sine));
    int j = 2 * i - k;
    out[j] = even + odd;
    out[j + span] = even - odd;
}
