// Every operation on every shape of texture. The kernels called plain_ cannot take textures.

constant sampler_t wrapping = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

#define SHAPE(shape, N, size)                                                                         \
    kernel void copy_##shape(read_only image##shape##_t in, read_only image##shape##_t numbers, sampler_t s, \
                             write_only image##shape##_t out, write_only image##shape##_t counts, int##N at) { \
        float##N place = convert_float##N(at);                                                        \
        write_imagef(out, at, read_imagef(in, s, place) + read_imagef(in, wrapping, place) + read_imagef(in, at)); \
        write_imagei(counts, at, read_imagei(numbers, s, at) + get_image_width(out) + (int)(size));   \
    }

SHAPE(1d, , 0)
SHAPE(1d_array, 2, get_image_array_size(in))
SHAPE(2d, 2, get_image_dim(in).y)
SHAPE(2d_array, 4, get_image_array_size(in) * get_image_height(in))
SHAPE(3d, 4, get_image_dim(in).z * get_image_depth(out))

kernel void plain_format(read_only image2d_t in, global int *out) { *out = get_image_channel_order(in); }
kernel void plain_both(read_write image2d_t image) { write_imagef(image, (int2)0, read_imagef(image, (int2)1)); }
kernel void plain_buffer(read_only image1d_buffer_t in, global float4 *out) { *out = read_imagef(in, 0); }
kernel void plain_depth(read_only image2d_depth_t in, global float *out) { *out = read_imagef(in, (int2)0); }
