// An exclusive prefix sum of each block, by sweeping a tree up and then down.
__kernel void scan(__global const uint *in, __global uint *out, __global uint *totals, __local uint *tree)
{
    const int id = get_local_id(0);
    const int n = 2 * get_local_size(0);
    const size_t base = get_group_id(0) * n;
    tree[2 * id] = in[base + 2 * id];
    tree[2 * id + 1] = in[base + 2 * id + 1];

    int stride = 1;
    for (int active = n >> 1; active > 0; active >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active)
            tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
        stride <<= 1;
    }
    if (id == 0) {
        totals[get_group_id(0)] = tree[n - 1];
        tree[n - 1] = 0;
    }
    for (int active = 1; active < n; active <<= 1) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active) {
            int left = stride * (2 * id + 1) - 1, right = stride * (2 * id + 2) - 1;
            uint saved = tree[left];
            tree[left] = tree[right];
            tree[right] += saved;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[base + 2 * id] = tree[2 * id];
    out[base + 2 * id + 1] = tree[2 * id + 1];
}
