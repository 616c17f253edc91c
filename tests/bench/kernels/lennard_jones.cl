// Molecular forces over neighbour lists, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void lennard_jones(__global const double4 *position, __global const int *neighbours, __global double4 *force,
                            const int atoms, const int per_atom, const double cutoff_squared)
{
    const int i = get_global_id(0);
    const double4 me = position[i];
    double4 f = 0.0;
    for (int k = 0; k < per_atom; k++) {
        const double4 other = position[neighbours[k * atoms + i]];
        const double dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
        const double r2 = dx * dx + dy * dy + dz * dz + 0.5;
        if (r2 < cutoff_squared) {
            const double inverse2 = 1.0 / r2;
            const double inverse6 = inverse2 * inverse2 * inverse2;
            const double strength = inverse2 * inverse6 * (48.0 * inverse6 - 24.0);
            f.x += dx * strength;
            f.y += dy * strength;
            f.z += dz * strength;
        }
    }
    force[i] = f;
}
