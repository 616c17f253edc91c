// Where bodies are on their orbits: Kepler's equation by Newton's method, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
    double axis, eccentricity, inclination, node, periapsis, anomaly;
} Orbit;

__kernel void kepler(__global const Orbit *orbits, __global double *positions, const double time)
{
    const size_t i = get_global_id(0);
    const Orbit o = orbits[i];
    const double e = o.eccentricity, mean = fmod(o.anomaly + time * pow(o.axis, -1.5), 2.0 * M_PI);
    double eccentric = e < 0.8 ? mean : M_PI;
    for (int n = 0; n < 30; n++) {
        const double change = (eccentric - e * sin(eccentric) - mean) / (1.0 - e * cos(eccentric));
        eccentric -= change;
        if (fabs(change) < 1e-12)
            break;
    }
    const double angle = o.periapsis + 2.0 * atan2(sqrt(1.0 + e) * sin(eccentric / 2), sqrt(1.0 - e) * cos(eccentric / 2));
    const double radius = o.axis * (1.0 - e * cos(eccentric));
    double c, node_c;
    const double s = sincos(angle, &c), node_s = sincos(o.node, &node_c), tilt = cos(o.inclination);
    vstore3(radius * (double3)(node_c * c - node_s * s * tilt, node_s * c + node_c * s * tilt, s * sin(o.inclination)), i, positions);
}
