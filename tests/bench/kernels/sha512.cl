// The rounds of SHA-512, iterated as key derivation does, with a rolling schedule.
// The round constants come from the host.
#define ROTR(x, n) ((x) >> (n) | (x) << (64 - (n)))

__kernel void sha512(__constant ulong *k, __global const ulong *seeds, __global ulong *digests)
{
    ulong w[16], h[8];
    for (int i = 0; i < 16; i++)
        w[i] = seeds[get_global_id(0)] + i;
    for (int i = 0; i < 8; i++)
        h[i] = k[i];
    for (int base = 0; base < 80; base += 16) {
        #pragma unroll
        for (int i = 0; i < 16; i++) {
            if (base > 0) {
                const ulong x = w[(i + 1) & 15], y = w[(i + 14) & 15];
                w[i] += (ROTR(x, 1) ^ ROTR(x, 8) ^ x >> 7) + w[(i + 9) & 15] + (ROTR(y, 19) ^ ROTR(y, 61) ^ y >> 6);
            }
            const ulong a = h[-i & 7], b = h[(1 - i) & 7], c = h[(2 - i) & 7];
            const ulong e = h[(4 - i) & 7], f = h[(5 - i) & 7], g = h[(6 - i) & 7];
            const ulong t = h[(7 - i) & 7] + (ROTR(e, 14) ^ ROTR(e, 18) ^ ROTR(e, 41)) + (g ^ (e & (f ^ g))) + k[base + i] + w[i];
            h[(3 - i) & 7] += t;
            h[(7 - i) & 7] = t + (ROTR(a, 28) ^ ROTR(a, 34) ^ ROTR(a, 39)) + ((a & b) | (c & (a | b)));
        }
    }
    digests[get_global_id(0)] = h[0] ^ h[3] ^ h[4] ^ h[7];
}
