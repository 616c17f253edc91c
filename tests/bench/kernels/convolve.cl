// A square filter whose radius is known only at run time, with clamped edges.
__kernel void convolve(__global const float *in, __global float *out, __constant float *filter,
                       const int width, const int height, const int radius)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float sum = 0.0f;
    int tap = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        const int row = clamp(y + dy, 0, height - 1) * width;
        for (int dx = -radius; dx <= radius; dx++)
            sum += filter[tap++] * in[row + clamp(x + dx, 0, width - 1)];
    }
    out[y * width + x] = sum;
}
