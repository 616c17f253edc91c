typedef struct { char tag; int n[3]; float2 v; } item;
static item make(int n) { return (item){'i', {n, n + 1}, 0.5f}; }
static int spoil(item copy) { return copy.n[0] = 99; }
static item swap(item *p) { item r = {.n = {p->n[1], p->n[0]}}; return r; }
TEST(structures) {
    item a = make(zero + 1), b, c;
    c = b = a;
    CHECK(spoil(a) == 99 && a.n[0] == 1 && c.n[1] == 2 && c.n[2] == 0 && c.v.y == 0.5f && make(7).n[zero + 1] == 8);
    a = swap(&a);
    CHECK(a.n[0] == 2 && a.n[1] == 1 && (zero ? b : a).n[0] == 2 && (b = make(5), b).n[0] == 5);
    c = ({ item t = b; t.tag = 't'; t; });
    CHECK(c.tag == 't' && b.tag == 'i');
}

TEST(unions) {
    union { struct { ushort low, high; }; uint whole; float real; uchar bytes[4]; } u = {.high = 0x3f80 + zero};
    CHECK(u.real == 1 && u.bytes[zero + 3] == 0x3f);
    struct __attribute__((packed)) { char c; long l; short s; } p = {1, 2 + zero, 3};
    p.l <<= 40;
    CHECK(p.c == 1 && p.l == 2L << 40 && p.s == 3);
}

TEST(initialisers) {
    int grid[][3] = {1, 2, 3, {4}, 7 + zero}, sparse[8] = {[5] = 1, 2, [1 ... 2] = 9 + zero, 3};
    CHECK(sizeof grid == 36 && grid[1][0] == 4 && grid[1][1] == 0 && grid[2][0] == 7 && grid[2][2] == 0);
    CHECK(sparse[0] == 0 && sparse[1] == 9 && sparse[2] == 9 && sparse[3] == 3 && sparse[6] == 2 && sparse[7] == 0);
    struct { int a, b[2]; struct { int c, d; } in; } s[2] = {[0 ... 1] = {1, {2, 3}}, [1].b = {8}, [0].b[1] = 4, 5, 6};
    CHECK(s[0].b[0] == 2 && s[0].b[1] == 4 && s[0].in.d == 6 && s[1].a == 1 && s[1].b[0] == 8 && s[1].b[1] == 0);
    char text[6] = "ab", exact[2] = {"cd"}, words[][3] = {"x", "yz"};
    CHECK(text[zero + 1] == 'b' && text[5] == 0 && exact[1] == 'd' && words[1][zero + 1] == 'z' && "abc"[zero + 2] == 'c');
    for (int round = 0; round < 2 + zero; round++) {
        int fresh[3] = {1}, *literal = (int[]){5, round};
        CHECK(fresh[2] == 0 && literal[0] == 5 && literal[1] == round);
        fresh[2] = literal[0] = 7;
    }
}

TEST(pointers) {
    struct { short s[3]; } a[4] = {{{1}}, {{2}}, {{3}}, {{4}}}, *p = a + 3 + zero, **indirect = &p;
    CHECK(p - a == 3 && a - p == -3 && (p - 1u)->s[0] == 3 && p[zero - 3].s[0] == 1 && 1 [a].s[0] == 2 && p > a);
    (*indirect)--, p -= (uchar)1;
    CHECK(p->s[0] == 2 && (char *)p - (char *)a == 6 && (size_t)p - (size_t)a == 6 && p != NULL && (p ? 1 : 0));
    int grid[2][3] = {{0}, {4, 5, 6}}, (*row)[3] = grid;
    CHECK((*++row)[zero + 2] == 6 && sizeof *row == 12);
}

static int first(const int *p) { return *p; }
TEST(spaces) {
    local int shared[8];
    int own = 3, id = get_local_id(0);
    shared[id] = id;
    int *any = id & 1 ? (int *)&own : (int *)&shared[id];
    CHECK(first(any) == (id & 1 ? 3 : id) && first(failed + 1) == 0 && (to_local(any) != NULL) == !(id & 1));
}

constant int primes[] = {2, 3, 5, 7};
constant struct { constant char *name; constant int *first; } entries[] = {{"two", primes}, {"five", &primes[2]}, {0}};
global int cells[4] = {[2] = 6}, *global cursor = cells + 2;
static int stored(void) { static const long wide = 1L << 40; return wide >> 38; }
TEST(statics) {
    constant float own[] = {1.5f, 2.5f};
    const uchar table[] = {9, 8, 7};
    CHECK(entries[zero + 1].name[2] == 'v' && *entries[zero + 1].first == 5 && !entries[zero + 2].name);
    CHECK(*cursor == 6 && cells[zero] == 0 && stored() == 4 && own[zero + 1] == 2.5f && table[zero + 2] == 7 && __func__[0] == 's');
}

TEST(an_object_has_one_address_whatever_points_to_it) {
    local int shared[8];
    int own[8] = {0}, i = get_local_id(0) + zero, *any = zero ? own : (int *)shared;
    union { local int *named; size_t bits; } held[2];
    held[zero].named = shared + i;
    CHECK((size_t)(any + i) == (size_t)(shared + i) && held[zero].bits == (size_t)(any + i));
    *(local int *)((size_t)any + 4 * i) = i + 1;
    *(int *)((size_t)own + 4 * i) = 2;
    CHECK(*held[zero].named == i + 1 && own[i] == 2 && (size_t)(zero ? shared : NULL) == 0);
    for (int k = 0; k < 8; k++) own[k] = k;
    __builtin_memmove(zero ? any : own + 1, own, 16 + zero);
    CHECK(own[1] == 0 && own[4] == 3);
}
