// Tomography: each pixel sums its place in every projection, from an image of one float channel.
__kernel void back_project(__read_only image2d_t sinogram, __constant float2 *directions, int angles, __global float *slice)
{
    const sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    const int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
    const float axis = 0.5f * get_image_width(sinogram);
    const float2 p = (float2)(x, y) - 0.5f * side;
    float sum = 0.0f;
    for (int a = 0; a < angles; a++)
        sum += read_imagef(sinogram, linear, (float2)(axis + dot(p, directions[a]), a + 0.5f)).x;
    slice[y * side + x] = sum * M_PI_F / angles;
}
