#pragma OPENCL EXTENSION cl_khr_fp16 : enable

TEST(checked_arithmetic) {
    int i;
    uint u;
    long l;
    ulong ul;
    uchar c;
    CHECK(__builtin_add_overflow(INT_MAX, 1 + zero, &i) && i == INT_MIN && !__builtin_add_overflow(INT_MAX, 1 + zero, &u));
    CHECK(__builtin_sub_overflow(zero, 1, &c) && c == 255 && !__builtin_mul_overflow(-15, zero - 17, &c) && c == 255);
    CHECK(__builtin_mul_overflow(UINT_MAX, UINT_MAX + zero, &l) && !__builtin_mul_overflow(UINT_MAX, UINT_MAX + zero, &ul));
    CHECK(__builtin_mul_overflow(UINT_MAX, UINT_MAX + zero, &i) && i == 1);
    CHECK(!__builtin_add_overflow(ULONG_MAX, zero - 1, &ul) && __builtin_add_overflow(ULONG_MAX, zero + 1, &ul) && ul == 0);
    CHECK(!__builtin_sub_overflow(0UL + zero, 1UL << 63, &l) && l == LONG_MIN && __builtin_sub_overflow(0L, LONG_MIN + zero, &l));
    CHECK(__builtin_smull_overflow(1L << 62, 2 + zero, &l) && !__builtin_smull_overflow(1L << 62, zero - 2, &l) && l == LONG_MIN);
    CHECK(__builtin_umull_overflow(1L << 32, (1L << 32) + zero, &ul) && __builtin_mul_overflow(LONG_MIN, zero - 1, &l));
    CHECK(!__builtin_mul_overflow(LONG_MIN, zero - 1, &ul) && __builtin_mul_overflow(ULONG_MAX, ULONG_MAX + zero, &ul) && ul == 1);
    CHECK(__builtin_uadd_overflow(-1, 1 + zero, &u) && u == 0 && __builtin_ssub_overflow(INT_MIN, 1 + zero, &i));
    CHECK(__builtin_addc(UINT_MAX, zero, 1, &u) == 0 && u == 1 && __builtin_subcl(5, 4 + zero, 1, &ul) == 0 && ul == 0);
    CHECK(__builtin_subcb(zero, 1, 1, &c) == 254 && c == 1);
}

TEST(bits) {
    CHECK(__builtin_ffs(8 + zero) == 4 && __builtin_ffsl(zero) == 0 && __builtin_parity(7 + zero) == 1);
    CHECK(__builtin_clrsb(8 + zero) == 27 && __builtin_clrsbl(zero - 1) == 63 && __builtin_clzs(8 + zero) == 12);
    CHECK(__builtin_bitreverse8(3 + zero) == 192 && __builtin_bitreverse64(1 + zero) == 1UL << 63 && __builtin_bitreverse16(1) == 0x8000);
    CHECK(__builtin_rotateright16(1 + zero, 1) == 0x8000 && __builtin_llabs(zero - 3) == 3);
    CHECK(__builtin_align_up(5 + zero, 8) == 8 && __builtin_align_down(13 + zero, 8) == 8 && __builtin_is_aligned(16 + zero, 8));
    CHECK(__builtin_align_up(failed + 1, 16) == failed + 4 && __builtin_align_down(failed + 5, 16) == failed + 4);
}

TEST(lanes_and_maths) {
    int4 v = (int4)(zero, 3, -1, 2);
    CHECK(__builtin_reduce_max(v) == 3 && __builtin_reduce_add(v) == 4 && __builtin_reduce_xor(v) == -2);
    CHECK(__builtin_elementwise_abs(v).z == 1 && __builtin_elementwise_min(v, (int4)1).y == 1);
    CHECK(__builtin_shufflevector(v, (int4)(3, 2, 1, 0)).x == 2 && __builtin_elementwise_roundeven(2.5f + zero) == 2);
    CHECK(__builtin_isgreater(1.0f + zero, 0) && __builtin_isunordered(NAN, 1.0f) && __builtin_lroundf(2.5f + zero) == 3);
    CHECK(__builtin_powif(2 + zero, 3) == 8 && __builtin_scalbnf(1 + zero, 3) == 8 && __builtin_ilogbf(9 + zero) == 3);
    _Float16 h = 1.5f16 + zero;
    CHECK(__builtin_fabsf16(-h) == 1.5h);
}

