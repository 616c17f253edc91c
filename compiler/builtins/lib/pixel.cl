// Pixel formats. All work-items agree on a format, so its branches are cheap;
// the commonest formats come first. A pixel is its bytes, followed by zeros.

static uint4 bytes_of(uint4 pixel) { return (uint4)(pixel.x, pixel.x >> 8, pixel.x >> 16, pixel.x >> 24) & 0xff; }
static uint4 shorts_of(uint4 pixel) { return (uint4)(pixel.x, pixel.x >> 16, pixel.y, pixel.y >> 16) & 0xffff; }
static int4 signed_bytes_of(uint4 pixel) { return as_int4(pixel.xxxx << (uint4)(24, 16, 8, 0)) >> 24; }
static int4 signed_shorts_of(uint4 pixel) { return as_int4(pixel.xxyy << (uint4)(16, 0, 16, 0)) >> 16; }

// These take channels with no higher bits set.
static uint4 pixel_of_bytes(uint4 c) { return (uint4)(c.x | c.y << 8 | c.z << 16 | c.w << 24, 0, 0, 0); }
static uint4 pixel_of_shorts(uint4 c) { return (uint4)(c.x | c.y << 16, c.z | c.w << 16, 0, 0); }

// Turns the bits of the stored channels into those of (r, g, b, a).
static uint4 colour_of(int order, uint4 c, uint one) {
    if (order == CLK_RGBA)
        return c;
    if (order == CLK_R || order == CLK_RG || order == CLK_DEPTH)
        return (uint4)(c.xy, 0, one);
    switch (order) {
    case CLK_BGRA:
    case CLK_sBGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_ABGR: return c.wzyx;
    case CLK_DEPTH_STENCIL: return (uint4)(c.x, 0, 0, one);
    case CLK_RGBx:
    case CLK_RGB: return (uint4)(c.xyz, one);
    case CLK_A: return (uint4)(0, 0, 0, c.x);
    case CLK_RA: return (uint4)(c.x, 0, 0, c.y);
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    }
    return c;
}

// The inverse of colour_of. Channels that the order lacks are never stored.
static uint4 channels_of(int order, uint4 colour) {
    if (order == CLK_RGBA || order == CLK_R)
        return colour;
    switch (order) {
    case CLK_BGRA:
    case CLK_sBGRA: return colour.zyxw;
    case CLK_A:
    case CLK_ARGB: return colour.wxyz;
    case CLK_ABGR: return colour.wzyx;
    case CLK_RA: return colour.xwyz;
    }
    return colour;
}

static bool is_srgb(int order) { return (order == CLK_sRGBA) | (order == CLK_sBGRA); }

// Both curves are powers, worked out by one step of Halley's method from a
// product of square roots. That is good to a twentieth of an 8-bit step, and
// much shorter than pow.

static float3 linear_of_srgb(float3 c) {
    float3 y = mad(c - 1, (float3)(1 / 1.055f), (float3)1), square = y * y;
    float3 root = sqrt(sqrt(sqrt(square * y))), fifth = root * root * root * root * root;
    root *= (2 * fifth + 3 * square) / (3 * fifth + 2 * square);
    return select(square * root, c * (1 / 12.92f), c <= 0.04045f);
}

static float3 srgb_of_linear(float3 c) {
    c = clamp(c, 0.0f, 1.0f);
    float3 half_power = sqrt(c), quarter_power = sqrt(half_power), cube = c * quarter_power;
    float3 root = half_power / sqrt(sqrt(quarter_power)), cubed = root * root * root;
    root *= (cubed + 2 * cube) / (2 * cubed + cube);
    return select(1.055f * root - 0.055f, 12.92f * c, c < 0.0031308f);
}

// A packed pixel is one word. These give the highest level of each channel, and its lowest bit.

static bool is_packed(int type) {
    return (type >= CLK_UNORM_SHORT_565 && type <= CLK_UNORM_INT_101010) | (type == CLK_UNORM_INT_101010_2) | (type == CLK_UNORM_INT24);
}

static uint4 packed_levels(int type) {
    switch (type) {
    case CLK_UNORM_SHORT_565: return (uint4)(31, 63, 31, 0);
    case CLK_UNORM_SHORT_555: return (uint4)(31, 31, 31, 0);
    case CLK_UNORM_INT_101010: return (uint4)(1023, 1023, 1023, 0);
    case CLK_UNORM_INT24: return (uint4)(0xffffff, 0, 0, 0);
    }
    return (uint4)(1023, 1023, 1023, 3);
}

