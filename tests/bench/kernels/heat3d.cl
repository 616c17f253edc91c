// A seven-point stencil in double precision; each item walks one column.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AT(i, j, k) ((i) + nx * ((j) + ny * (k)))

__kernel void heat3d(__global const double *t, __global double *next, int nx, int ny, int nz, double alpha)
{
    const int i = get_global_id(0), j = get_global_id(1);
    const int west = max(i - 1, 0), east = min(i + 1, nx - 1);
    const int south = max(j - 1, 0), north = min(j + 1, ny - 1);
    double below = t[AT(i, j, 0)], here = below;
    for (int k = 0; k < nz; k++) {
        double above = k + 1 < nz ? t[AT(i, j, k + 1)] : here;
        double around = t[AT(west, j, k)] + t[AT(east, j, k)] + t[AT(i, south, k)] + t[AT(i, north, k)];
        next[AT(i, j, k)] = here + alpha * (around + below + above - 6.0 * here);
        below = here;
        here = above;
    }
}
