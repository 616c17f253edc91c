TEST(literals) {
    int4 v = (int4)(zero, (int2)(1, 2), 3), braces = {v.lo, 2, 3}, same = 7;
    CHECK(all(v == braces) && all(same == (int4)(7)) && (int4)(1, 2, 3, 4).z == 3 && (int2)(5, 6).yx.x == 6);
    CHECK(all((float2)(1 + zero) == 1.0f) && ((uchar4)true).w == 255);
    typedef float triple __attribute__((ext_vector_type(3)));
    float3 t = (triple)(1, 2, 3);
    CHECK(t[zero + 2] == 3 && t[1] == 2);
}

TEST(swizzles) {
    int16 v = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + zero;
    CHECK(v.sF == 15 && v.hi.odd.y == 11 && all(v.s3a1 == (int3)(3, 10, 1)) && v.even.lo.wzyx.r == 6);
    v.lo.even.yx = (int2)(-1, -2), v.sbc += 100, v.sd++, v[zero + 14] = 0;
    CHECK(v.s2 == -1 && v.s0 == -2 && v.s1 == 1 && v.sb == 111 && v.sc == 112 && v.sd == 14 && v.se == 0);
    int3 t = (int3)(1, 2, 3) + zero;
    t.hi = (int2)(8, 9), t.xy = t.yx;
    CHECK(all(t == (int3)(2, 1, 8)) && t.hi.x == 8 && t.odd.x == 1);
    struct { char c; short4 s[2]; } memory = {1};
    memory.s[zero + 1].wx = (short2)(4, 5);
    CHECK(all(memory.s[1] == (short4)(5, 0, 0, 4)) && memory.s[1].hi.y == 4);
}

TEST(operators) {
    char2 c = (char2)(100, -128) + (char)zero;
    CHECK(all(c + c == (char2)(-56, 0)) && all(-c == (char2)(-100, -128)) && all(~c == (char2)(-101, 127)));
    CHECK(all(c >> 9 == (char2)(50, -64)) && all((uchar2)(1) << (uchar2)(8, 15) == (uchar2)(1, 128)));
    double2 d = (double2)(0, 2) + zero;
    CHECK(all((d > 1) == (long2)(0, -1)) && all(!d == (long2)(-1, 0)) && all((d || d) == (long2)(0, -1)));
    int4 i = (int4)(0, 1, -1, INT_MIN) + zero;
    CHECK(all((i && 2) == (int4)(0, -1, -1, -1)) && all((i ? 1.5f : 2) == (float4)(2, 2, 1.5f, 1.5f)));
    CHECK(all((i > 0 ? i : 9) == (int4)(9, 1, 9, 9)) && all((zero ? i : 4) == 4) && (++i).y == 2);
}

TEST(reinterpreting) {
    uchar4 b = as_uchar4(0x04030201 + zero);
    CHECK(b.x == 1 && b.w == 4 && as_uchar3(b).z == 3 && as_uchar4(b.xyz).y == 2 && (as_uint(b.xyz) & 0xffffff) == 0x030201);
    CHECK(as_ulong((uint2)(1, 2 + zero)) == 0x200000001 && as_float(0x3f800000) == 1);
    CHECK(all(__builtin_shufflevector(b, b + b, 7, 0) == (uchar2)(8, 1)) && __builtin_convertvector(b, float4).z == 3);
}

constant float4 scaled = (float4)(1, (float2)(2, 3), 4) * 2 - (float4)(1);
constant short3 rows[] = {(short3)(1, 2, 3), {4, 5, 6}, 7};
TEST(constants) {
    CHECK(all(scaled == (float4)(1, 3, 5, 7)) && rows[zero + 1].z == 6 && rows[zero + 2].y == 7 && sizeof rows == 24);
}
