// An activation and a softmax over each row, a group for each row.
float gelu(float x) { return 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x))); }

__kernel void softmax(__global const float *in, __global float *out, int cols, __local float *shared)
{
    const int id = get_local_id(0), size = get_local_size(0);
    in += get_group_id(0) * cols;
    out += get_group_id(0) * cols;
    float sum = 0.0f;
    for (int c = id; c < cols; c += size) {
        float e = exp(gelu(in[c]));
        out[c] = e;
        sum += e;
    }
    shared[id] = sum;
    for (int step = size >> 1; step > 0; step >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            shared[id] += shared[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int c = id; c < cols; c += size)
        out[c] /= shared[0];
}
