TEST(loops) {
    int sum = 0, n = 10 + zero;
    for (int i = 0, j = n; i < j; i++, j--) {
        if (i == 1) continue;
        if (i == 4) break;
        sum += j;
    }
    CHECK(sum == 25);
    do {
        if (n & 1) continue;
        sum++;
    } while (--n);
    while (n < 3) n++;
    CHECK(sum == 30 && n == 3);
}

static int classify(long x) {
    int result = 0;
    switch (x) {
        int skipped;
    case -1: result = 1;
    case 0: result += 2; break;
    default: return -1;
    case 'a' ... 'z': skipped = 4; result = skipped; break;
    case 1L << 40: switch ((char)x) { case 0: result = 5; break; } result++;
    }
    return result;
}
TEST(switches) {
    CHECK(classify(zero - 1) == 3 && classify(zero) == 2 && classify(zero + 1) == -1);
    CHECK(classify(zero + 'z') == 4 && classify(zero + 'z' + 1) == -1 && classify(zero + (1L << 40)) == 6);
}

// Duff's device enters a loop in the middle.
TEST(labels_in_blocks) {
    int count = 5 + get_global_id(0), done = 0, rounds = (count + 2) / 3;
    switch (count % 3) {
    case 0: do { done++;
    case 2:      done++;
    case 1:      done++;
            } while (--rounds);
    }
    CHECK(done == count);
}

TEST(gotos) {
    int steps = 0, id = get_global_id(0);
    if (id & 1) goto middle;
again:
    steps += 10;
    if (0) {
    middle:
        steps += 100;
    }
    int next = steps + 1;
    if ((steps = next) % 10 < 3) goto again;
    CHECK(steps == (id & 1 ? 123 : 33));
}

// A coroutine, as in inflate, resumes in the middle of many loops.
#define YIELD(n) { *state = n; return sum + n; case n: sum = sum * 3 + i; }
#define STAGE(n, inner) for (; i < n; i++) { if (sum & 1) YIELD(n) inner if (sum & 2) YIELD(n + 100) }
#define STAGES(n, inner) STAGE(n + 3, STAGE(n + 2, STAGE(n + 1, STAGE(n, inner))))
static uint resume(int *state, uint sum, int i) {
    switch (*state) { case 0: STAGES(13, STAGES(9, STAGES(5, STAGES(1, )))) }
    *state = -1;
    return sum;
}
TEST(coroutines) {
    int state = zero;
    CHECK(resume(&state, 1 + zero, zero) == 17 && state == 16);
    state = 7 + zero;
    CHECK(resume(&state, 2 + zero, zero) == 107 && state == 101);
    CHECK(resume(&state, zero, 4 + zero) == 4 && state == -1);
}

#define LARGER(a, b) ({ __typeof__(a) x = (a), y = (b); x > y ? x : y; })
static int early(int n) { return 1 + ({ if (n) return 7; 2; }); }
TEST(statement_expressions) {
    int n = zero, picked = ({ int r; switch (n) { case 0: r = 4; break; default: r = 5; } r; });
    CHECK(LARGER(n++, -1) == 0 && n == 1 && picked == 4 && early(zero) == 3 && early(n) == 7);
    for (;;) n += ({ if (n > 4) break; 2; });
    CHECK(n == 5);
}

typedef int name;
enum { one = 1, two, wide = 1L << 32, next };
TEST(scopes) {
    name n = 1;
    {
        float name = 2.5f, n = name * 2;
        enum { two = 20 };
        CHECK(n == 5 && two == 20);
    }
    for (name n = 7;;) {
        CHECK(n == 7);
        break;
    }
    CHECK(n == one && two == 2 && next - wide == 1 && sizeof(next) == 8 && sizeof(two) == 4);
}
