// Every kind of argument, and each thing that reaches a kernel beside its arguments.

typedef struct { char c; float4 v; short s[3]; } record;

kernel void values(global float *out, constant float *table, char c, short s, int i, long l, float3 v, uchar16 bytes, record r) {
    *out = table[i] + c + s + l + v.z + bytes.s9 + r.c + r.v.y + r.s[2];
}

kernel void unused(global int *first, local int *second, int third, global int *out) { *out = 1; }

// The narrowest access to an argument does not give its alignment.
kernel void packed_locals(global float *out, local uchar *flags, local float4 *tile, local ulong *wide) {
    size_t i = get_local_id(0);
    flags[i] = i;
    tile[i] = (float4)(i, out[i], 2, 3);
    wide[i] = out[i + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = flags[i ^ 1] + dot(tile[i ^ 1], 1) + ((local uchar *)wide)[i] + wide[i ^ 3];
}

kernel void own_and_local(global int *out, local int *rest) {
    local char own[3];
    size_t i = get_local_id(0);
    own[i % 3] = rest[i] = out[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own[out[i]] + rest[i ^ 1];
}

__attribute__((reqd_work_group_size(8, 4, 2)))
kernel void sampled(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, at));
}

global int launches = 5;

kernel void prints(global int *out) {
    int scratch[300];
    for (int i = 0; i < 300; i++)
        scratch[i] = out[i];
    printf("%d %d\n", atomic_inc(&launches), scratch[*out]);
}
