// RGB to Lab, a tone curve from a table, and the hue as an angle.
static inline float lab_f(float t) { return t > 216.0f / 24389.0f ? cbrt(t) : (24389.0f / 27.0f * t + 16.0f) / 116.0f; }

kernel void lab_curve(global const float4 *in, global float4 *out, constant float *matrix, global const float *curve, const int steps)
{
    const size_t k = get_global_id(0);
    const float4 pixel = in[k];
    const float rgb[3] = { pixel.x, pixel.y, pixel.z };
    float f[3];
    for (int row = 0; row < 3; row++) {
        float xyz = 0.0f;
        for (int col = 0; col < 3; col++)
            xyz += matrix[3 * row + col] * rgb[col];
        f[row] = lab_f(xyz);
    }
    const float at = clamp(1.16f * f[1] - 0.16f, 0.0f, 1.0f) * (steps - 1);
    const int low = min((int)at, steps - 2);
    const float a = 500.0f * (f[0] - f[1]), b = 200.0f * (f[1] - f[2]);
    out[k] = (float4)(100.0f * mix(curve[low], curve[low + 1], at - low), hypot(a, b), atan2(b, a), pixel.w);
}
