// A motion search: sums of absolute differences over rows of 16 bytes, for each candidate vector.
__kernel void block_match(__global const uchar *frame, __global const uchar *previous, __global uint *costs, int width)
{
    const int candidate = get_global_id(0), dx = candidate & 7, dy = candidate >> 3;
    const int start = 16 * (get_global_id(2) * width + get_global_id(1));
    ushort16 sums = 0;
    for (int row = 0; row < 16; row++) {
        uchar16 here = vload16(0, frame + start + row * width);
        uchar16 there = vload16(0, previous + start + (row + dy) * width + dx);
        sums += convert_ushort16(abs_diff(here, there));
    }
    uint8 eight = convert_uint8(sums.lo) + convert_uint8(sums.hi);
    uint4 four = eight.lo + eight.hi;
    costs[(get_global_id(2) * get_global_size(1) + get_global_id(1)) * 64 + candidate] = four.x + four.y + four.z + four.w;
}
