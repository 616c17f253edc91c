// Asynchronous copies, and the atomics that need a branch.

// Each work-item copies its share at once, so that waiting is a barrier. Three
// lanes are copied as four.
#define COPY_SHARE(dst_space, dst_stride, src_space, src_stride)                                   \
    for (size_t i = get_local_linear_id(); i < count; i += group_items())                          \
        if (LANES == 3)                                                                            \
            ((dst_space T4 *)dst)[i * dst_stride] = ((src_space const T4 *)src)[i * src_stride];   \
        else                                                                                       \
            dst[i * dst_stride] = src[i * src_stride];

event_t async_work_group_strided_copy(local Tn *dst, global const Tn *src, size_t count, size_t stride, event_t event) {
    COPY_SHARE(local, 1, global, stride)
    return event;
}

event_t async_work_group_strided_copy(global Tn *dst, local const Tn *src, size_t count, size_t stride, event_t event) {
    COPY_SHARE(global, stride, local, 1)
    return event;
}

event_t async_work_group_copy(local Tn *dst, global const Tn *src, size_t count, event_t event) {
    return async_work_group_strided_copy(dst, src, count, 1, event);
}

event_t async_work_group_copy(global Tn *dst, local const Tn *src, size_t count, event_t event) {
    return async_work_group_strided_copy(dst, src, count, 1, event);
}

void __gocl_store_unless(bool skip, generic T *p, T value) {
    if (!skip)
        *p = value;
}

// Floating-point minimum and maximum, in relaxed order.
F __gocl_atomic_OP(generic F *p, F x) {
    U seen = *(generic volatile U *)p, expected;
    do {
        expected = seen;
        U desired = as_U(combine_OP(as_T(expected), x));
        if (desired != expected)
            seen = __gocl_compare_exchange((generic U *)p, expected, desired);
    } while (seen != expected);
    return as_T(seen);
}
