// What other implementations got wrong when work-items of a group part and meet.

#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define ID ((int)get_local_id(0))
#define SIZE ((int)get_local_size(0))

// Returns the value that the next work-item passes.
int exchange(local int *shared, int value) {
    shared[ID] = value;
    SYNC;
    value = shared[(ID + 1) % SIZE];
    SYNC;
    return value;
}

TEST(barriers_under_conditions_in_loops_and_in_callees) {
    local int shared[256];
    int before = 0, after = 0, value = ID;
    for (int i = 0; i < 3 + zero; i++)
        for (int j = 0; j <= i; j++) {
            before++;
            if (j == 1 + zero) continue;
            if (i != zero) value = exchange(shared, value);
            else SYNC;
            after++;
        }
    CHECK(before == 6 && after == 4 && value == (ID + 3) % SIZE);
}

TEST(private_values_live_across_barriers) {
    local int shared[256];
    int list[7], *chosen = &list[ID % 7];
    float3 vector = (float3)(ID, 1, -ID);
    bool odd = ID & 1;
    for (int i = 0; i < 7 + zero; i++) list[i] = 10 * ID + i;
    int next = exchange(shared, *chosen), neighbour = (ID + 1) % SIZE;
    CHECK(*chosen == 10 * ID + ID % 7 && next == 10 * neighbour + neighbour % 7);
    CHECK(vector.x == ID && vector.z == -ID && odd == ID % 2);
}

int first_multiple(int step, int of) {
    for (int n = step; n > 0; n += step)
        if (n % of == 0) return n;
    return -1;
}

TEST(items_that_leave_first_or_never_enter) {
    int trips = 0, left = ID % 5;
    if (ID % 3 == 0) goto test;
again:
    trips++;
test:
    if (left-- > 0) goto again;
    CHECK(trips == ID % 5 + (ID % 3 != 0));
    CHECK(first_multiple(ID % 4, 6) == (ID % 4 == 0 ? -1 : 6));
    if (ID % 2) return;
    CHECK(ID % 2 == 0);
}

TEST(retry_loops_finish_and_count) {
    local int count, lock, guarded;
    if (ID == 0) count = lock = guarded = 0;
    SYNC;
    for (int seen = 0, found; (found = atomic_cmpxchg(&count, seen, seen + 2)) != seen;) seen = found;
    while (atomic_xchg(&lock, 1));
    *(volatile local int *)&guarded += 3;
    atomic_xchg(&lock, 0);
    SYNC;
    CHECK(count == 2 * SIZE && guarded == 3 * SIZE);
}

TEST(narrow_shifts_and_rotates_take_their_count_modulo_the_width) {
    uchar n = ID + zero;
    CHECK(((uchar2)0x81 << (uchar2)n).y == (uchar)(0x81 << n % 8) && ((char2)-128 >> (char2)n).y == -128 >> n % 8);
    CHECK(((ushort2)0x8001 >> (ushort2)n).x == 0x8001 >> n % 16);
    CHECK(rotate((uchar)0x81, n) == (uchar)(0x8181 << n % 8 >> 8) && rotate((ushort)1, (ushort)n) == 1 << n % 16);
}

// Undefined, but programs ship with it: the table is laid out for more items than it was sized for.
TEST(a_local_array_that_is_plainly_overrun_has_the_room) {
    local int before[64], table[64], after[64];
    if (ID < 64) before[ID] = table[ID] = after[ID] = -ID;
    SYNC;
    if (ID < 32) {
#pragma unroll
        for (int row = 0; row < 64; row++) table[row * 32 + ID % 32] = row * ID;
        for (int row = zero; row < 256; row++) CHECK(table[(row & 63) * 32 + ID % 32] == (row & 63) * ID);
    }
    SYNC;
    if (ID < 64) CHECK(before[ID + zero] == -ID && after[ID + zero] == -ID);
}
