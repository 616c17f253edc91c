// The cosine transform of 8x8 blocks, a group for each, quantised to shorts.
__kernel void dct8x8(__global const uchar *pixels, __global short *out, __constant float *basis, uint width)
{
    __local float block[8][8], rows[8][8];
    const uint u = get_local_id(0), v = get_local_id(1);
    const uint at = get_global_id(1) * width + get_global_id(0);
    block[v][u] = pixels[at] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[u * 8 + k] * block[v][k];
    rows[v][u] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (uint k = 0; k < 8; k++)
        sum += basis[v * 8 + k] * rows[k][u];
    out[at] = convert_short_sat_rte(sum * 0.25f);
}
