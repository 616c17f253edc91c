// Kernels for ffmpeg's program_opencl and openclsrc.

kernel void mirror(write_only image2d_t out, uint frame, read_only image2d_t in) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, nearest, (int2)(get_image_width(in) - 1 - at.x, at.y)));
}

kernel void grey(write_only image2d_t out, uint frame) {
    write_imagef(out, (int2)(get_global_id(0), get_global_id(1)), (float4)(0.2f));
}
