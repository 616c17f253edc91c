// The covariance matrix of centred columns. An item fills one row of the triangle, and sums in global memory.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void covariance(__global double *matrix, __global double *data, int columns, int rows)
{
    int a = get_global_id(0);
    if (a < columns) {
        for (int b = a; b < columns; b++) {
            matrix[a * columns + b] = 0.0;
            for (int i = 0; i < rows; i++)
                matrix[a * columns + b] += data[i * columns + a] * data[i * columns + b];
            matrix[b * columns + a] = matrix[a * columns + b];
        }
    }
}
