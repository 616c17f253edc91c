// Gradients from a tile with a border, which a group loads in a strided loop.
#define SIDE 16

__kernel void sobel_tile(__global const uchar *src, __global short2 *gradient, int cols, int rows)
{
    __local int tile[SIDE + 2][SIDE + 2];
    const int lx = get_local_id(0), ly = get_local_id(1);
    const int left = get_group_id(0) * SIDE - 1, top = get_group_id(1) * SIDE - 1;
    for (int i = ly * SIDE + lx; i < (SIDE + 2) * (SIDE + 2); i += SIDE * SIDE) {
        const int y = i / (SIDE + 2), x = i % (SIDE + 2);
        tile[y][x] = src[clamp(top + y, 0, rows - 1) * cols + clamp(left + x, 0, cols - 1)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int x = get_global_id(0), y = get_global_id(1);
    if (x < cols && y < rows) {
        const int falling = tile[ly + 2][lx + 2] - tile[ly][lx], rising = tile[ly][lx + 2] - tile[ly + 2][lx];
        gradient[y * cols + x] = (short2)(falling + rising + 2 * (tile[ly + 1][lx + 2] - tile[ly + 1][lx]),
                                          falling - rising + 2 * (tile[ly + 2][lx + 1] - tile[ly][lx + 1]));
    }
}
