// A key schedule that permutes a private array of 256 bytes, as password crackers run it.
__kernel void rc4(__global const uint4 *keys, __global uint *out)
{
    const size_t gid = get_global_id(0);
    union { uint4 words; uchar bytes[16]; } key;
    key.words = keys[gid];
    uchar s[256];
    for (int i = 0; i < 256; i++)
        s[i] = i;
    uchar j = 0;
    for (int i = 0; i < 256; i++) {
        const uchar saved = s[i];
        j += saved + key.bytes[i % 16];
        s[i] = s[j];
        s[j] = saved;
    }
    out[gid] = s[0] | s[s[1]] << 8 | s[s[2]] << 16 | (uint)s[255] << 24;
}
