// The fluxes of a gas through the four faces of each cell of an unstructured mesh.
#define GAMMA 1.4f
#define WALL -1

typedef struct {
    float density, energy, pressure, wave_speed;
    float3 momentum, velocity;
} State;

State load_state(__global const float *variables, int cell, int cells)
{
    State s;
    s.density = variables[cell];
    s.momentum = (float3)(variables[cell + cells], variables[cell + 2 * cells], variables[cell + 3 * cells]);
    s.energy = variables[cell + 4 * cells] + 8.0f;
    s.velocity = s.momentum / s.density;
    s.pressure = (GAMMA - 1.0f) * (s.energy - 0.5f * dot(s.momentum, s.velocity));
    s.wave_speed = length(s.velocity) + sqrt(GAMMA * s.pressure / s.density);
    return s;
}

void add_flux(const State *s, float3 normal, float damping, float *mass, float3 *momentum, float *energy)
{
    float through = 0.5f * dot(s->velocity, normal);
    *mass += (through + damping) * s->density;
    *momentum += (through + damping) * s->momentum + 0.5f * s->pressure * normal;
    *energy += through * (s->energy + s->pressure) + damping * s->energy;
}

__kernel void euler_flux(__global const int *neighbours, __global const float *normals, __global const float *variables,
                         __global float *fluxes, int cells)
{
    const int i = get_global_id(0);
    if (i >= cells)
        return;
    State own = load_state(variables, i, cells);
    float mass = 0.0f, energy = 0.0f;
    float3 momentum = 0.0f;
    for (int face = 0; face < 4; face++) {
        int other = neighbours[i + face * cells];
        float3 normal = (float3)(normals[i + face * cells], normals[i + (face + 4) * cells], normals[i + (face + 8) * cells]);
        if (other == WALL) {
            momentum += normal * own.pressure;
        } else {
            State beyond = load_state(variables, other, cells);
            float damping = 0.1f * length(normal) * (own.wave_speed + beyond.wave_speed);
            add_flux(&own, normal, -damping, &mass, &momentum, &energy);
            add_flux(&beyond, normal, damping, &mass, &momentum, &energy);
        }
    }
    fluxes[i] = mass;
    fluxes[i + cells] = momentum.x;
    fluxes[i + 2 * cells] = momentum.y;
    fluxes[i + 3 * cells] = momentum.z;
    fluxes[i + 4 * cells] = energy;
}
