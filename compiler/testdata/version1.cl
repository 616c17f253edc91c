// The source of version1.bin, which was built with -cl-std=CL3.0 for x86-64-v3 and sm_90.
typedef struct { float bias, scale; } line;

constant short steps[] = {10, 20, 30, 40};
constant short *constant chosen = steps;
global atomic_int total = ATOMIC_VAR_INIT(1000);

kernel void advance(int by) { atomic_fetch_add(&total, by * (1 + (int)get_global_id(0))); }

static int mirrored(local int *tile, int value) {
    tile[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return tile[3 - get_local_id(0)];
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void report(global int *out, local int *tile, line l) {
    int i = get_global_id(0), value = chosen[i];
    switch (i) {
    case 0: value += 5; break;
    case 2: value += convert_int_rte(exp2(l.bias + 1)); break;
    }
    float4 v = (float4)(sqrt(l.scale), 2, 3, 4) * (i & 1) + 7;
    out[i] = atomic_load(&total) + mirrored(tile, value + (int)v.x + 2 * i + 3) + (i == 0) * 3;
}