TEST(memory) {
    int a[4] = {1, 2, 3, 4};
    __builtin_memmove(a + 1, a, 8 + zero);
    CHECK(a[1] == 1 && a[2] == 2 && a[3] == 4);
    __builtin_memmove(a, a + 1, 12);
    __builtin_nontemporal_store(9, a + 3);
    CHECK(a[1] == 2 && a[2] == 4 && __builtin_nontemporal_load(a + 3) == 9);
    if (zero) __builtin_trap();
}

TEST(gnu_atomics) {
    local long words[5];
    local long *own = words + get_local_id(0);
    __sync_lock_release(own);
    CHECK(__sync_fetch_and_add(own, 5) == 0 && __sync_sub_and_fetch(own, 7) == -2 && __sync_and_and_fetch(own, 7) == 6);
    CHECK(__sync_val_compare_and_swap(own, 1, 2) == 6 && !__sync_bool_compare_and_swap(own, 1, 2));
    CHECK(__sync_val_compare_and_swap(own, 6, 3) == 6 && __sync_bool_compare_and_swap(own, 3, 4));
    __sync_synchronize();
    CHECK(__sync_lock_test_and_set(own, 9) == 4 && *own == 9 && __sync_fetch_and_or(failed, 0) == 0);
}

constant int table[4] = {1, 2, 3, 4};
constant long apart = &table[3] - &table[1];
constant int facts[] = {&table[1] == table + 1, !table, table ? 5 : 6, table && 1, *"x"};
constant size_t second = (size_t)table + 4;

TEST(constant_addresses) {
    CHECK(apart == 2 && second - (size_t)table == 4);
    CHECK(facts[zero] == 1 && facts[zero + 1] == 0 && facts[zero + 2] == 5 && facts[zero + 3] == 1 && facts[zero + 4] == 'x');
}

#define UNLESS(x) ({ __label__ done; int r = 0; if (x) goto done; r = 1; done: r; })
int nowhere(void);
float __attribute__((overloadable)) sin(float);
float fabs(float);

TEST(dialect) {
    CHECK(UNLESS(zero) + 2 * UNLESS(zero + 1) == 1 && ({ 3; ; }) == 3);
    struct { int a, b; } old = {b: 2, a: 1};
    int list[4] = {[2] 5, 6}, rounds = 0;
    CHECK(old.a == 1 && old.b == 2 && list[2 + zero] == 5 && list[3] == 6 && ((int2)(list)[3]).y == 6);
    union bits { int i; float f; };
    CHECK(((union bits)(1.0f + zero)).i == 0x3f800000);
    for (int i = 0; i < 3; i++, rounds++)
        while (({ if (i >= zero) break; 1; }));
    CHECK(rounds == 3 && sin(0.0f + zero) == 0 && fabs(zero - 1.0f) == 1);
    switch (-2) {
    case 1: nowhere();
    case -3 ... 0: rounds = 0; break;
    default: nowhere();
    }
    CHECK(rounds == 0);
}

TEST(clangs_contraction_pragma) {
#pragma clang fp contract(off)
    float a = 1 + 0x1p-12f + zero;
    CHECK(a * a - 1 == 0x1p-11f);
}

int old_style(a, scale, list) char a; int *list, scale; { return a * scale + list[1]; }
int another_name(char, int, int *) __attribute__((alias("old_style")));

#pragma clang attribute push(__attribute__((overloadable)), apply_to = function)
int width(int x) { return 4; }
int width(long x) { return 8; }
#pragma clang attribute pop

typedef union { int *number; uint bits; } either __attribute__((transparent_union));
uint low_bits(either e) { return e.bits; }

