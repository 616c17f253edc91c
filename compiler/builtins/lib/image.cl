// Image addressing and filtering, over plain memory. Places are (x, y, z, layer).
// A sampler is a uint here; whatever it says, no access leaves the image.

#define ADDRESSING(sampler) ((sampler) & 0xe)

// Pitches are whole pixels, and a slice has fewer than 2^31 of them. An int
// index makes for the cheapest gathers.
static int pixel_index(IMAGE image, int level, int4 place) {
    int row = __gocl_image_row_pitch(image, level) >> ctz(__gocl_image_pixel_size(image));
    return DIMENSIONS == 1 ? place.x : place.y * row + place.x;
}

static global void *slice_of(IMAGE image, int level, int4 place) {
    uint slice = LAYERED ? place.w : DIMENSIONS == 3 ? place.z : 0;
    return __gocl_image_data(image, level) + slice * __gocl_image_slice_pitch(image, level);
}

static bool is_outside(IMAGE image, int level, int4 place) {
    int4 beyond = as_uint4(place) >= as_uint4(__gocl_image_extent(image, level));
    return beyond.x | (DIMENSIONS > 1 ? beyond.y : 0) | (DIMENSIONS > 2 ? beyond.z : 0);
}

// Returns a pixel's bytes. All zero decodes to the border colour in every format.
static uint4 load_pixel(IMAGE image, int level, uint sampler, int4 place) {
    int4 inside = clamp(place, (int4)0, __gocl_image_extent(image, level) - 1);
    global void *slice = slice_of(image, level, inside);
    int index = pixel_index(image, level, inside);
    uint size = __gocl_image_pixel_size(image);
    uint4 pixel = 0;
    if (size == 4)
        pixel.x = ((global uint *)slice)[index];
    else if (size == 16)
        pixel = ((global uint4 *)slice)[index];
    else if (size == 8)
        pixel.xy = ((global uint2 *)slice)[index];
    else if (size == 2)
        pixel.x = ((global ushort *)slice)[index];
    else
        pixel.x = ((global uchar *)slice)[index];
    return (ADDRESSING(sampler) == CLK_ADDRESS_CLAMP) & is_outside(image, level, place) ? (uint4)0 : pixel;
}

// Like graphics hardware, this drops a write outside the image.
static void store_pixel(IMAGE image, int level, int4 place, uint4 pixel) {
    if (level != 0 && (uint)level >= (uint)__gocl_image_levels(image))
        return;
    if (is_outside(image, level, place) | (LAYERED && (uint)place.w >= __gocl_image_extent(image, level).w))
        return;
    global void *slice = slice_of(image, level, place);
    int index = pixel_index(image, level, place);
    uint size = __gocl_image_pixel_size(image);
    if (DIMENSIONS == 2 && get_image_channel_order(image) == CLK_DEPTH_STENCIL) { // the stencil stays
        global uint *word = (global uint *)slice + (long)index * (size / 4);
        *word = pixel.x | (size == 4 ? *word & 0xff : 0);
    } else if (size == 4)
        ((global uint *)slice)[index] = pixel.x;
    else if (size == 16)
        ((global uint4 *)slice)[index] = pixel;
    else if (size == 8)
        ((global uint2 *)slice)[index] = pixel.xy;
    else if (size == 2)
        ((global ushort *)slice)[index] = pixel.x;
    else
        ((global uchar *)slice)[index] = pixel.x;
}

#define FORMAT_OF(image) get_image_channel_order(image), get_image_channel_data_type(image)

float4 __gocl_read_imagef(IMAGE image, int level, uint sampler, int4 place) {
    return decode_float(FORMAT_OF(image), load_pixel(image, level, sampler, place));
}

int4 __gocl_read_imagei(IMAGE image, int level, uint sampler, int4 place) {
    return decode_int(FORMAT_OF(image), load_pixel(image, level, sampler, place));
}

uint4 __gocl_read_imageui(IMAGE image, int level, uint sampler, int4 place) {
    return decode_uint(FORMAT_OF(image), load_pixel(image, level, sampler, place));
}

void __gocl_write_image(IMAGE image, int level, int4 place, float4 colour) {
    store_pixel(image, level, place, encode_float(FORMAT_OF(image), colour));
}

void __gocl_write_image(IMAGE image, int level, int4 place, int4 colour) {
    store_pixel(image, level, place, encode_int(FORMAT_OF(image), colour));
}

void __gocl_write_image(IMAGE image, int level, int4 place, uint4 colour) {
    store_pixel(image, level, place, encode_uint(FORMAT_OF(image), colour));
}

