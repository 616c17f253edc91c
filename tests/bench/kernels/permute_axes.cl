// A copy between layouts of a tensor, with the index arithmetic that array libraries generate.
__kernel void permute_axes(__global const float *in, __global float *out, const long n, const int height, const int width, const int channels)
{
    for (long i = get_global_id(0); i < n; i += get_global_size(0)) {
        int rest = i;
        const int x = rest % width;
        rest /= width;
        const int y = rest % height;
        rest /= height;
        const int c = rest % channels, image = rest / channels;
        out[i] = in[((image * height + y) * width + x) * channels + c];
    }
}
