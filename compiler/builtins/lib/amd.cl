// cl_amd_media_ops and cl_amd_media_ops2.

// The extension's text truncates and wraps. AMD's GPUs round and saturate, and programs count on that.
uint amd_pack(float4 channels) { return as_uint(convert_uchar4_sat_rte(channels)); }

float amd_unpack0(uint x) { return (int)(x & 0xff); }
float amd_unpack1(uint x) { return (int)(x >> 8 & 0xff); }
float amd_unpack2(uint x) { return (int)(x >> 16 & 0xff); }
float amd_unpack3(uint x) { return (int)(x >> 24); }

// With a constant count this folds to two shifts, or to a rotation, which is its commonest use.
uint amd_bitalign(uint high, uint low, uint count) { return low >> count | high << 1 << ~count; }
uint amd_bytealign(uint high, uint low, uint count) { return amd_bitalign(high, low, 8 * count); }

// The mean of each pair of bytes, rounded up where the byte of up is odd.
uint amd_lerp(uint a, uint b, uint up) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & up & 0x01010101); }

// Sums of absolute differences

static uint4 byte_distances(uint a, uint b) { return abs(as_int4(bytes_of((uint4)a) - bytes_of((uint4)b))); }

static uint sum_of_lanes(uint4 x) { return x.x + x.y + (x.z + x.w); }

uint amd_sad(uint a, uint b, uint sum) { return sum + sum_of_lanes(byte_distances(a, b)); }
uint amd_sadhi(uint a, uint b, uint sum) { return sum + (amd_sad(a, b, 0u) << 16); }
uint amd_sad4(uint4 a, uint4 b, uint sum) { return sum + sum_of_lanes(amd_sad(a, b, (uint4)0)); }
uint amd_sadw(uint a, uint b, uint sum) { return sum + abs_diff(a & 0xffff, b & 0xffff) + abs_diff(a >> 16, b >> 16); }
uint amd_sadd(uint a, uint b, uint sum) { return sum + abs_diff(a, b); }

// Leaves out the bytes of b that are zero.
uint amd_msad(uint a, uint b, uint sum) { return sum + sum_of_lanes(byte_distances(a, b) & as_uint4(bytes_of((uint4)b) != 0)); }

// The words that start at each of the first four bytes.
static uint4 sliding_words(ulong bytes) { return amd_bytealign((uint4)(bytes >> 32), (uint4)bytes, (uint4)(0, 1, 2, 3)); }

ulong amd_qsad(ulong a, uint b, ulong sums) {
    return as_ulong(convert_ushort4(amd_sad(sliding_words(a), (uint4)b, convert_uint4(as_ushort4(sums)))));
}

ulong amd_mqsad(ulong a, uint b, ulong sums) {
    return as_ulong(convert_ushort4(amd_msad(sliding_words(a), (uint4)b, convert_uint4(as_ushort4(sums)))));
}

// Bit fields, whose counts are taken modulo 32

uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }
uint amd_bfe(uint x, uint offset, uint width) { return x >> offset & ((1u << width) - 1); }
int amd_bfe(int x, uint offset, uint width) { return width % 32 == 0 ? 0 : (int)((uint)(x >> offset) << -width) >> -width; }

// Three at once

T amd_min3(T a, T b, T c) { return min(min(a, b), c); }
T amd_max3(T a, T b, T c) { return max(max(a, b), c); }
T amd_median3(T a, T b, T c) { return max(min(a, b), min(max(a, b), c)); }
