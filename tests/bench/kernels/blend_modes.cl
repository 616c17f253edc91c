// Layer modes by a switch that is the same for all pixels, and a hue shift by one that is not.
float3 from_hue(float hue, float saturation, float value)
{
    const int sector = (int)hue;
    const float f = hue - sector, p = value * (1.0f - saturation);
    const float q = value * (1.0f - saturation * f), t = value * (1.0f - saturation * (1.0f - f));
    switch (sector) {
    case 0: return (float3)(value, t, p);
    case 1: return (float3)(q, value, p);
    case 2: return (float3)(p, value, t);
    case 3: return (float3)(p, q, value);
    case 4: return (float3)(t, p, value);
    default: return (float3)(value, p, q);
    }
}

kernel void blend_modes(global const float4 *hsv, global const float4 *layer, global float4 *out, const int mode, const float opacity)
{
    const int k = get_global_id(1) * get_global_size(0) + get_global_id(0);
    const float4 in = hsv[k];
    const float3 a = from_hue(6.0f * in.x, in.y, in.z), b = layer[k].xyz;
    float3 c;
    switch (mode) {
    case 1: c = fmax(a, b); break;
    case 2: c = a * b; break;
    case 3: c = 1.0f - (1.0f - a) * (1.0f - b); break;
    case 4: c = select(2.0f * a * b, 1.0f - 2.0f * (1.0f - a) * (1.0f - b), isgreater(a, (float3)0.5f)); break;
    case 5: c = fabs(a - b); break;
    default: c = b;
    }
    out[k] = (float4)(a + opacity * (c - a), in.w);
}
