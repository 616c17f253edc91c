// An edge-keeping blur of float4 pixels.
kernel void bilateral(global const float4 *in, global float4 *out, int width, int height, int radius, float space, float range)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float4 centre = in[y * width + x];
    float4 sum = (float4)0.0f;
    float total = 0.0f;
    for (int v = max(y - radius, 0); v <= min(y + radius, height - 1); v++) {
        for (int u = max(x - radius, 0); u <= min(x + radius, width - 1); u++) {
            const float4 pixel = in[v * width + u], d = pixel - centre;
            const float weight = exp(-space * ((u - x) * (u - x) + (v - y) * (v - y)) - range * dot(d.xyz, d.xyz));
            sum += weight * pixel;
            total += weight;
        }
    }
    out[y * width + x] = sum / total;
}
