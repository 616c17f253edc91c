// A 3x3 median filter on bytes.
#define ORDER(a, b) { uchar low = min(a, b); b = max(a, b); a = low; }

__kernel void median(__global const uchar *src, __global uchar *dst, int cols, int rows)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1;
    if (x >= cols - 1 || y >= rows - 1)
        return;
    uchar p[3][3];
    for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++)
            p[j][i] = src[(y + j - 1) * cols + x + i - 1];
        ORDER(p[j][0], p[j][1]) ORDER(p[j][1], p[j][2]) ORDER(p[j][0], p[j][1])
    }
    uchar a = max(max(p[0][0], p[1][0]), p[2][0]);
    uchar c = min(min(p[0][2], p[1][2]), p[2][2]);
    ORDER(p[0][1], p[1][1])
    uchar b = clamp(p[2][1], p[0][1], p[1][1]);
    ORDER(a, c)
    dst[y * cols + x] = clamp(b, a, c);
}
