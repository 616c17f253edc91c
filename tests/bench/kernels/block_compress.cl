// Texture compression: each 4x4 block becomes two 16-bit colours and sixteen 2-bit choices between them.
ushort to_565(uchar4 c)
{
    return (c.x >> 3) << 11 | (c.y >> 2) << 5 | c.z >> 3;
}

uint difference(uchar4 a, uchar4 b)
{
    uint4 d = convert_uint4(abs_diff(a, b));
    return mad24(d.x, d.x, mad24(d.y, d.y, mul24(d.z, d.z)));
}

uchar4 third_way(uchar4 from, uchar4 to)
{
    return convert_uchar4((convert_ushort4(from) * (ushort)2 + convert_ushort4(to)) / (ushort)3);
}

__kernel void block_compress(__global const uchar4 *pixels, __global uint2 *blocks, int width)
{
    const int bx = get_global_id(0), by = get_global_id(1);
    uchar4 block[16], low = (uchar4)255, high = (uchar4)0;
    for (int i = 0; i < 16; i++) {
        block[i] = pixels[(4 * by + i / 4) * width + 4 * bx + i % 4];
        low = min(low, block[i]);
        high = max(high, block[i]);
    }
    const uchar4 inset = (high - low) >> (uchar)4;
    uchar4 palette[4] = {sub_sat(high, inset), add_sat(low, inset)};
    palette[2] = third_way(palette[0], palette[1]);
    palette[3] = third_way(palette[1], palette[0]);

    uint choices = 0;
    for (int i = 0; i < 16; i++) {
        uint best = 0, least = UINT_MAX;
        for (uint p = 0; p < 4; p++) {
            uint d = difference(block[i], palette[p]);
            if (d < least) {
                least = d;
                best = p;
            }
        }
        choices |= best << 2 * i;
    }
    blocks[by * (width / 4) + bx] = (uint2)(upsample(to_565(palette[1]), to_565(palette[0])), choices);
}
