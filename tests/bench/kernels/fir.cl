// A filter over 16-bit audio.
__kernel void fir(__global const short *samples, __constant short *taps, __global short *out, const uint count)
{
    const size_t i = get_global_id(0);
    int sum = 1 << 14;
    for (uint t = 0; t < count; t++)
        sum += samples[i + t] * taps[t];
    out[i] = convert_short_sat(sum >> 15);
}
