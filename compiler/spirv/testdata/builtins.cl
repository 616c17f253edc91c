// One use of each way in which SPIR-V spells a built-in function. Every result is exact.
#pragma OPENCL FP_CONTRACT OFF

typedef struct { int a, b, c; } triple;
constant short steps[] = {-300, 2, 700, 9};
global int base = 5;
global int *global indirect = &base;

triple changed(triple t, int by) {
    t.a += by;
    return t;
}

int space_of(int *p) { return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0); }

kernel void k(global uint *out, global atomic_uint *counters, triple t) {
    local uint tile[24];
    local int word;
    uint i = get_global_id(0), l = get_local_id(0), u = i * 2654435761u;
    int s = u, own = 0;
    float x = (int)i - 20.25f;
    global uint *o = out + 64 * i;

    *o++ = get_group_id(0) + 4 * get_num_groups(0) + 16 * get_local_size(i % 5) + 1024 * get_work_dim();
    *o++ = get_global_linear_id() + 100 * get_local_linear_id() + 10000 * get_global_size(0);
    *o++ = changed(t, i).a * t.a + t.b;
    *o++ = steps[i % 4] * *indirect;
    *o++ = space_of(i % 3 == 0 ? (int *)&own : i % 3 == 1 ? (int *)&word : (int *)&base);

    *o++ = abs(s) ^ abs_diff(s, 5) ^ abs_diff(u, 5u);
    *o++ = add_sat(s, s) ^ sub_sat(u, 1u << 31) ^ hadd(s, -7) ^ rhadd(u, u);
    *o++ = clamp(s, -9, 9) + min(u, 77u) + max(s, 3) + clz(u) + ctz(u) + popcount(u);
    *o++ = mul_hi(s, s) + mul_hi(u, u) + mad_sat(s, 3, 1) + mad24((int)i, -3, 2) + rotate(u, i);
    *o++ = upsample((short)s, (ushort)i) + upsample((char)s, (uchar)i);
    *o++ = bitselect(u, i, 0xff00ffu) + select(1, 2, s) + select((int2)1, (int2)2, (int2)(s, 1)).x;
    *o++ = as_uint(shuffle(as_uchar4(u), (uchar4)(3, i, 1, 0))) + as_uchar4(u)[i % 4];
    *o++ = any(as_char4(u)) + 2 * all(as_char4(u));

    *o++ = convert_int_rtn(x) + 100 * convert_uchar_sat(s) + convert_char_sat_rte(x * 9) + convert_int_sat(u);
    *o++ = as_uint(convert_float_rtz(u)) ^ as_uint(convert_float_rtp(s));
    *o++ = as_uint(fmax(x, 2.0f) + clamp(x, -1.0f, 1.0f) + fmod(x, 4.0f) + ldexp(x, 3) + sign(x) + step(1.0f, x));
    float whole, fraction = fract(x, &whole);
    int exponent;
    *o++ = as_uint(fraction + whole * 8 + frexp(x, &exponent)) + exponent + ilogb(x);
    *o++ = isnan(nan(i)) + 2 * signbit(x) + 4 * isinf(x) + 8 * isless(x, 0.0f) + isgreater((float2)x, (float2)0).y;
    *o++ = as_uint(dot((float3)(x, 1, 2), cross((float3)(1, x, 0), (float3)(2, 3, 4))));
    *o = 0;
    vstore_half2_rtz((float2)(x / 1024 + 1, x), 0, (global half *)o);
    o[1] = as_uint(vload_half(1, (global half *)o));
    vstore3(vload3(0, o - 3), 0, o + 2);
    o += 5;

    tile[l] = u;
    barrier(CLK_LOCAL_MEM_FENCE);
    *o++ = tile[23 - l];
    *o++ = work_group_scan_exclusive_max(s) ^ work_group_reduce_min(u) ^ work_group_broadcast(u, 5);
    *o++ = work_group_all(l < 23) + 2 * !!work_group_any(l == 23);
    *o++ = sub_group_scan_inclusive_add(u) ^ sub_group_broadcast(u, 1) ^ get_sub_group_id();
    *o++ = sub_group_shuffle_xor(u, 1) ^ sub_group_ballot(s < 0).x ^ sub_group_non_uniform_reduce_xor(u);
    *o++ = sub_group_clustered_reduce_max(s, 2) + !!sub_group_elect() + sub_group_ballot_bit_count(get_sub_group_lt_mask());

    global atomic_uint *mine = (global atomic_uint *)o++;
    uint expected = 5;
    atomic_store(mine, 5);
    *o++ = atomic_compare_exchange_strong(mine, &expected, u) + atomic_fetch_sub_explicit(mine, 3, memory_order_relaxed);
    *o++ = atomic_fetch_max(mine, 1u << 31) ^ atomic_inc((volatile global uint *)mine) ^ atomic_load(mine);
    atomic_fetch_add(counters, 1);

    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    event_t copied = async_work_group_strided_copy(out + 64 * 24 * get_group_id(0) + 63, tile, 24, 64, 0);
    wait_group_events(1, &copied);
}
