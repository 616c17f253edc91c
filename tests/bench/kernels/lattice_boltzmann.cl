// A step of a two-dimensional fluid with nine speeds in each cell, and walls that bounce them back.
typedef struct {
    float speed[9];
} Cell;

__constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

__kernel void lattice_boltzmann(__global const Cell *cells, __global Cell *next, __global const uchar *wall,
                                int nx, int ny, float omega)
{
    int x = get_global_id(0), y = get_global_id(1);
    float f[9];
    for (int k = 0; k < 9; k++)
        f[k] = cells[(y - step_y[k] + ny) % ny * nx + (x - step_x[k] + nx) % nx].speed[k];

    __global Cell *out = &next[y * nx + x];
    if (wall[y * nx + x]) {
        for (int k = 0; k < 9; k++)
            out->speed[k] = f[opposite[k]];
        return;
    }
    float density = 0, ux = 0, uy = 0;
    for (int k = 0; k < 9; k++) {
        density += f[k];
        ux += step_x[k] * f[k];
        uy += step_y[k] * f[k];
    }
    ux /= density;
    uy /= density;
    for (int k = 0; k < 9; k++) {
        float along = 3.0f * (step_x[k] * ux + step_y[k] * uy);
        float balance = weight[k] * density * (1.0f + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
        out->speed[k] = f[k] + omega * (balance - f[k]);
    }
}
