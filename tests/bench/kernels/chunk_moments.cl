// A reduction written for CPUs: groups of one item, each streaming its own chunk in float16.
float total(float16 v)
{
    float8 a = v.lo + v.hi;
    float4 b = a.lo + a.hi;
    return b.x + b.y + b.z + b.w;
}

__kernel void chunk_moments(__global const float *data, const uint chunk, __global float2 *moments)
{
    __global const float *mine = data + get_global_id(0) * chunk;
    float16 sum = 0.0f, squares = 0.0f;
    for (uint i = 0; i < chunk / 16; i++) {
        float16 v = vload16(i, mine);
        sum += v;
        squares = mad(v, v, squares);
    }
    moments[get_global_id(0)] = (float2)(total(sum), total(squares));
}
