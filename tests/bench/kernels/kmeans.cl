// The squared distance to, and the number of, each point's nearest centre.
__kernel void kmeans(__global const float *features, __global const float *centres, __global float2 *nearest,
                     int points, int clusters, int dimensions)
{
    unsigned int point = get_global_id(0);
    if (point < points) {
        float best = FLT_MAX;
        int index = 0;
        for (int c = 0; c < clusters; c++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float delta = features[d * points + point] - centres[c * dimensions + d];
                distance += delta * delta;
            }
            if (distance < best) {
                best = distance;
                index = c;
            }
        }
        nearest[point] = (float2)(best, index);
    }
}
