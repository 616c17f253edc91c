// A language model's matrix times a vector. Weights have four bits, in blocks of 32 with a half for a scale.
#define GROUP 64

typedef struct {
    ushort scale;
    uchar nibbles[16];
} Block;

float group_sum(float value, __local float *partial)
{
#ifdef __opencl_c_subgroups
    value = sub_group_reduce_add(value);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = value;
    uint count = get_num_sub_groups();
#else
    partial[get_local_id(0)] = value;
    uint count = GROUP;
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    if (get_local_id(0) == 0)
        for (uint i = 0; i < count; i++)
            sum += partial[i];
    return sum;
}

__kernel void quantized_matvec(__global const Block *weights, __global const float *x, __global float *y, int blocks)
{
    __local float partial[GROUP];
    const int row = get_group_id(0);
    float sum = 0.0f;
    for (int b = get_local_id(0); b < blocks; b += GROUP) {
        __global const Block *block = weights + row * blocks + b;
        float part = 0.0f;
        for (int i = 0; i < 4; i++) {
            uchar4 packed = vload4(i, block->nibbles);
            part += dot(convert_float4(packed & (uchar)15) - 8.0f, vload4(8 * b + i, x));
            part += dot(convert_float4(packed >> (uchar)4) - 8.0f, vload4(8 * b + 4 + i, x));
        }
        sum += part * vload_half(0, (__global const half *)&block->scale);
    }
    sum = group_sum(sum, partial);
    if (get_local_id(0) == 0)
        y[row] = sum;
}
