// Integer functions, extended bit operations and integer dot products.

I abs_diff(I x, I y) { return (U)max(x, y) - (U)min(x, y); }

I hadd(I x, I y) { return (x & y) + ((x ^ y) >> 1); }

I rhadd(I x, I y) { return (x | y) - ((x ^ y) >> 1); }

// The limit that lies on the same side of zero as x.
#define SATURATION_LIMIT(x) ((x) < 0 ? T_MIN : T_MAX)

I add_sat(I x, I y) {
#if BITS < 32
    return clamp(x + y, (int)T_MIN, (int)T_MAX);
#elif IS_SIGNED
    I sum = (U)x + (U)y;
    return ((sum ^ x) & (sum ^ y)) < 0 ? SATURATION_LIMIT(x) : sum;
#else
    return x + min(y, ~x);
#endif
}

I sub_sat(I x, I y) {
#if BITS < 32
    return clamp(x - y, (int)T_MIN, (int)T_MAX);
#elif IS_SIGNED
    I difference = (U)x - (U)y;
    return ((x ^ y) & (x ^ difference)) < 0 ? SATURATION_LIMIT(x) : difference;
#else
    return x - min(x, y);
#endif
}

I mad_sat(I x, I y, I z) {
#if BITS < 32 && IS_SIGNED
    return clamp(x * y + z, (int)T_MIN, (int)T_MAX);
#elif BITS < 32
    return min((uint)x * y + z, (uint)T_MAX);
#else
    U low = (U)x * (U)y + (U)z;
    I high = mul_hi(x, y) + (low < (U)z);
#if IS_SIGNED
    high += z >> (BITS - 1);
    return high == (I)low >> (BITS - 1) ? (I)low : SATURATION_LIMIT(high);
#else
    return high ? T_MAX : low;
#endif
#endif
}

// A shift by the whole width would be taken modulo the width.
static U low_bits(uint count) { return count >= BITS ? (U)-1 : (U)(((U)1 << count) - 1); }

I bitfield_insert(I base, I insert, uint offset, uint count) {
    return bitselect((U)base, (U)((U)insert << offset), (U)(low_bits(count) << offset));
}

I bitfield_extract_unsigned(I base, uint offset, uint count) { return (U)base >> offset & low_bits(count); }

I bitfield_extract_signed(I base, uint offset, uint count) {
    U mask = low_bits(count), sign = mask ^ mask >> 1;
    return (((U)base >> offset & mask) ^ sign) - sign;
}

#define SWAP_BITS(x, n, mask) ((x >> n & (U)mask) | (x & (U)mask) << n)

I bit_reverse(I value) {
    U x = value;
    x = SWAP_BITS(x, 1, 0x5555555555555555);
    x = SWAP_BITS(x, 2, 0x3333333333333333);
#if BITS > 8
    x = SWAP_BITS(x, 4, 0x0f0f0f0f0f0f0f0f);
#endif
#if BITS > 16
    x = SWAP_BITS(x, 8, 0x00ff00ff00ff00ff);
#endif
#if BITS > 32
    x = SWAP_BITS(x, 16, 0x0000ffff0000ffff);
#endif
    return rotate(x, (U)(BITS / 2));
}

#define BYTE_DOT(a, b) (a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w)

uint dot(uchar4 a, uchar4 b) { return BYTE_DOT(a, b); }
int dot(char4 a, char4 b) { return BYTE_DOT(a, b); }
int dot(uchar4 a, char4 b) { return BYTE_DOT(a, b); }
int dot(char4 a, uchar4 b) { return BYTE_DOT(a, b); }

T dot_acc_sat(uchar4 a, uchar4 b, T sum) { return add_sat(dot(a, b), sum); }
T dot_acc_sat(char4 a, char4 b, T sum) { return add_sat(dot(a, b), sum); }
T dot_acc_sat(uchar4 a, char4 b, T sum) { return add_sat(dot(a, b), sum); }
T dot_acc_sat(char4 a, uchar4 b, T sum) { return add_sat(dot(a, b), sum); }

uint dot_4x8packed_uu_uint(uint a, uint b) { return dot(as_uchar4(a), as_uchar4(b)); }
int dot_4x8packed_ss_int(uint a, uint b) { return dot(as_char4(a), as_char4(b)); }
int dot_4x8packed_us_int(uint a, uint b) { return dot(as_uchar4(a), as_char4(b)); }
int dot_4x8packed_su_int(uint a, uint b) { return dot(as_char4(a), as_uchar4(b)); }

uint dot_acc_sat_4x8packed_uu_uint(uint a, uint b, uint sum) { return add_sat(dot_4x8packed_uu_uint(a, b), sum); }
int dot_acc_sat_4x8packed_ss_int(uint a, uint b, int sum) { return add_sat(dot_4x8packed_ss_int(a, b), sum); }
int dot_acc_sat_4x8packed_us_int(uint a, uint b, int sum) { return add_sat(dot_4x8packed_us_int(a, b), sum); }
int dot_acc_sat_4x8packed_su_int(uint a, uint b, int sum) { return add_sat(dot_4x8packed_su_int(a, b), sum); }
