// Whole transforms of 256 points in local memory, by radix 4, as FFT libraries generate them.
#define N 256
#define MUL(a, b) (float2)((a).x * (b).x - (a).y * (b).y, (a).x * (b).y + (a).y * (b).x)

__kernel __attribute__((reqd_work_group_size(N / 4, 1, 1)))
void fft_local(__global const float2 *restrict in, __global float2 *restrict out, __constant float2 *twiddles)
{
    __local float2 lds[N];
    const uint me = get_local_id(0), batch = get_group_id(0) * N;
    float2 r[4];
    for (uint i = 0; i < 4; i++)
        r[i] = in[batch + me + i * N / 4];
    #pragma unroll
    for (uint span = 1; span < N; span *= 4) {
        const uint k = me % span, to = me / span * span * 4 + k;
        for (uint i = 1; i < 4; i++)
            r[i] = MUL(r[i], twiddles[k * i * (N / 4 / span)]);
        const float2 a = r[0] + r[2], b = r[0] - r[2], c = r[1] + r[3], d = (float2)(r[1].y - r[3].y, r[3].x - r[1].x);
        barrier(CLK_LOCAL_MEM_FENCE);
        lds[to] = a + c;
        lds[to + span] = b + d;
        lds[to + 2 * span] = a - c;
        lds[to + 3 * span] = b - d;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint i = 0; i < 4; i++)
            r[i] = lds[me + i * N / 4];
    }
    for (uint i = 0; i < 4; i++)
        out[batch + me + i * N / 4] = r[i];
}
