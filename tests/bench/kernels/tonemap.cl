// Exposure, saturation and gamma on float4 pixels.
kernel void tonemap(global const float4 *in, global float4 *out, const int width, const int height,
                    const float exposure, const float saturation, const float gamma)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width || y >= height) return;
    float4 pixel = in[mad24(y, width, x)];
    float3 colour = pixel.xyz * exposure;
    const float luma = dot(colour, (float3)(0.2126f, 0.7152f, 0.0722f));
    colour = mix((float3)luma, colour, saturation) / (1.0f + luma);
    pixel.xyz = pow(clamp(colour, 0.0f, 1.0f), (float3)(1.0f / gamma));
    out[mad24(y, width, x)] = pixel;
}
