// A password search: each item tries many first words against one target, with MD5's rounds.
// The additive constants come from the host.
#define F(b, c, d) bitselect(d, c, b)
#define G(b, c, d) bitselect(c, b, d)
#define H(b, c, d) ((b) ^ (c) ^ (d))
#define I(b, c, d) ((c) ^ ((b) | ~(d)))
#define STEP(f, a, b, c, d, i, word, s) a = rotate(a + f(b, c, d) + k[i] + w[(word) & 15], (uint)s) + b;
#define FOUR(f, i, first, stride, s0, s1, s2, s3)            \
    STEP(f, a, b, c, d, i, first + stride * (i), s0)         \
    STEP(f, d, a, b, c, i + 1, first + stride * (i + 1), s1) \
    STEP(f, c, d, a, b, i + 2, first + stride * (i + 2), s2) \
    STEP(f, b, c, d, a, i + 3, first + stride * (i + 3), s3)
#define ROUND(f, i, first, stride, s0, s1, s2, s3)                                           \
    FOUR(f, i, first, stride, s0, s1, s2, s3) FOUR(f, i + 4, first, stride, s0, s1, s2, s3)  \
    FOUR(f, i + 8, first, stride, s0, s1, s2, s3) FOUR(f, i + 12, first, stride, s0, s1, s2, s3)

typedef struct { uint words[16]; uint length; } Password;

__kernel void md5(__global const Password *passwords, __constant uint *k, __constant uint *prefixes, const uint prefix_count,
                  const uint target, __global uint *hits)
{
    const ulong gid = get_global_id(0);
    uint w[16] = { 0 };
    for (int i = 0; i < 4; i++)
        w[i] = passwords[gid].words[i];
    w[14] = passwords[gid].length * 8;
    const uint first = w[0];
    for (uint p = 0; p < prefix_count; p++) {
        w[0] = first ^ prefixes[p];
        uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
        ROUND(F, 0, 0, 1, 7, 12, 17, 22)
        ROUND(G, 16, 1, 5, 5, 9, 14, 20)
        ROUND(H, 32, 5, 3, 4, 11, 16, 23)
        ROUND(I, 48, 0, 7, 6, 10, 15, 21)
        if ((a & 0xfff) == target)
            atomic_inc(&hits[(b ^ c ^ d) & 63]);
    }
}
