// Streaming: two loads and a store for each multiply-add.
__kernel void saxpy(int n, float a, __global const float *x, __global const float *y, __global float *out)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = a * x[i] + y[i];
}
