// The compression function of SHA-256 over one header, with a nonce for each item.
// The round constants come from the host.
#define ROTR(x, n) rotate((x), (uint)(32 - (n)))

__kernel void sha256(__constant uint *k, __constant uint *state, __constant uint *header, __global uint *digests)
{
    const uint nonce = get_global_id(0);
    uint w[64];
    for (int i = 0; i < 16; i++)
        w[i] = header[i];
    w[3] = nonce;
    for (int i = 16; i < 64; i++) {
        uint s0 = ROTR(w[i - 15], 7) ^ ROTR(w[i - 15], 18) ^ (w[i - 15] >> 3);
        uint s1 = ROTR(w[i - 2], 17) ^ ROTR(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    uint a = state[0], b = state[1], c = state[2], d = state[3];
    uint e = state[4], f = state[5], g = state[6], h = state[7];
    #pragma unroll
    for (int i = 0; i < 64; i++) {
        uint t1 = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + bitselect(g, f, e) + k[i] + w[i];
        uint t2 = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g; g = f; f = e; e = d + t1;
        d = c; c = b; b = a; a = t1 + t2;
    }
    digests[nonce] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}
