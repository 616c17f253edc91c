// The cheapest way down a grid. A group advances several rows, and its valid part narrows with each.
#define BETWEEN(x, low, high) ((x) >= (low) && (x) <= (high))

__kernel void pathfinder(int steps, __global const int *wall, __global const int *above, __global int *below, int cols,
                         __local int *previous, __local int *current)
{
    int size = get_local_size(0), t = get_local_id(0);
    int start = (size - 2 * steps) * get_group_id(0) - steps;
    int x = start + t;
    int first = start < 0 ? -start : 0;
    int last = start + size > cols ? cols - 1 - start : size - 1;
    int west = max(t - 1, first), east = min(t + 1, last);
    if (BETWEEN(x, 0, cols - 1))
        previous[t] = above[x];
    barrier(CLK_LOCAL_MEM_FENCE);

    bool computed = false;
    for (int i = 0; i < steps; i++) {
        computed = BETWEEN(t, i + 1, size - i - 2) && BETWEEN(t, first, last);
        if (computed)
            current[t] = min(min(previous[west], previous[t]), previous[east]) + wall[cols * i + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == steps - 1)
            break;
        if (computed)
            previous[t] = current[t];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (computed)
        below[x] = current[t];
}
