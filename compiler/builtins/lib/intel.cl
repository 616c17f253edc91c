// cl_intel_subgroups and its relatives.

T intel_sub_group_broadcast(T x, uint lane) { return sub_group_broadcast(x, lane); }
T intel_sub_group_shuffle(T x, uint lane) { return sub_group_shuffle(x, lane); }
T intel_sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle_xor(x, mask); }
T intel_sub_group_reduce_OP(T x) { return sub_group_reduce_OP(x); }
T intel_sub_group_scan_inclusive_OP(T x) { return sub_group_scan_inclusive_OP(x); }
T intel_sub_group_scan_exclusive_OP(T x) { return sub_group_scan_exclusive_OP(x); }

// Takes a lane of the sub-group of twice the size that low and high make up.
static T shuffle_pair(T low, T high, uint source) {
    uint lane = source % GOCL_SUB_GROUP_SIZE;
    low = sub_group_shuffle(low, lane);
    high = sub_group_shuffle(high, lane);
    return source < GOCL_SUB_GROUP_SIZE ? low : high;
}

T intel_sub_group_shuffle_down(T current, T next, uint delta) { return shuffle_pair(current, next, OWN_LANE + delta); }

T intel_sub_group_shuffle_up(T previous, T current, uint delta) {
    return shuffle_pair(previous, current, OWN_LANE + GOCL_SUB_GROUP_SIZE - delta);
}

// Blocks of images, whose x counts bytes. A read repeats the pixels at the edges, and a write outside is dropped.

static int row_bytes(IMAGE image) { return __gocl_image_extent(image).x * __gocl_image_pixel_size(image); }

static global uchar *row_start(IMAGE image, int y) { return __gocl_image_data(image) + y * __gocl_image_row_pitch(image); }

// Tells whether all the sub-group's elements are aligned, and inside the row.
static bool is_plain_block(IMAGE image, int x) {
    uint starts = (uint)(ulong)__gocl_image_data(image) | (uint)__gocl_image_row_pitch(image) | x;
    return (x >= 0) & (x <= row_bytes(image) - GOCL_SUB_GROUP_SIZE * (int)sizeof(T)) & (starts % sizeof(T) == 0);
}

// The last argument is zero, and gives the type.
T __gocl_read_block_row(IMAGE image, int2 place, T element) {
    global uchar *row = row_start(image, clamp(place.y, 0, __gocl_image_extent(image).y - 1));
    if (__builtin_expect(is_plain_block(image, place.x), 1))
        return ((global T *)(row + place.x))[OWN_LANE];
    int pixel = __gocl_image_pixel_size(image);
#pragma nounroll
    for (int i = sizeof(T) - 1; i >= 0; i--) {
        int x = place.x + OWN_LANE * (uint)sizeof(T) + i;
        element = element << 8 | row[clamp(x & -pixel, 0, row_bytes(image) - pixel) + (x & (pixel - 1))];
    }
    return element;
}

void __gocl_write_block_row(IMAGE image, int2 place, T element) {
    if ((uint)place.y >= (uint)__gocl_image_extent(image).y)
        return;
    global uchar *row = row_start(image, place.y);
    if (__builtin_expect(is_plain_block(image, place.x), 1)) {
        ((global T *)(row + place.x))[OWN_LANE] = element;
        return;
    }
#pragma nounroll
    for (uint i = 0; i < sizeof(T); i++) {
        uint x = place.x + OWN_LANE * (uint)sizeof(T) + i;
        if (x < (uint)row_bytes(image))
            row[x] = element >> 8 * i;
    }
}
