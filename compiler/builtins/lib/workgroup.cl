// Work-group functions, from sub-group scans and local memory.
//
// Every function meets at two barriers. It writes the arrivals only before the
// first and reads them only between the two; it writes the prefixes only between
// the two. So one call may follow another with no third barrier.

#define ARRIVALS ((local T *)__gocl_group_slots(0))
#define PREFIXES ((local T *)__gocl_group_slots(1))

// Returns the scan within the sub-group, and leaves in PREFIXES the scan of the sub-groups' totals.
static T scan_sub_groups(T x) {
    uint lane = get_sub_group_local_id(), count = get_num_sub_groups();
    x = scan_sub_group(x);
    if (lane == get_sub_group_size() - 1)
        ARRIVALS[get_sub_group_id()] = x;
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
    return x;
}

// Puts the earlier sub-groups before a result of the caller's own.
static T after_earlier_sub_groups(T x) {
    uint id = get_sub_group_id();
    T earlier = PREFIXES[max(id, 1u) - 1];
    return id == 0 ? x : combine_OP(earlier, x);
}

T work_group_reduce_OP(T x) {
    scan_sub_groups(x);
    return PREFIXES[get_num_sub_groups() - 1];
}

T work_group_scan_inclusive_OP(T x) { return after_earlier_sub_groups(scan_sub_groups(x)); }

T work_group_scan_exclusive_OP(T x) { return after_earlier_sub_groups(from_lane_before(scan_sub_groups(x))); }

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
