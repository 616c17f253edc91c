// A table-driven checksum of each record.
__kernel void crc32(__global const uchar *records, const uint length, __global const uint *table, __global uint *sums)
{
    size_t record = get_global_id(0);
    __global const uchar *bytes = records + record * length;
    uint crc = 0xffffffffu;
    for (uint i = 0; i < length; i++)
        crc = table[(crc ^ bytes[i]) & 0xff] ^ (crc >> 8);
    sums[record] = ~crc;
}
