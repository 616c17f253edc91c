// Layer normalisation and GELU on rows of halves, a group to a row.
float group_sum(float value, __local float *partial)
{
#ifdef __opencl_c_work_group_collective_functions
    return work_group_reduce_add(value);
#else
    int t = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    partial[t] = value;
    for (int reach = get_local_size(0) / 2; reach > 0; reach >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < reach)
            partial[t] += partial[t + reach];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
#endif
}

__kernel void layer_norm(__global const half *src, __global const half *gain, __global float *dst, int length, __local float *partial)
{
    src += get_group_id(0) * length;
    dst += get_group_id(0) * length;
    float4 sum = 0.0f;
    for (int i = get_local_id(0); i < length / 4; i += get_local_size(0))
        sum += vload_half4(i, src);
    float mean = group_sum(sum.x + sum.y + sum.z + sum.w, partial) / length;

    float squares = 0.0f;
    for (int i = get_local_id(0); i < length / 4; i += get_local_size(0)) {
        float4 d = vload_half4(i, src) - mean;
        squares += dot(d, d);
    }
    float scale = rsqrt(group_sum(squares, partial) / length + 1e-5f);

    for (int i = get_local_id(0); i < length / 4; i += get_local_size(0)) {
        float4 v = (vload_half4(i, src) - mean) * scale * vload_half4(i, gain);
        vstore4(0.5f * v * (1.0f + erf(v * M_SQRT1_2_F)), i, dst);
    }
}
