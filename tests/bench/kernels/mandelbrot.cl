// A loop that each item leaves at its own time.
__kernel void mandelbrot(__global float *image, const uint width, const uint height, const uint limit)
{
    const uint px = get_global_id(0), py = get_global_id(1);
    const float cx = -2.0f + 2.6f * px / width, cy = -1.2f + 2.4f * py / height;
    float x = 0.0f, y = 0.0f;
    uint n = 0;
    while (x * x + y * y <= 4.0f && n < limit) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        n++;
    }
    image[py * width + px] = (float)n / limit;
}
