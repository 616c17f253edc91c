// One step of motion for an array of structures, with bouncing walls.
typedef struct {
    float x, y, z;
    float vx, vy, vz;
    int bounces;
} Particle;

__kernel void particles(__global const Particle *in, __global Particle *out, const uint count, const float dt)
{
    const uint i = get_global_id(0);
    if (i >= count)
        return;
    Particle p = in[i];
    p.vy -= 9.81f * dt;
    if (p.y < 0.0f) {
        p.y = -p.y;
        p.vy *= -0.8f;
    }
    p.x += p.vx * dt;
    p.y += p.vy * dt;
    p.z += p.vz * dt;
    out[i] = p;
}
