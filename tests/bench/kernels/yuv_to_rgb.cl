// NV12 video to RGBA bytes, in fixed point.
__kernel void yuv_to_rgb(__global const uchar *luma, __global const uchar *chroma, __global uchar4 *rgba, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        int c = 298 * (luma[y * width + x] - 16) + 128;
        int pair = (y / 2) * width + (x & ~1);
        int u = chroma[pair] - 128, v = chroma[pair + 1] - 128;
        int4 colour = (int4)(c + 409 * v, c - 100 * u - 208 * v, c + 516 * u, 255 << 8);
        rgba[y * width + x] = convert_uchar4_sat(colour >> 8);
    }
}