// Scales coordinates to pixels, and folds the repeating modes into the image.
static float3 in_pixels(IMAGE image, int level, uint sampler, float3 s) {
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return s;
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT)
        s -= floor(s);
    else if (ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT)
        s = fabs(s - 2 * rint(0.5f * s));
    return s * convert_float3(__gocl_image_extent(image, level).xyz);
}

// Converts whole numbers, keeping huge ones on their side of any image.
static int3 pixel_number(float3 u) { return convert_int3(clamp(u, -0x1p30f, 0x1p30f)); }

// Moves a place that is one pixel outside to the other side, if the sampler repeats.
static int3 wrapped(IMAGE image, int level, uint sampler, int3 place) {
    int3 size = __gocl_image_extent(image, level).xyz;
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT)
        return place + (size & (place < 0)) - (size & (place >= size));
    return place;
}

static int layer_number(float layer) { return LAYERED ? convert_int_sat_rte(layer) : 0; }

int4 __gocl_nearest_pixel(IMAGE image, int level, uint sampler, float4 place) {
    int3 pixel = pixel_number(floor(in_pixels(image, level, sampler, place.xyz)));
    return (int4)(wrapped(image, level, sampler, pixel), layer_number(place.w));
}

// Filters as the sampler says. The taps are a loop, and the nearest filter is a
// single tap, so that a call costs one copy of the decoder.
static float4 filter_level(IMAGE image, int level, uint sampler, float4 place) {
    bool linear = sampler & CLK_FILTER_LINEAR;
#if GOCL_NVIDIA && DIMENSIONS == 2 && !LAYERED
    ulong2 filters = __gocl_image_filters(image, level);
    if (linear & (ADDRESSING(sampler) <= CLK_ADDRESS_CLAMP) & (filters.x != 0)) {
        ulong filter = ADDRESSING(sampler) == CLK_ADDRESS_CLAMP ? filters.y : filters.x;
        float4 channels = __gocl_image_filter(image, filter, in_pixels(image, level, sampler, place.xyz).xy);
        return decode_float(get_image_channel_order(image), CLK_FLOAT, as_uint4(channels));
    }
#endif
    float3 u = in_pixels(image, level, sampler, place.xyz) - (linear ? 0.5f : 0.0f), corner = floor(u);
    float3 fraction = linear ? u - corner : (float3)0;
    int3 first = pixel_number(corner);
    int layer = layer_number(place.w), tap = linear ? (1 << DIMENSIONS) - 1 : 0;
    float4 sum = -0.0f;
    do {
        int3 side = (int3)(tap, tap >> 1, tap >> 2) & 1;
        float3 weights = select(1 - fraction, fraction, -side);
        float weight = weights.x * (DIMENSIONS > 1 ? weights.y : 1) * (DIMENSIONS > 2 ? weights.z : 1);
        uint4 pixel = load_pixel(image, level, sampler, (int4)(wrapped(image, level, sampler, first + side), layer));
        sum = mad((float4)weight, decode_float(FORMAT_OF(image), pixel), sum);
    } while (--tap >= 0);
    return sum;
}

float4 __gocl_filter_image(IMAGE image, int level, uint sampler, float4 place) { return filter_level(image, level, sampler, place); }

// Mipmaps. A level of detail is clamped by the sampler (see target.Sampler.WithLevels), and then by the image.

static float clamped_lod(IMAGE image, uint sampler, float lod) {
    float least = (int)(sampler >> 8 & 0xfff) * 0x1p-8f, most = (int)(~sampler >> 20) * 0x1p-8f;
    return fmin(fmin(fmax(lod, least), most), (float)(__gocl_image_levels(image) - 1));
}

// The level of detail at which the longer of two steps is one pixel.
float __gocl_gradient_lod(IMAGE image, float4 dx, float4 dy) {
    float3 size = convert_float3(__gocl_image_extent(image).xyz), x = dx.xyz * size, y = dy.xyz * size;
    return 0.5f * log2(fmax(dot(x, x), dot(y, y)));
}

static int nearest_level(float lod) { return (int)ceil(lod - 0.5f); }

int __gocl_nearest_level(IMAGE image, uint sampler, float lod) { return nearest_level(clamped_lod(image, sampler, lod)); }

float4 __gocl_filter_levels(IMAGE image, uint sampler, float4 place, float lod) {
    const uint mip_filter_linear = 0x40;
    lod = clamped_lod(image, sampler, lod);
    bool blends = sampler & mip_filter_linear;
    int first = blends ? (int)lod : nearest_level(lod);
    float fraction = blends ? lod - first : 0;
    float4 sum = -0.0f;
    for (int step = fraction > 0; step >= 0; step--)
        sum = mad((float4)(step ? fraction : 1 - fraction), filter_level(image, first + step, sampler, place), sum);
    return sum;
}
