// Sphere tracing of a small scene of distance functions, with diffuse light.
float scene(float3 p)
{
    float3 cell = p;
    cell.xz = p.xz - 4.0f * floor(p.xz / 4.0f) - 2.0f;
    float ball = length(cell - (float3)(0.0f, 0.9f, 0.0f)) - 0.7f;
    float box = length(fmax(fabs(cell) - (float3)(0.9f, 0.3f, 0.9f), 0.0f)) - 0.05f;
    return fmin(fmin(ball, box), p.y);
}

float3 normal_at(float3 p)
{
    const float2 e = (float2)(0.02f, 0.0f);
    return normalize((float3)(scene(p + e.xyy) - scene(p - e.xyy), scene(p + e.yxy) - scene(p - e.yxy),
                              scene(p + e.yyx) - scene(p - e.yyx)));
}

__kernel void raymarch(__global float *image, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 eye = (float3)(0.3f, 2.5f, 0.0f);
    float3 ray = normalize((float3)((x - 0.5f * width) / height, 0.2f - (float)y / height, 1.0f));
    float shade = 0.1f, t = 0.0f;
    for (int i = 0; i < 96 && t < 40.0f; i++) {
        float3 p = eye + t * ray;
        float d = scene(p);
        if (d < 0.002f) {
            shade = max(dot(normal_at(p), (float3)(0.48f, 0.8f, -0.36f)), 0.0f) * exp(-0.04f * t);
            break;
        }
        t += d;
    }
    image[y * width + x] = shade;
}
