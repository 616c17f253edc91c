// Colour from a camera's Bayer mosaic of 16-bit values, with green interpolated along edges.
const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

#define AT(dx, dy) read_imagef(raw, nearest, (int2)(x + (dx), y + (dy))).x

int colour_at(int row, int col, uint pattern)
{
    return pattern >> 2 * (2 * (row & 1) + (col & 1)) & 3;
}

__kernel void demosaic(read_only image2d_t raw, write_only image2d_t out, const int width, const int height, const uint pattern)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    const float centre = AT(0, 0), across = 0.5f * (AT(-1, 0) + AT(1, 0)), down = 0.5f * (AT(0, -1) + AT(0, 1));
    const int colour = colour_at(y, x, pattern);
    float4 pixel = 1.0f;
    switch (colour) {
    case 1:
        pixel.xyz = (float3)(across, centre, down);
        break;
    case 3:
        pixel.xyz = (float3)(down, centre, across);
        break;
    default: {
        const float bend_x = 2.0f * centre - AT(-2, 0) - AT(2, 0), bend_y = 2.0f * centre - AT(0, -2) - AT(0, 2);
        const float green = fabs(bend_x) < fabs(bend_y) ? across + 0.25f * bend_x : down + 0.25f * bend_y;
        const float corners = 0.25f * (AT(-1, -1) + AT(1, -1) + AT(-1, 1) + AT(1, 1));
        pixel.xyz = colour == 0 ? (float3)(centre, green, corners) : (float3)(corners, green, centre);
    }
    }
    write_imagef(out, (int2)(x, y), fmax(pixel, 0.0f));
}
