#pragma OPENCL EXTENSION cl_khr_fp16 : enable

TEST(promotions) {
    uchar u = 200 + zero;
    char c = -100 + zero;
    CHECK(u + u == 400 && (uchar)(u + u) == 144 && ~u == -201 && -u == -200);
    CHECK(c / 3 == -33 && c % 3 == -1 && (uint)c == 0xffffff9c && (ulong)c >> 63 == 1);
    CHECK(c > 1u && c < 1L + 1u && u > c);
    u += 100, c *= 2;
    CHECK(u == 44 && c == 56);
    short s = 7 + zero;
    s *= 1.5f;
    CHECK(s == 10);
}

TEST(shifts) {
    int n = 33 + zero;
    CHECK(1 << n == 2 && 1L << n == 0x200000000 && -8 >> n == -4 && 0x80000000u >> n == 0x40000000);
    CHECK((uchar)1 << (n - 24) == 512 && 1 << -n == INT_MIN && 1 << (long)n == 2);
}

TEST(booleans) {
    bool b = 256 + zero, list[2] = {0.5f + zero, zero};
    CHECK(b == 1 && list[zero] && !list[1] && b + b == 2 && (float)b == 1);
    b++;
    CHECK(b == true);
    b -= 1;
    CHECK(!b && (bool)&b && !(bool)(-0.0f * (1 + zero)) && (bool)(NAN + zero));
}

TEST(floats) {
    float nan = NAN + zero, third = 1.0f / 3;
    CHECK(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && !!nan && isinf(HUGE_VALF + zero));
    CHECK(third != 1.0 / 3 && (int)(-2.9f + zero) == -2 && (uint)(4e9f + zero) == 4000000000u);
    CHECK((float)(0xffffffffffffffffUL - zero) == 0x1p64f && (ulong)(0x1p63 + zero) == 1UL << 63);
    CHECK((float)0x1000001000000001L == 0x1.000002p60f && as_uint(-(0.0f + zero)) == 0x80000000);
    half h = 2048 + zero;
    CHECK(h + 1.0h == 2048 && h + 1.0f == 2049 && HALF_MAX == 65504);
}

static int count(int *calls, int result) { return ++*calls, result; }

TEST(evaluation) {
    int calls = 0, i = zero, a[3] = {0};
    CHECK((count(&calls, 0) && count(&calls, 1)) == 0 && calls == 1);
    CHECK((count(&calls, 2) || count(&calls, 1)) == 1 && calls == 2);
    CHECK((zero ? count(&calls, 1) : 5) == 5 && (count(&calls, 7) ?: 9) == 7 && calls == 3);
    a[i++] += 4, a[++i]--;
    CHECK(i == 2 && a[0] == 4 && a[2] == -1 && i-- == 2 && --i == 0);
    CHECK(sizeof(i++) == 4 && i == 0 && (a[1] = i = 3) == 3);
}

TEST(intrinsics) {
    uint x = 0x00123400 + zero;
    CHECK(__builtin_clz(x) == 11 && __builtin_ctzl(x) == 10 && __builtin_popcount(x) == 5);
    CHECK(__builtin_bswap32(x) == 0x00341200 && __builtin_rotateright32(x, 16) == 0x34000012);
    CHECK(__builtin_fabsf(zero - 2) == 2 && __builtin_abs(zero - 3) - 4 < 0 && __builtin_expect(x, 0) == x);
    CHECK(__builtin_constant_p(1 + 2) && __builtin_types_compatible_p(uint, __typeof__(x)));
    CHECK(_Generic(x, int: 1, uint: 2, default: 3) == 2 && __builtin_choose_expr(0, 1.5f, 2) == 2);
    __auto_type y = x + 1L;
    uchar bytes[4];
    __builtin_memset(bytes, 1, 4), __builtin_memcpy(bytes, &y, 2);
    CHECK(sizeof y == 8 && bytes[1] == 0x34 && bytes[2] == 1);
}

static __attribute__((overloadable)) int which(int x) { return 1; }
static __attribute__((overloadable)) int which(double x) { return 2; }
static __attribute__((overloadable)) int which(int2 x) { return 3; }
static __attribute__((overloadable)) int which(global int *x) { return 4; }
static __attribute__((overloadable)) int which(int *x) { return 5; }
TEST(overloads) {
    int own;
    CHECK(which('a') == 1 && which((short)1) == 1 && which(1.0f) == 2 && which((int2)0) == 3);
    CHECK(which(failed) == 4 && which(&own) == 5);
}
