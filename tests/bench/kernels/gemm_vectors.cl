// A matrix product as tuners choose it for CPUs: no local memory, and float8 rows in each item.
#define ROWS 4

__kernel __attribute__((reqd_work_group_size(8, 8, 1)))
void gemm_vectors(const int n, const __global float *restrict a, const __global float8 *restrict b, __global float8 *c)
{
    const int col = get_global_id(0), row = get_global_id(1) * ROWS, stride = n / 8;
    float8 sum[ROWS];
    #pragma unroll
    for (int i = 0; i < ROWS; i++)
        sum[i] = 0.0f;
    for (int k = 0; k < n; k += 2) {
        #pragma unroll
        for (int step = 0; step < 2; step++) {
            const float8 from_b = b[(k + step) * stride + col];
            #pragma unroll
            for (int i = 0; i < ROWS; i++)
                sum[i] += a[(row + i) * n + k + step] * from_b;
        }
    }
    #pragma unroll
    for (int i = 0; i < ROWS; i++)
        c[(row + i) * stride + col] = sum[i];
}
