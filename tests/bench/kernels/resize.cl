// Bilinear scaling of packed three-byte pixels, addressed by byte steps as vision libraries do.
#define PIXEL(x, y) convert_int3(vload3(0, src + mad24(y, src_step, mad24(x, 3, src_offset))))

__kernel void resize(__global const uchar *src, int src_step, int src_offset, int src_rows, int src_cols,
                     __global uchar *dst, int dst_step, int dst_rows, int dst_cols, int scale)
{
    int dx = get_global_id(0), dy = get_global_id(1);
    if (dx < dst_cols && dy < dst_rows) {
        int x = min(dx * scale >> 8, src_cols - 1), y = min(dy * scale >> 8, src_rows - 1);
        int u = dx * scale & 255, v = dy * scale & 255;
        int right = min(x + 1, src_cols - 1), below = min(y + 1, src_rows - 1);
        int3 top = PIXEL(x, y) * (256 - u) + PIXEL(right, y) * u;
        int3 bottom = PIXEL(x, below) * (256 - u) + PIXEL(right, below) * u;
        vstore3(convert_uchar3_sat((top * (256 - v) + bottom * v + 32768) >> 16), 0, dst + mad24(dy, dst_step, dx * 3));
    }
}
