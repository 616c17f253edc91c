// A sparse matrix in compressed rows times a vector; rows differ in length.
__kernel void spmv(__global const int *row_start, __global const int *columns, __global const float *values,
                   __global const float *x, __global float *y, const int rows)
{
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        int end = row_start[row + 1];
        for (int j = row_start[row]; j < end; j++)
            sum += values[j] * x[columns[j]];
        y[row] = sum;
    }
}
