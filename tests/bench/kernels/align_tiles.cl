// Needleman-Wunsch alignment of pairs of short proteins. A group sweeps the diagonals of one table.
#define LENGTH 32
#define SCORE(row, col) score[(row) * (LENGTH + 1) + (col)]

__kernel void align_tiles(__global const uchar *first, __global const uchar *second, __constant char *similarity,
                          const int gap, __global short *scores)
{
    __local int score[(LENGTH + 1) * (LENGTH + 1)];
    __local uchar a[LENGTH], b[LENGTH];
    const int pair = get_group_id(0), t = get_local_id(0);
    a[t] = first[pair * LENGTH + t];
    b[t] = second[pair * LENGTH + t];
    SCORE(0, t + 1) = SCORE(t + 1, 0) = -gap * (t + 1);
    if (t == 0)
        SCORE(0, 0) = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
        int col = t + 1, row = diagonal - t + 1;
        if (row >= 1 && row <= LENGTH) {
            int match = SCORE(row - 1, col - 1) + similarity[a[row - 1] * 20 + b[col - 1]];
            SCORE(row, col) = max(match, max(SCORE(row, col - 1), SCORE(row - 1, col)) - gap);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    scores[pair * LENGTH + t] = SCORE(LENGTH, t + 1);
}
