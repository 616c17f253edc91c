// Each of Intel's built-ins that has an instruction of its own, for groups of 32.
// SIZE is the sub-group size, and RUN the type of a work-item's part of a matrix's row.

#ifndef SIZE
#define SIZE 16
#define RUN short
#endif
#define KERNEL(name) __attribute__((intel_reqd_sub_group_size(SIZE))) kernel void name(global const uint *in, global uint *out)
#define JOIN(a, b) a##b
#define PASTE(a, b) JOIN(a, b)

#define MOVE(type, suffix)                                                                                 \
    intel_sub_group_block_write_##suffix((local type *)own, intel_sub_group_block_read_##suffix((global const type *)from)); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
    intel_sub_group_block_write_##suffix((global type *)to, intel_sub_group_block_read_##suffix((local type *)own)); \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                          \
    from += 4, to += 4;
#define MOVE_ALL(type, suffix) MOVE(type, suffix##8) MOVE(type, suffix##4) MOVE(type, suffix##2) MOVE(type, suffix)

KERNEL(blocks) {
    local uint tile[1024] __attribute__((aligned(16)));
    local uint *own = tile + get_sub_group_id() * 16 * SIZE;
    global const uint *from = in + get_sub_group_id() * 1024;
    global uint *to = out + get_sub_group_id() * 1024;
    MOVE_ALL(ulong, ul)
    to += 256;
    MOVE_ALL(uint, ui)
    to += 256;
    MOVE(ushort, us16) MOVE_ALL(ushort, us)
    to += 256;
    MOVE(uchar, uc16) MOVE_ALL(uchar, uc)
}

#define PUT(value) *next = (value), next += 32;
#define COLLECT(x, op) PUT(sub_group_reduce_##op(x)) PUT(sub_group_scan_inclusive_##op(x)) PUT(as_uint(sub_group_scan_exclusive_##op(x)))
#define COLLECT_ALL(x) COLLECT(x, add) COLLECT(x, min) COLLECT(x, max)

KERNEL(lanes) {
    global uint *next = out + get_global_id(0);
    uint x = in[get_global_id(0)];
    COLLECT_ALL(x) COLLECT_ALL((int)x) COLLECT_ALL((float)(x % 100))
    PUT(intel_sub_group_shuffle_down(x, ~x, 3))
    PUT(intel_sub_group_shuffle_up((uchar2)x, (uchar2)7, x % SIZE).y)
    PUT(intel_sub_group_shuffle_down((ulong)x << 20, 1ul << 40, 1) >> 16)
}

#define RUNS(sign, n) PASTE(as_##sign, PASTE(RUN, n))(((global const PASTE(RUN, n) *)in)[get_global_id(0)])
#define WHOLE(a, b, k, A, B)                                                                    \
    sum = intel_sub_group_##a##_##b##_matrix_mad_##k(RUNS(A, 8), as_##B##int8(column), sum);    \
    sum.lo = intel_sub_group_##a##_##b##_matrix_mad_##k(RUNS(A, 4), as_##B##int8(column), sum.hi); \
    sum.s2 = intel_sub_group_##a##_##b##_matrix_mad_##k(RUNS(A, ), as_##B##int8(column), sum.s7);
#define WHOLES(bits, k) WHOLE(i##bits, i##bits, k, , ) WHOLE(i##bits, u##bits, k, , u) WHOLE(u##bits, i##bits, k, u, ) WHOLE(u##bits, u##bits, k, u, u)

KERNEL(matrices) {
    size_t i = get_global_id(0);
    int8 column = as_int8(vload8(i, in + 1024)), sum = 1;
    WHOLES(8, k32) WHOLES(4, k64)
    vstore8(as_uint8(sum), i, out);

    // These bits are small numbers in both formats.
    const int small = 0x43c043c0;
    column &= small;
    PASTE(RUN, 2) rows = RUNS(, 2) & (RUN)small;
    float2 real = intel_sub_group_f16_f16_matrix_mad_k16(rows, column, intel_sub_group_bf16_bf16_matrix_mad_k16(rows, column, (float2)1));
#if SIZE == 16
    real += intel_convert_as_bfloat162_float2(as_ushort2(intel_sub_group_bf16_bf16_matrix_mad_k16(rows, column, (short2)0)));
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    real += convert_float2(intel_sub_group_f16_f16_matrix_mad_k16(rows, column, (half2)1));
#endif
    out[1024 + i] = as_uint(intel_convert_bfloat162_as_ushort2(real));
}
