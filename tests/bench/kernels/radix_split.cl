// The first stage of a radix sort: each group orders its keys by a digit, one bit at a time.
#define GROUP 256

uint scan_exclusive(uint value, uint *total, __local uint *sums)
{
#ifdef __opencl_c_work_group_collective_functions
    uint before = work_group_scan_exclusive_add(value);
    *total = work_group_broadcast(before + value, GROUP - 1);
    return before;
#else
    uint t = get_local_id(0), sum = sums[t] = value;
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += t >= reach ? sums[t - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[t] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = sums[GROUP - 1];
    return sum - value;
#endif
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void radix_split(__global const uint2 *pairs, __global uint2 *sorted, uint shift)
{
    __local uint2 shared[GROUP];
    __local uint sums[GROUP];
    uint t = get_local_id(0);
    uint2 pair = pairs[get_global_id(0)];
    for (uint bit = shift; bit < shift + 4; bit++) {
        uint ones, set = pair.x >> bit & 1;
        uint before = scan_exclusive(set, &ones, sums);
        shared[set ? GROUP - ones + before : t - before] = pair;
        barrier(CLK_LOCAL_MEM_FENCE);
        pair = shared[t];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sorted[get_global_id(0)] = pair;
}
