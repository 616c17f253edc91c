// Each kernel gives one word for each of 1000 work-items, in groups of 40, and
// checks.go says what that word should be. in[i] starts as i * 2654435761, and out[i] as 0.
#define CHECK(name) kernel void name(global uint *out, global const uint *in, read_only image2d_t image, local uint *shared)
#define I ((uint)get_global_id(0))
#define L ((uint)get_local_id(0))

CHECK(integers) {
    ulong wide = (ulong)in[I] * in[999 - I];
    out[I] = (uint)(wide >> 32) + rotate(in[I], I) + in[I] / (I + 1) + popcount(in[I]) + add_sat((uchar)I, (uchar)200);
}

CHECK(branches) {
    uint steps = 0;
    for (uint n = I + 1; n != 1; steps++) {
        if (steps == 100)
            goto done;
        n = n % 2 ? 3 * n + 1 : n / 2;
    }
done:
    out[I] = steps;
}

CHECK(private_arrays) {
    uint squares[37];
    for (uint k = 0; k < 37; k++)
        squares[(k + I) % 37] = k * k;
    out[I] = squares[in[I] % 37];
}

CHECK(vectors) {
    uchar4 bytes = as_uchar4(in[I]).wzyx;
    out[I] = as_uint(convert_uchar4_sat(convert_float4(bytes) * 2.0f));
}

CHECK(barriers) {
    local uint own[40];
    own[L] = in[I];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[L] = own[39 - L];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[I] = shared[(L + 1) % 40];
}

CHECK(atomics) { atomic_add(&out[I % 10], I); }

CHECK(work_groups) { out[I] = work_group_scan_inclusive_add(I); }

CHECK(sub_groups) {
    uint lane = get_sub_group_local_id(), first = sub_group_broadcast(I, 0);
    out[I] = sub_group_scan_exclusive_add(2u) - lane + first;
}

global uint factor = 7;
constant uint primes[] = {2, 3, 5, 7, 11, 13, 17};
static uint through(const uint *generic_pointer) { return *generic_pointer; }

CHECK(variables) {
    uint own = primes[I % 7];
    out[I] = through(I % 2 ? (const uint *)&own : (const uint *)&factor);
}

CHECK(images) {
    const sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    out[I] = read_imageui(image, clamped, (int2)(I % 50, I / 50)).y;
}

CHECK(halves) { out[I] = as_ushort((half)(int)I * (half)2 + (half)1025); }

CHECK(maths) {
    float x = I * 0.37f;
    out[I] = as_uint(3 + sin(x) + exp(-x) + log(1 + x) + pow(x, 0.3f) + sqrt(x));
}

#ifdef cl_khr_fp64
CHECK(doubles) {
    double x = I * 0.37;
    out[I] = as_uint((float)((2 + cos(x) + 1e9) - 1e9));
}
#endif
