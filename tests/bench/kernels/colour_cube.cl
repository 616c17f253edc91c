// Colour grading of an image of halves, by tetrahedral interpolation in a cube of colours.
const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

__kernel void colour_cube(read_only image2d_t in, write_only image2d_t out, __global const float *cube, const int side)
{
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    const float4 pixel = read_imagef(in, plain, at);
    const float3 scaled = clamp(pixel.xyz, 0.0f, 1.0f) * (float)(side - 1);
    const int3 cell = min(convert_int3(scaled), side - 2);
    const float3 d = scaled - convert_float3(cell);
    const int r = 1, g = side, b = side * side, base = cell.x * r + cell.y * g + cell.z * b;

    int first, second;
    float3 w;
    if (d.x > d.y) {
        if (d.y > d.z)      { first = r; second = r + g; w = d.xyz; }
        else if (d.x > d.z) { first = r; second = r + b; w = d.xzy; }
        else                { first = b; second = r + b; w = d.zxy; }
    } else {
        if (d.z > d.y)      { first = b; second = g + b; w = d.zyx; }
        else if (d.z > d.x) { first = g; second = g + b; w = d.yzx; }
        else                { first = g; second = r + g; w = d.yxz; }
    }
    const float3 graded = (1.0f - w.x) * vload3(base, cube) + (w.x - w.y) * vload3(base + first, cube)
                        + (w.y - w.z) * vload3(base + second, cube) + w.z * vload3(base + r + g + b, cube);
    write_imagef(out, at, (float4)(graded, pixel.w));
}
