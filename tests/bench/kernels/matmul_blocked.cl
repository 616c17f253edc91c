// A matrix product as BLAS libraries write it: local tiles, and a block of results in each item.
#define TILE 64
#define DEPTH 16
#define WORK 4
#define SIDE (TILE / WORK)

__kernel __attribute__((reqd_work_group_size(SIDE, SIDE, 1)))
void matmul_blocked(const int n, const __global float *restrict a, const __global float *restrict b, __global float *c)
{
    __local float tile_a[DEPTH][TILE + 1];
    __local float tile_b[DEPTH][TILE];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int col0 = get_group_id(0) * TILE, row0 = get_group_id(1) * TILE;
    float sum[WORK][WORK];
    #pragma unroll
    for (int i = 0; i < WORK; i++)
        #pragma unroll
        for (int j = 0; j < WORK; j++)
            sum[i][j] = 0.0f;

    for (int start = 0; start < n; start += DEPTH) {
        #pragma unroll
        for (int w = 0; w < WORK; w++) {
            tile_a[tx][ty + w * SIDE] = a[(row0 + ty + w * SIDE) * n + start + tx];
            tile_b[ty][tx + w * SIDE] = b[(start + ty) * n + col0 + tx + w * SIDE];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++) {
            float from_b[WORK];
            #pragma unroll
            for (int j = 0; j < WORK; j++)
                from_b[j] = tile_b[k][tx + j * SIDE];
            #pragma unroll
            for (int i = 0; i < WORK; i++) {
                const float from_a = tile_a[k][ty + i * SIDE];
                #pragma unroll
                for (int j = 0; j < WORK; j++)
                    sum[i][j] = mad(from_a, from_b[j], sum[i][j]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    #pragma unroll
    for (int i = 0; i < WORK; i++)
        #pragma unroll
        for (int j = 0; j < WORK; j++)
            c[(row0 + ty + i * SIDE) * n + col0 + tx + j * SIDE] = sum[i][j];
}