TEST(old_and_rare_declarations) {
    int list[] = {1, 2}, caf\u00e9 = 3 + zero;
    CHECK(old_style(257 + zero, 5, list) == 7 && another_name(2, café, list) == 8);
    CHECK(width(zero) == 4 && width(1L) == 8 && low_bits(9u + zero) == 9);
}

constant struct { char count; struct { short a, b; } pairs[]; } ragged = {3, {{1, 2}, [2] = {5}}};
constant struct { int count; char text[]; } labelled = {.text = "flexible"};
constant struct { int count, list[]; } unbraced = {2, 7, 8};
constant int after_them[] = {-1, -1, -1, -1};

TEST(flexible_arrays_and_wide_strings) {
    CHECK(sizeof ragged == 2 && ragged.pairs[zero].b == 2 && ragged.pairs[zero + 1].a == 0 && after_them[zero] == -1);
    CHECK(ragged.pairs[zero + 2].a == 5 && ragged.pairs[zero + 2].b == 0 && labelled.text[zero + 7] == 'e' && labelled.text[8] == 0);
    CHECK(unbraced.list[zero + 1] == 8);
    int wide[6] = "é" L"\x1234\u20ac";
    CHECK(wide[zero] == 0xe9 && wide[zero + 1] == 0x1234 && wide[2] == 0x20ac && wide[3] == 0 && wide[zero + 5] == 0);
    CHECK(sizeof L"ab" == 12 && L"ab"[zero + 1] == 'b' && L'\xe9' == 0xe9 && L'\777' == 511);
}

typedef int five __attribute__((ext_vector_type(5)));
typedef uchar twelve __attribute__((ext_vector_type(12)));
five doubled(five v) { return v + v; }

TEST(vectors_of_other_lengths) {
    five list[2] = {{1, 2, 3, 4, 5}, (five)((int2)(6, 7), (int3)8)}, v = doubled(list[zero]);
    CHECK(sizeof list == 64 && v.s4 == 10 && v[zero + 3] == 8 && v.hi.y == 10 && v.even.z == 10 && (v > 5).s2 == -1);
    list[zero].odd = 0, list[zero + 1].hi = (int3)(-1, -2, -3);
    CHECK(list[0].s3 == 0 && list[0].s4 == 5 && list[1].x == 6 && list[1].s4 == -2 && __builtin_astype(v, int8).s4 == 10);
    twelve bytes = __builtin_astype((uint4)(1, 2, 0x300 + zero, 4), twelve);
    CHECK(sizeof bytes == 16 && bytes.s4 == 2 && bytes.hi.s3 == 3 && __builtin_shufflevector(v, v, 4, 3, 2, 1, 5, 9).s4 == 2);
}

TEST(atomic_functions_with_an_order) {
    local int count;
    local long wide;
    local float sum;
    if (get_local_id(0) == 0) __atomic_store_n(&count, 0, __ATOMIC_RELAXED), sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(__atomic_add_fetch(&count, 2, __ATOMIC_ACQ_REL) >= 2 && __atomic_fetch_add(&sum, 0.5f, zero) < 2.5f);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    int expected = 3, wanted = 20;
    CHECK(__atomic_load_n((const local int *)&count, __ATOMIC_CONSUME) == 10 && sum == 2.5f);
    CHECK(!__atomic_compare_exchange_n(&count, &expected, 4, true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED) && expected == 10);
    CHECK(__atomic_compare_exchange(&count, &expected, &wanted, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE) && count == 20);
    CHECK(__atomic_min_fetch(&count, -1, 0) == -1 && __atomic_fetch_xor(&count, 1, 0) == -1 && __atomic_exchange_n(&count, 7, 0) == -2);
    long given = 1L << 40, taken;
    __atomic_store(&wide, &given, __ATOMIC_RELEASE), given++;
    __atomic_exchange(&wide, &given, &taken, __ATOMIC_SEQ_CST);
    __atomic_load(&wide, &given, __ATOMIC_ACQUIRE);
    CHECK(taken == 1L << 40 && given == taken + 1);
}
