// Element-wise work as array libraries split it for CPUs: a scalar loop over a chunk, in groups of one.
__kernel void chunk_threshold(__global const float *x, __global float *y, const uint n, const float limit)
{
    const uint share = (n + get_global_size(0) - 1) / get_global_size(0);
    const uint start = get_global_id(0) * share, end = min(start + share, n);
    for (uint i = start; i < end; i++)
        y[i] = x[i] > limit ? sqrt(x[i]) : 0.5f * x[i];
}
