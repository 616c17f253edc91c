// A matrix times a vector, a row for each item, so that neighbours read far apart.
__kernel void matvec(__global const float *matrix, __global const float *vector, __global float *out, uint rows, uint cols)
{
    size_t row = get_global_id(0);
    if (row < rows) {
        __global const float *values = matrix + row * cols;
        float sum = 0;
        for (uint col = 0; col < cols; ++col)
            sum += values[col] * vector[col];
        out[row] = sum;
    }
}
