// A weighted histogram over radius, with float addition made of compare-and-swap.
inline void add_float(volatile global float *sum, float value)
{
    union { uint bits; float value; } seen, next;
    do {
        seen.value = *sum;
        next.value = seen.value + value;
    } while (atomic_cmpxchg((volatile global uint *)sum, seen.bits, next.bits) != seen.bits);
}

kernel void rebin(global const float *radius, global const float *signal, global float *sums, uint size, uint bins)
{
    size_t i = get_global_id(0);
    if (i < size && isfinite(signal[i]))
        add_float(&sums[min((uint)(radius[i] * bins), bins - 1)], signal[i]);
}
