// A solver written for CPUs: each work-item sweeps its own line of complex unknowns, forth and back.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void line_solve(__global const double2 *right, const int length, __global double *factors, __global double2 *solution)
{
    const int start = get_global_id(0) * length;
    double factor = 0.0;
    double2 x = 0.0;
    for (int i = start; i < start + length; i++) {
        factors[i] = factor = 0.25 + 0.125 * factor;
        solution[i] = x = (right[i] + x) * factor;
    }
    for (int i = start + length - 2; i >= start; i--)
        solution[i] = x = solution[i] + factors[i] * x;
}
