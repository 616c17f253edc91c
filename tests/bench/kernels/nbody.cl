// Gravity between all pairs, with the bodies staged through local memory.
__kernel void nbody(__global const float4 *bodies, __global float4 *accelerations, int n, float softening, __local float4 *tile)
{
    const int id = get_local_id(0), size = get_local_size(0);
    const float4 me = bodies[get_global_id(0)];
    float4 sum = (float4)(0.0f);
    for (int start = 0; start < n; start += size) {
        tile[id] = bodies[start + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 d = other.xyz - me.xyz;
            float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
            sum.xyz += other.w * inverse * inverse * inverse * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = sum;
}
