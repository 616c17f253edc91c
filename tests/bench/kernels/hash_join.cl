// A database's join and aggregate: probe an open hash table with 64-bit keys, and total the matches by category.
typedef struct {
    ulong key; // 0 in an empty slot
    uint category, price;
} Slot;

#define CATEGORIES 32

__kernel void hash_join(__global const Slot *table, const uint bits, __global const ulong *keys, __global const uchar *quantities,
                        const uint count, __global uint *totals)
{
    __local uint sums[CATEGORIES];
    if (get_local_id(0) < CATEGORIES)
        sums[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const size_t row = get_global_id(0);
    if (row < count && quantities[row] < 200) {
        const ulong key = keys[row];
        uint at = key * 0x9e3779b97f4a7c15UL >> (64 - bits);
        while (table[at].key != 0 && table[at].key != key)
            at = (at + 1) & ((1u << bits) - 1);
        if (table[at].key == key)
            atomic_add(&sums[table[at].category], table[at].price * quantities[row]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < CATEGORIES)
        atomic_add(&totals[get_local_id(0)], sums[get_local_id(0)]);
}