static uint4 packed_shifts(int type) {
    switch (type) {
    case CLK_UNORM_SHORT_565: return (uint4)(11, 5, 0, 0);
    case CLK_UNORM_SHORT_555: return (uint4)(10, 5, 0, 0);
    case CLK_UNORM_INT_101010: return (uint4)(20, 10, 0, 0);
    case CLK_UNORM_INT24: return (uint4)(8, 0, 0, 0);
    }
    return (uint4)(22, 12, 2, 0);
}

static float4 decode_float(int order, int type, uint4 pixel) {
    float4 c;
    if (type == CLK_FLOAT) {
        c = as_float4(pixel);
    } else if (type == CLK_UNORM_INT8) {
        c = convert_float4(as_int4(bytes_of(pixel))) * (1.0f / 255);
        if (__builtin_expect(is_srgb(order), 0))
            c.xyz = linear_of_srgb(c.xyz);
    } else if (type == CLK_UNORM_INT16) {
        c = convert_float4(as_int4(shorts_of(pixel))) * (1.0f / 65535);
    } else if (type == CLK_HALF_FLOAT) {
        c = convert_float4(as_half4(pixel.xy));
    } else if (is_packed(type)) {
        uint4 levels = packed_levels(type);
        c = convert_float4(as_int4(pixel.xxxx >> packed_shifts(type) & levels)) / convert_float4(as_int4(max(levels, 1u)));
    } else {
        bool bytes = type == CLK_SNORM_INT8;
        c = convert_float4(bytes ? signed_bytes_of(pixel) : signed_shorts_of(pixel));
        c = fmax(c * (bytes ? 1.0f / 127 : 1.0f / 32767), -1.0f);
    }
    return as_float4(colour_of(order, as_uint4(c), as_uint(1.0f)));
}

static int4 decode_int(int order, int type, uint4 pixel) {
    int4 c = as_int4(pixel);
    if (type == CLK_SIGNED_INT8)
        c = signed_bytes_of(pixel);
    else if (type == CLK_SIGNED_INT16)
        c = signed_shorts_of(pixel);
    return as_int4(colour_of(order, as_uint4(c), 1));
}

static uint4 decode_uint(int order, int type, uint4 pixel) {
    if (type == CLK_UNSIGNED_INT8)
        pixel = bytes_of(pixel);
    else if (type == CLK_UNSIGNED_INT16)
        pixel = shorts_of(pixel);
    return colour_of(order, pixel, 1);
}

// Rounds scale * c to an integer within [lowest, scale]; NaN gives zero.
static uint4 quantised(float4 c, float scale, float lowest) {
    if (lowest < 0)
        c = select(c, (float4)0, isnan(c));
    return as_uint4(convert_int4_rte(clamp(c * scale, lowest, scale)));
}

static uint4 encode_float(int order, int type, float4 colour) {
    float4 c = as_float4(channels_of(order, as_uint4(colour)));
    if (type == CLK_FLOAT)
        return as_uint4(c);
    if (type == CLK_UNORM_INT8) {
        if (__builtin_expect(is_srgb(order), 0))
            c.xyz = srgb_of_linear(c.xyz);
        return pixel_of_bytes(quantised(c, 255, 0));
    }
    if (type == CLK_UNORM_INT16)
        return pixel_of_shorts(quantised(c, 65535, 0));
    if (type == CLK_HALF_FLOAT)
        return (uint4)(as_uint2(convert_half4(c)), 0, 0);
    if (is_packed(type)) {
        float4 scale = convert_float4(as_int4(packed_levels(type)));
        uint4 fields = as_uint4(convert_int4_rte(clamp(c * scale, (float4)0, scale))) << packed_shifts(type);
        return (uint4)(fields.x | fields.y | fields.z | fields.w, 0, 0, 0);
    }
    bool bytes = type == CLK_SNORM_INT8;
    uint4 levels = quantised(c, bytes ? 127 : 32767, bytes ? -128 : -32768);
    return bytes ? pixel_of_bytes(levels & 0xff) : pixel_of_shorts(levels & 0xffff);
}

static uint4 encode_int(int order, int type, int4 colour) {
    int4 c = as_int4(channels_of(order, as_uint4(colour)));
    if (type == CLK_SIGNED_INT8)
        return pixel_of_bytes(as_uint4(clamp(c, CHAR_MIN, CHAR_MAX)) & 0xff);
    if (type == CLK_SIGNED_INT16)
        return pixel_of_shorts(as_uint4(clamp(c, SHRT_MIN, SHRT_MAX)) & 0xffff);
    return as_uint4(c);
}

static uint4 encode_uint(int order, int type, uint4 colour) {
    uint4 c = channels_of(order, colour);
    if (type == CLK_UNSIGNED_INT8)
        return pixel_of_bytes(min(c, 0xffu));
    if (type == CLK_UNSIGNED_INT16)
        return pixel_of_shorts(min(c, 0xffffu));
    return c;
}
