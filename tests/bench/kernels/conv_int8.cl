// A 3x3 convolution layer on 8-bit channels. An item makes four output channels of one pixel.
int dot4(char4 a, char4 b)
{
    int4 p = convert_int4(a) * convert_int4(b);
    return p.x + p.y + p.z + p.w;
}

__kernel void conv_int8(__global const char4 *src, __global const char16 *filters, __global const int4 *bias,
                        __global char4 *dst, int width, int height, int in_slices, int out_slices, float scale)
{
    int x = get_global_id(0), y = get_global_id(1), slice = get_global_id(2);
    if (x >= width || y >= height || slice >= out_slices)
        return;
    int4 sum = bias[slice];
    for (int ky = 0; ky < 3; ky++) {
        for (int kx = 0; kx < 3; kx++) {
            int sx = x + kx - 1, sy = y + ky - 1;
            if (sx < 0 || sx >= width || sy < 0 || sy >= height)
                continue;
            for (int s = 0; s < in_slices; s++) {
                char4 v = src[(s * height + sy) * width + sx];
                char16 w = filters[((slice * 3 + ky) * 3 + kx) * in_slices + s];
                sum += (int4)(dot4(v, w.s0123), dot4(v, w.s4567), dot4(v, w.s89ab), dot4(v, w.scdef));
            }
        }
    }
    dst[(slice * height + y) * width + x] = max(convert_char4_sat_rte(convert_float4(sum) * scale), (char4)0);
}
