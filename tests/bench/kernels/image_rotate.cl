// A rotation of an 8-bit image with bilinear sampling.
const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

__kernel void image_rotate(__read_only image2d_t src, __write_only image2d_t dst, float2 turn)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 centre = convert_float2(get_image_dim(src)) * 0.5f;
    float2 p = convert_float2(at) - centre;
    float2 from = (float2)(p.x * turn.x - p.y * turn.y, p.x * turn.y + p.y * turn.x) + centre;
    write_imagef(dst, at, read_imagef(src, linear, from));
}
