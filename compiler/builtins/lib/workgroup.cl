// Work-group functions, from sub-group functions and local memory.
//
// A function writes the arrivals only before its first barrier, and reads them
// only before its second; it touches the prefixes only after its first. So one
// call may follow another with no barrier between them.
//
// On the CPU, the sub-groups leave a barrier one after another, in order, so
// that each can hand a running result to the next.

#define ARRIVALS ((local T *)__gocl_group_slots(0))
#define PREFIXES ((local T *)__gocl_group_slots(1))

// Takes each sub-group's own scan, and leaves in PREFIXES the scan of their totals.
static void scan_totals(T scan) {
    uint lane = get_sub_group_local_id(), count = get_num_sub_groups();
    if (lane == get_sub_group_size() - 1)
        ARRIVALS[get_sub_group_id()] = scan;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0) {
        T carry = identity_OP();
        for (uint first = 0; first < count; first += GOCL_SUB_GROUP_SIZE) {
            uint i = first + lane;
            T prefix = scan_sub_group(ARRIVALS[min(i, count - 1)]);
            prefix = combine_OP(carry, prefix);
            if (i < count)
                PREFIXES[i] = prefix;
            carry = sub_group_shuffle(prefix, GOCL_SUB_GROUP_SIZE - 1);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

static T scan_work_group(T x, bool exclusive) {
    uint id = get_sub_group_id();
#if GOCL_CPU
    barrier(CLK_LOCAL_MEM_FENCE);
    T scan = scan_sub_group(x), earlier = *PREFIXES;
    T total = sub_group_shuffle(scan, GOCL_SUB_GROUP_SIZE - 1);
    *PREFIXES = id == 0 ? total : combine_OP(earlier, total);
#else
    T scan = scan_sub_group(x);
    scan_totals(scan);
    T earlier = PREFIXES[max(id, 1u) - 1];
#endif
    if (exclusive)
        scan = from_lane_before(scan);
    return id == 0 ? scan : combine_OP(earlier, scan);
}

T work_group_scan_inclusive_OP(T x) { return scan_work_group(x, false); }
T work_group_scan_exclusive_OP(T x) { return scan_work_group(x, true); }

T work_group_reduce_OP(T x) {
#if GOCL_CPU
    local T *column = PREFIXES + get_sub_group_local_id();
    barrier(CLK_LOCAL_MEM_FENCE);
    T earlier = *column;
    *column = get_sub_group_id() == 0 ? x : combine_OP(earlier, x);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() == 0)
        *PREFIXES = reduce_sub_group(*column);
    return *PREFIXES;
#else
    scan_totals(scan_sub_group(x));
    return PREFIXES[get_num_sub_groups() - 1];
#endif
}

int work_group_reduce_logical_OP(int x) { return work_group_reduce_OP(!!x); }
int work_group_scan_inclusive_logical_OP(int x) { return work_group_scan_inclusive_OP(!!x); }
int work_group_scan_exclusive_logical_OP(int x) { return work_group_scan_exclusive_OP(!!x) & 1; }
int work_group_all(int predicate) { return work_group_reduce_logical_and(predicate); }
int work_group_any(int predicate) { return work_group_reduce_logical_or(predicate); }

T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }

T work_group_broadcast(T value, size_t x, size_t y, size_t z) {
    if ((int)get_local_linear_id() == linear_item(x, y, z))
        *ARRIVALS = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = *ARRIVALS;
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}
