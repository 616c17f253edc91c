// One layer of float4 pixels over another.
__kernel void blend(__global const float4 *top, __global const float4 *bottom, __global float4 *out, float opacity)
{
    int gid = get_global_id(0);
    float4 over = top[gid] * opacity;
    out[gid] = over + bottom[gid] * (1.0f - over.w);
}
