typedef struct { short a; long b; } pair;

int (^constant triple)(int) = ^(int x) { return 3 * x; };

TEST(blocks_capture_values_where_they_stand) {
    int n = 3 + zero, table[3] = {1, 2, n};
    pair p = {4, 5 + zero};
    int (^sum)(int) = ^(int i) { return n + table[i] + (int)p.b; };
    int (^same)(int) = sum;
    n = table[2] = p.b = 100;
    CHECK(sum(2) == 11 && same(zero) == 9 && triple(n) == 300);
    CHECK(^{ return n; }() == 100);
}

TEST(blocks_nest) {
    int outer = 2 + zero;
    int (^scale)(int) = ^(int x) { return outer * x; };
    outer = 0;
    pair (^make)(short) = ^pair(short a) {
        long (^inner)(void) = ^{ return (long)scale(a) + outer; };
        return (pair){a, inner()};
    };
    CHECK(make(7).a == 7 && make(7).b == 14);
}

TEST(blocks_in_loops_and_after_labels) {
    int total = zero, i = 0;
again:
    switch (i) {
    default:
        total += ^{ return i * i; }();
    }
    if (++i < 4)
        goto again;
    CHECK(total == 14);
}
