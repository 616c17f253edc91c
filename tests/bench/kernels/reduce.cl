// The sum of each group's elements, by a tree in local memory.
__kernel void reduce(__global const float *in, __global float *sums, __local float *scratch, uint n)
{
    uint id = get_local_id(0);
    uint i = get_global_id(0);
    scratch[id] = i < n ? in[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        if (id < step)
            scratch[id] += scratch[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = scratch[0];
}
