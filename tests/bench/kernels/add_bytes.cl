// Saturating arithmetic on 16 bytes an item, for a few rows each, as vision libraries do it.
#define ROWS_PER_ITEM 4

__kernel void add_bytes(__global const uchar *a, __global const uchar *b, __global uchar *dst, int step, int rows, int cols)
{
    const int x = get_global_id(0), y0 = get_global_id(1) * ROWS_PER_ITEM;
    if (x < cols) {
        int index = mad24(y0, step, x * (int)sizeof(uchar16));
        for (int y = y0, y1 = min(rows, y0 + ROWS_PER_ITEM); y < y1; ++y, index += step)
            *(__global uchar16 *)(dst + index) = add_sat(*(__global const uchar16 *)(a + index), *(__global const uchar16 *)(b + index));
    }
}
