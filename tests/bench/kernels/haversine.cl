// Distances on a sphere from one place to many.
__kernel void haversine(__global const float2 *places, __global float *distances, float2 from)
{
    int i = get_global_id(0);
    float2 to = radians(places[i]), start = radians(from);
    float north = sin((to.x - start.x) / 2), east = sin((to.y - start.y) / 2);
    float a = north * north + cos(start.x) * cos(to.x) * east * east;
    distances[i] = 2 * 6371.0f * atan2(sqrt(a), sqrt(1 - a));
}
