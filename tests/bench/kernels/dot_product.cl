// A reduction in which a fixed number of groups stride over the input.
#define GROUP 256

__kernel void dot_product(__global const float *x, __global const float *y, __global float *sums, const int n)
{
    __local float partial[GROUP];
    const int id = get_local_id(0);
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += x[i] * y[i];
    partial[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = GROUP / 2; step > 0; step /= 2) {
        if (id < step)
            partial[id] += partial[id + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}
