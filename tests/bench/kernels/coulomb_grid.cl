// The potential of charges within a cutoff, on a lattice. Atoms come to local memory by asynchronous copies.
#define BATCH 64

__kernel void coulomb_grid(__global const float4 *atoms, int count, __global float *potential, float spacing, float cutoff)
{
    __local float4 batch[BATCH];
    size_t i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
    float3 here = spacing * (float3)(i, j, k);
    float energy = 0.0f;
    for (int first = 0; first < count; first += BATCH) {
        int n = min(BATCH, count - first);
        event_t copied = async_work_group_copy(batch, atoms + first, n, 0);
        wait_group_events(1, &copied);
        for (int a = 0; a < n; a++) {
            float3 d = batch[a].xyz - here;
            float r2 = dot(d, d) + 0.01f;
            if (r2 < cutoff * cutoff) {
                float fade = 1.0f - r2 / (cutoff * cutoff);
                energy += batch[a].w * rsqrt(r2) * fade * fade;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    potential[(k * get_global_size(1) + j) * get_global_size(0) + i] = energy;
}
