// The rounds of AES in counter mode, with a table that each group copies to local memory.
#define COLUMN(a, b, c, d) \
    (t[(a) >> 24] ^ rotate(t[(b) >> 16 & 0xff], 24u) ^ rotate(t[(c) >> 8 & 0xff], 16u) ^ rotate(t[(d) & 0xff], 8u))

__kernel void aes(__constant uint *table, __constant uint4 *round_keys, __global uint4 *stream)
{
    __local uint t[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0))
        t[i] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint4 s = (uint4)(0, 0, 0, get_global_id(0)) ^ round_keys[0];
    for (int round = 1; round <= 10; round++)
        s = round_keys[round] ^ (uint4)(COLUMN(s.x, s.y, s.z, s.w), COLUMN(s.y, s.z, s.w, s.x),
                                        COLUMN(s.z, s.w, s.x, s.y), COLUMN(s.w, s.x, s.y, s.z));
    stream[get_global_id(0)] = s;
}
