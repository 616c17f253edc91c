// Bucket numbers from 64-bit mixing and a remainder, as Bloom filters compute them.
ulong mix_bits(ulong x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
    return x ^ (x >> 31);
}

__kernel void hash64(__global const ulong *keys, __global uint *out, uint buckets, int probes)
{
    size_t i = get_global_id(0);
    ulong h = keys[i];
    uint sum = 0;
    for (int p = 0; p < probes; p++) {
        h = mix_bits(h + p);
        sum += (uint)(h >> 32) % buckets;
    }
    out[i] = sum;
}
