// Reads each clock until it has moved, once whole and then in halves.
#ifdef __SPIR__
ulong __attribute__((overloadable)) clock_read_sub_group(void);
uint2 __attribute__((overloadable)) clock_read_hilo_sub_group(void);
#endif

#define TIME(place, scope)                                                          \
    do {                                                                            \
        ulong first = clock_read_##scope(), second;                                 \
        for (int tries = 0; tries < 1 << 20; tries++)                               \
            if ((second = as_ulong(clock_read_hilo_##scope())) != first)            \
                break;                                                              \
        times[3 * get_global_id(0) + place] = (ulong2)(first, second);              \
    } while (0)

kernel void k(global ulong2 *times) {
    TIME(0, sub_group);
#ifdef __opencl_c_kernel_clock_scope_device
    TIME(1, work_group);
    TIME(2, device);
#else
    TIME(1, sub_group);
    TIME(2, sub_group);
#endif
}
