// Camera rays through a hierarchy of boxes, with a private stack. Each leaf holds one triangle.
typedef struct {
    float low[3];
    int left;
    float high[3];
    int triangle; // or -1, in which case the children are left and left + 1
} Box;

typedef struct {
    float3 origin, direction, inverse;
} Ray;

bool hits_box(const Ray *ray, __global const Box *box, float nearest)
{
    float3 t0 = (vload3(0, box->low) - ray->origin) * ray->inverse;
    float3 t1 = (vload3(0, box->high) - ray->origin) * ray->inverse;
    float3 enter = fmin(t0, t1), leave = fmax(t0, t1);
    return fmax(fmax(enter.x, enter.y), fmax(enter.z, 0.0f)) <= fmin(fmin(leave.x, leave.y), fmin(leave.z, nearest));
}

bool hits_triangle(const Ray *ray, __global const float *corners, float *nearest, float3 *normal)
{
    float3 a = vload3(0, corners), ab = vload3(1, corners) - a, ac = vload3(2, corners) - a;
    float3 p = cross(ray->direction, ac);
    float determinant = dot(ab, p);
    if (fabs(determinant) < 1e-12f)
        return false;
    float3 offset = ray->origin - a;
    float u = dot(offset, p) / determinant;
    if (u < 0.0f || u > 1.0f)
        return false;
    float3 q = cross(offset, ab);
    float v = dot(ray->direction, q) / determinant, t = dot(ac, q) / determinant;
    if (v < 0.0f || u + v > 1.0f || t < 0.0f || t >= *nearest)
        return false;
    *nearest = t;
    *normal = cross(ab, ac);
    return true;
}

__kernel void bvh_trace(__global const Box *boxes, __global const float *triangles, __global float *shade, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    Ray ray;
    ray.origin = (float3)(0.5f, 0.5f, -1.5f);
    ray.direction = normalize((float3)((x + 0.5f) / width - 0.5f, (y + 0.5f) / height - 0.5f, 1.8f));
    ray.inverse = 1.0f / ray.direction;

    int stack[32], top = 0;
    stack[top++] = 0;
    float nearest = INFINITY;
    float3 normal = 0.0f;
    bool hit = false;
    while (top > 0) {
        __global const Box *box = &boxes[stack[--top]];
        if (!hits_box(&ray, box, nearest))
            continue;
        if (box->triangle >= 0) {
            hit |= hits_triangle(&ray, triangles + 9 * box->triangle, &nearest, &normal);
        } else {
            stack[top++] = box->left + 1;
            stack[top++] = box->left;
        }
    }
    shade[y * width + x] = hit ? fabs(dot(normalize(normal), ray.direction)) / nearest : 0.0f;
}
