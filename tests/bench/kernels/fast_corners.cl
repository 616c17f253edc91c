// The FAST detector: a corner has nine pixels in a row, of a ring of sixteen, all brighter or all darker.
__constant char2 ring[16] = {
    (char2)(0, 3),  (char2)(1, 3),   (char2)(2, 2),   (char2)(3, 1),   (char2)(3, 0),  (char2)(3, -1), (char2)(2, -2), (char2)(1, -3),
    (char2)(0, -3), (char2)(-1, -3), (char2)(-2, -2), (char2)(-3, -1), (char2)(-3, 0), (char2)(-3, 1), (char2)(-2, 2), (char2)(-1, 3)};

bool has_run(uint bits)
{
    if (popcount(bits) < 9)
        return false;
    bits |= bits << 16;
    for (int start = 0; start < 16; start++)
        if ((bits >> start & 511) == 511)
            return true;
    return false;
}

__kernel void fast_corners(__global const uchar *image, int step, int rows, int cols, int threshold,
                           __global uchar *strength, volatile __global int *row_counts)
{
    const int x = get_global_id(0) + 3, y = get_global_id(1) + 3;
    if (x >= cols - 3 || y >= rows - 3)
        return;
    __global const uchar *p = image + mad24(y, step, x);
    const int v = p[0];
    if (abs(p[3] - v) <= threshold && abs(p[-3] - v) <= threshold)
        return;
    if (abs(p[3 * step] - v) <= threshold && abs(p[-3 * step] - v) <= threshold)
        return;
    uint brighter = 0, darker = 0, total = 0;
    for (int k = 0; k < 16; k++) {
        int d = p[mad24((int)ring[k].y, step, (int)ring[k].x)] - v;
        brighter |= (d > threshold) << k;
        darker |= (d < -threshold) << k;
        total += abs(d);
    }
    if (has_run(brighter) || has_run(darker)) {
        strength[mad24(y, step, x)] = total / 16;
        atomic_inc(row_counts + y);
    }
}
