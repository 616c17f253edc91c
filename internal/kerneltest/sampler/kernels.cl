// Kernels whose results are the same on every device, whatever its sub-groups'
// size. Each item folds what it computes into one word.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL(name) kernel void name(global uint *out, global const uint *in, local uint *scratch)
#define ID ((uint)get_global_id(0))

static uint fold(uint sum, ulong x) { return rotate(sum, 5u) * 0x9e3779b1u + (uint)x + 7 * (uint)(x >> 32); }
#define FOLD(x) out[ID] = fold(out[ID], (ulong)(x))

// Inputs of every magnitude, and many of the extreme ones.
static ulong pick(global const uint *in, uint k) {
    uint a = in[(ID * 7 + k * 3) % 1024], b = in[(ID * 5 + k * 11 + 1) % 1024];
    ulong x = upsample(a, b) >> (b & 64 ? a & 63 : 0);
    return (a & 0x300) == 0 ? (1UL << ((8 << (b & 3)) - 1)) - (b >> 2 & 1) : a & 0x400 ? -x : x;
}

#define INTEGERS(T)                                                                \
    KERNEL(integers_##T) {                                                         \
        T a = pick(in, 0), b = pick(in, 1), divisor = b | 2;         \
        if (divisor == (T)-1) divisor = 3;                                         \
        FOLD((T)((ulong)a * (ulong)b)); FOLD(mul_hi(a, b));                        \
        FOLD((T)(a / divisor)); FOLD((T)(a % divisor)); FOLD((T)(a / (T)7));       \
        FOLD(((T##2)(a, b) >> (T##2)(b, a)).x); FOLD(((T##2)(a, b) << (T##2)(b, a)).y); \
        FOLD(rotate(a, b)); FOLD(rotate(a, (T)3)); FOLD(rotate(a, (T)41));         \
        FOLD(min(a, b)); FOLD(max(b, (T)(a ^ b))); FOLD(abs(a));                   \
        FOLD(clz(a)); FOLD(ctz(a)); FOLD(popcount(a));                             \
        FOLD(abs_diff(a, b)); FOLD(ID + abs_diff(b, (T)(a ^ 1))); FOLD((T)((ulong)max(a, b) - (ulong)min(a, b))); \
        FOLD(min((T)(min(a, b) ^ 3), (T)(a < 9 ? max(a, (T)-2) : (T)(b & 85)))); FOLD(max((T)(a >> 1), (T)(b | -16))); \
        FOLD(add_sat(a, b)); FOLD(a < b); FOLD((T)(a ^ 85) <= b);                  \
        FOLD(as_uint((float)a)); FOLD(as_ulong((double)b)); FOLD(as_ushort((half)a)); \
    }
INTEGERS(char) INTEGERS(uchar) INTEGERS(short) INTEGERS(ushort)
INTEGERS(int) INTEGERS(uint) INTEGERS(long) INTEGERS(ulong)

#define FLOATS(T, BITS)                                                            \
    static BITS bits_##T(T x) { return isnan(x) ? 1 : as_##BITS(x); }              \
    KERNEL(floats_##T) {                                                           \
        T a = as_##T((BITS)pick(in, 0)), b = as_##T((BITS)pick(in, 1));            \
        T small = (T)(char)pick(in, 2) / (T)8;                                     \
        FOLD(bits_##T(a + b)); FOLD(bits_##T(a * small - b)); FOLD(bits_##T(fma(a, small, -a))); \
        FOLD(bits_##T(a / b)); FOLD(bits_##T((T)1 / a)); FOLD(bits_##T(sqrt(a))); FOLD(bits_##T(sqrt(fabs(small)))); \
        FOLD(bits_##T(-a)); FOLD(bits_##T(fmin(small + (T)0.0625f, (T)2))); FOLD(bits_##T(fmax((T)NAN, small))); \
        FOLD(bits_##T(floor(small))); FOLD(bits_##T(ceil(a))); FOLD(bits_##T(trunc(small))); FOLD(bits_##T(rint(small))); \
        FOLD(a < b); FOLD(a >= b); FOLD(a != b); FOLD((char)small); FOLD(convert_long_sat(a)); \
        FOLD(bits_half((half)a)); FOLD(as_uint(isnan(a) ? 0 : (float)a));          \
    }
FLOATS(half, ushort) FLOATS(float, uint) FLOATS(double, ulong)

struct __attribute__((packed)) record { char c; long l; short s; float f; };
constant ushort table[7] = {3, 1, 4, 1, 5, 65535};

#define DOT(a, b) ((a).x * (b).x + (a).y * (b).y + (a).z * (b).z + (a).w * (b).w)

KERNEL(parts_of_words) {
    char8 s = ((global const char8 *)in)[ID % 400];
    uchar8 u = ((global const uchar8 *)in)[ID * 3 % 400];
    short4 h = ((global const short4 *)in)[ID * 5 % 400];
    uint x = pick(in, 0), y = pick(in, 1);
    FOLD(ID + DOT(s.lo, s.hi) + DOT(u.hi, s.lo) + s.s1 * u.s1); FOLD(DOT(u.lo, u.lo)); FOLD(DOT(s.lo, u.s1032));
    FOLD(DOT(as_char4(x), as_uchar4(y))); FOLD(DOT(as_char4(y), as_char4(x)) + DOT(as_uchar4(x), u.hi));
    FOLD(as_ulong2(vload16(0, (global const uchar *)in + ID)).y); FOLD(DOT(vload4(0, (global const char *)in + 3 * ID), s.lo));
    FOLD(vload4(0, (global const short *)in + ID).w + vload4(0, (global const short *)in + ID).x * as_ulong(vload4(0, (global const short *)in + ID)));
    FOLD(h.y); FOLD((ushort)h.w); FOLD(min(h.z, (short)(x >> 8))); FOLD(max((ushort)(y >> 16), (ushort)h.x)); FOLD((short)(x >> 24));
}

KERNEL(accesses) {
    global const uchar *bytes = (global const uchar *)in;
    struct record r = ((global const struct record *)in)[ID % 200];
    FOLD(r.c); FOLD(r.l); FOLD(r.s); FOLD(as_uint(r.f)); FOLD(table[ID % 7]);
    char16 wide = ((global const char16 *)in)[ID % 200];
    FOLD(as_ulong(wide.even)); FOLD(wide.sd); FOLD(as_uint(vload3(ID, bytes + 1).xyzx));

    local struct record records[80];
    local short8 shorts[80];
    uint i = get_local_id(0);
    records[i].l = pick(in, 0);
    records[i].s = r.s;
    records[i].f = (float)r.s * 1.37f;
    records[i].c = as_int((float)r.c / 7.0f);
    shorts[i] = convert_short8(wide.odd) * (short)300;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOLD(records[79 - i].l); FOLD(records[79 - i].s); FOLD(as_uint(records[79 - i].f)); FOLD(records[79 - i].c);
    FOLD(as_ulong2(shorts[79 - i].s76543210).y);

    uchar own[40];
    for (int k = 0; k < 40; k++) own[k] = bytes[ID + k];
    own[in[ID] % 40] = 9;
    FOLD(as_uint(vload4(0, own + in[ID + 1] % 36)));
}

KERNEL(pointers) {
    local uint first[80];
    uint own[2] = {5, 6}, i = get_local_id(0);
    first[i] = 7;
    scratch[i] = 8;
    barrier(CLK_LOCAL_MEM_FENCE);
    // In memory, so that nothing is known of them.
    local uint *volatile locals[3] = {first, scratch, 0};
    private uint *volatile privates[2] = {own, 0};
    const uint *volatile all[5] = {locals[i % 3], privates[i % 2], in, own + 1, 0};
    const uint *p = all[i % 5];
    FOLD(locals[i % 3] == 0); FOLD((size_t)locals[i % 3] == 0); FOLD(p ? *p : 1);
    FOLD(to_local(p) ? *to_local(p) : 1); FOLD(to_private(p) ? *to_private(p) : 1); FOLD(to_global(p) ? *to_global(p) : 1);
    for (local uint *q = locals[0] + i; q >= locals[0]; q--) FOLD(*q);
}

// More than NVIDIA allows outside dynamic shared memory.
KERNEL(large_local) {
    local uint large[13000];
    uint i = get_local_id(0);
    for (uint k = i; k < 13000; k += 80) large[k] = k;
    scratch[i] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOLD(large[12999 - i]); FOLD(large[i]); FOLD(scratch[79 - i]);
}

KERNEL(atomics) {
    local int words[6];
    local atomic_ulong wide;
    uint i = get_local_id(0), x = in[ID];
    if (i < 6) words[i] = i == 3 ? -1 : 0;
    if (i == 0) atomic_init(&wide, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&words[0], x); atomic_min(&words[1], x); atomic_max((local uint *)&words[2], x);
    atomic_and(&words[3], x | 0xfff0ff0f); atomic_xor(&words[4], x);
    for (int seen = 0, old; (old = atomic_cmpxchg(&words[5], seen, seen + i)) != seen;) seen = old;
    atomic_fetch_add_explicit(&wide, pick(in, 0), memory_order_acq_rel, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOLD(words[i % 6]); FOLD(atomic_load_explicit(&wide, memory_order_acquire, memory_scope_work_group));
    atomic_xchg(&out[ID], atomic_or(&out[ID], x) + 1);
}

// Every order of these additions is exact. A group's sums lie in its first two words.
KERNEL(float_atomics) {
    global atomic_float *sums = (global atomic_float *)out + (ID - get_local_id(0));
    atomic_fetch_add_explicit(sums, as_float(in[ID] % 4), memory_order_relaxed, memory_scope_device);
    atomic_fetch_add_explicit(sums + 1, (float)(in[ID] % 4), memory_order_acq_rel, memory_scope_device);
}

KERNEL(branches) {
    uint x = in[ID], y = 1;
    for (uint n = 0; n < 20; n++) {
        switch (x % 13) {
        case 0: case 5: y += 3;
        case 1: y *= 5; break;
        case 2: case 9: case 11: { uint old = x; x = y; y = old; } continue;
        case 7: goto done;
        case 12: y ^= x; break;
        }
        x = x * 1664525 + n;
    }
done:
    FOLD(x); FOLD(y);
}

KERNEL(shuffles) {
    uint lane = get_sub_group_local_id(), other = in[ID] % get_sub_group_size();
    FOLD(sub_group_shuffle(upsample(ID, ~ID), other) == upsample(ID - lane + other, ~(ID - lane + other)));
    FOLD(work_group_reduce_add(in[ID])); FOLD(work_group_scan_inclusive_max(in[ID]));
}

// Functions that stay calls, with every kind of parameter and result.
#define CALLED static __attribute__((noinline))
typedef struct { char c; double d; short s[3]; } record;
constant ushort primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

CALLED float3 scaled(float3 v, half by, bool flips) { return flips ? -v.zyx : v * (float)by; }
CALLED half2 halved(half2 v) { return v.yx / (half)2; }
CALLED char16 spread(char c, long2 l) { return as_char16(l) ^ c; }
CALLED bool is_odd(short s) { return s & 1; }
CALLED ulong4 same(void) { return 5; }
CALLED record changed(record r, uint at) { r.s[at % 3] += r.c; r.d *= 2; return r; }
CALLED constant ushort *prime(uint at) { return at & 8 ? primes : primes + at % 8; }
CALLED uint *either(uint *a, uint *b, uint which) { return which & 1 ? a : b; }
CALLED void bump(private uint *own, uint at, uint unused) { own[at % 5] += primes[at % 8]; }
CALLED uint shuffled(uint at) { uint own[5] = {at, 1, 2, 3, 4}; bump(own, at, 1); bump(own, at >> 3, 2); return own[at / 7 % 5]; }
CALLED uint through(const uint *p) { return *p + get_local_id(0) + get_group_id(0) + get_global_size(0); }
CALLED void note(global uint *out, ulong x) { FOLD(x); }

KERNEL(calls) {
    uint x = pick(in, 0), own[5] = {0}, single = x ^ 1;
    for (uint i = 0; i < 1 + x % 3; i++) {
        float3 v = scaled(convert_float3(as_char4(x).xyz), (half)(x % 16), x >> i & 1);
        note(out, as_ulong(v.xy)); note(out, as_uint(v.z)); bump(own, x >> i, i);
    }
    FOLD(as_uint(halved((half2)((half)(x % 64), (half)3)))); FOLD(is_odd(x) + 2 * is_odd(x >> 1)); FOLD(same().w);
    FOLD(as_ulong(spread(x, (long2)(pick(in, 1), pick(in, 2))).odd));
    record r = changed(changed((record){x, x, {1, 2, 3}}, x), x >> 5);
    FOLD(r.s[0] + r.s[1] * 3 + r.s[2] * 5); FOLD(r.d); FOLD(*prime(x)); FOLD(shuffled(x)); FOLD(own[x % 5]);
    *either(&single, out + ID, x) += 9;
    FOLD(through(in + x % 1024) + through(in + 1)); FOLD(single);
}

CALLED uint neighbours(local uint *s, uint x, uint step) {
    s[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    x = s[(get_local_id(0) + step) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return x;
}
CALLED uint paired(uint x) { return sub_group_shuffle_xor(x, 1); }
CALLED uint summed(uint x) { return work_group_reduce_add(paired(x) ^ x >> 1); }

KERNEL(calls_that_meet) {
    local uint own[80];
    uint x = pick(in, 0);
    for (uint step = 1; step < 2 + in[0] % 3; step++) x += neighbours(own, x, step) ^ neighbours(scratch, x, 7);
    FOLD(x); FOLD(paired(x)); FOLD(summed(x)); FOLD(summed(x * x));
}
