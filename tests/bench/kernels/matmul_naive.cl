// A matrix product with one item for each element.
__kernel void matmul_naive(const int n, __global const float *a, __global const float *b, __global float *c)
{
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    float sum = 0.0f;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}
