// Sub-group functions, from shuffles and ballots.

#define combine_add(a, b) (T)(IS_FLOAT ? (a) + (b) : (U)(a) + (U)(b))
#define combine_mul(a, b) (T)(IS_FLOAT ? (a) * (b) : 1u * (U)(a) * (U)(b))
#define combine_min(a, b) min(a, b)
#define combine_max(a, b) max(a, b)
#define combine_and(a, b) (T)((a) & (b))
#define combine_or(a, b) (T)((a) | (b))
#define combine_xor(a, b) (T)((a) ^ (b))

// These combine where a is no NaN, which makes a minimum or a maximum one instruction on the CPU.
#define accumulate_add(a, b) combine_add(a, b)
#define accumulate_mul(a, b) combine_mul(a, b)
#define accumulate_min(a, b) (IS_FLOAT && GOCL_CPU ? ((b) < (a) ? (b) : (a)) : min(a, b))
#define accumulate_max(a, b) (IS_FLOAT && GOCL_CPU ? ((a) < (b) ? (b) : (a)) : max(a, b))
#define accumulate_and(a, b) combine_and(a, b)
#define accumulate_or(a, b) combine_or(a, b)
#define accumulate_xor(a, b) combine_xor(a, b)

#define identity_add() (T)0
#define identity_mul() (T)1
#define identity_min() T_MAX
#define identity_max() T_MIN
#define identity_and() (T)-1
#define identity_or() (T)0
#define identity_xor() (T)0

// A LaneSet has a bit for each lane.
#define ALL_LANES ((LaneSet)-1 >> (8 * sizeof(LaneSet) - GOCL_SUB_GROUP_SIZE))
#define OWN_LANE get_sub_group_local_id()
#define OWN_BIT ((LaneSet)1 << OWN_LANE)

static LaneSet lanes_where(bool condition) { return __gocl_ballot(condition); }

// Gives -1 for the empty set.
static int highest_lane(LaneSet lanes) { return 8 * (int)sizeof(LaneSet) - 1 - (int)clz(lanes); }

static uint4 ballot_of(LaneSet lanes) { return (uint4)((uint)lanes, (uint)((ulong)lanes >> 32), 0, 0); }

static LaneSet lanes_of(uint4 ballot) { return upsample(ballot.y, ballot.x) & ALL_LANES; }

// Votes and ballots

int sub_group_any(int predicate) { return lanes_where(predicate) != 0; }
int sub_group_all(int predicate) { return lanes_where(!predicate) == 0; }
int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }
int sub_group_elect(void) { return OWN_LANE == ctz(lanes_where(true)); }

uint4 sub_group_ballot(int predicate) { return ballot_of(lanes_where(predicate)); }
int sub_group_inverse_ballot(uint4 ballot) { return lanes_of(ballot) >> OWN_LANE & 1; }
int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return lanes_of(ballot) >> lane & 1; }
uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(lanes_of(ballot)); }
uint sub_group_ballot_inclusive_scan(uint4 ballot) { return popcount(lanes_of(ballot) & (2 * OWN_BIT - 1)); }
uint sub_group_ballot_exclusive_scan(uint4 ballot) { return popcount(lanes_of(ballot) & (OWN_BIT - 1)); }
uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(lanes_of(ballot)); }
uint sub_group_ballot_find_msb(uint4 ballot) { return highest_lane(lanes_of(ballot)); }

uint4 get_sub_group_eq_mask(void) { return ballot_of(OWN_BIT); }
uint4 get_sub_group_lt_mask(void) { return ballot_of(OWN_BIT - 1); }
uint4 get_sub_group_le_mask(void) { return ballot_of(2 * OWN_BIT - 1); }
uint4 get_sub_group_ge_mask(void) { return ballot_of(-OWN_BIT & ALL_LANES); }
uint4 get_sub_group_gt_mask(void) { return ballot_of(-(2 * OWN_BIT) & ALL_LANES); }

// Moving values

T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, ctz(lanes_where(true))); }
T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, OWN_LANE ^ mask); }
T sub_group_shuffle_up(T x, uint delta) { return sub_group_shuffle(x, OWN_LANE - delta); }
T sub_group_shuffle_down(T x, uint delta) { return sub_group_shuffle(x, OWN_LANE + delta); }
T sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, GOCL_SUB_GROUP_SIZE); }

T sub_group_clustered_rotate(T x, int delta, uint size) {
    return sub_group_shuffle(x, bitselect(OWN_LANE, OWN_LANE + delta, size - 1));
}

// Scans of a whole sub-group, which may be short

static T scan_sub_group(T x) {
#pragma unroll
    for (uint step = 1; step < GOCL_SUB_GROUP_SIZE; step *= 2) {
        T sum = sub_group_shuffle(x, OWN_LANE - step);
        sum = combine_OP(sum, x);
        x = OWN_LANE >= step ? sum : x;
    }
    return x;
}

static T from_lane_before(T x) {
    T before = sub_group_shuffle(x, OWN_LANE - 1);
    return OWN_LANE == 0 ? identity_OP() : before;
}

T sub_group_scan_inclusive_OP(T x) { return scan_sub_group(x); }
T sub_group_scan_exclusive_OP(T x) { return from_lane_before(scan_sub_group(x)); }

// Reduces clusters in which no lane is missing.
static T reduce_full_clusters(T x, uint size) {
    // A minimum or a maximum with its identity is no NaN.
    if (GOCL_CPU && IS_FLOAT && isinf((float)identity_OP()) && size > 1)
        x = accumulate_OP(identity_OP(), x);
#pragma unroll
    for (uint step = GOCL_SUB_GROUP_SIZE / 2; step > 0; step /= 2) {
        if (step < size) {
            T other = sub_group_shuffle(x, OWN_LANE ^ step);
            x = accumulate_OP(x, other);
        }
    }
    return x;
}

static T reduce_sub_group(T x) {
    if (group_items() % GOCL_SUB_GROUP_SIZE != 0)
        return sub_group_shuffle(scan_sub_group(x), highest_lane(lanes_where(true)));
    // The broadcast tells the CPU's vectoriser that all lanes agree.
    x = reduce_full_clusters(x, GOCL_SUB_GROUP_SIZE);
    return GOCL_CPU ? sub_group_shuffle(x, 0) : x;
}

T sub_group_reduce_OP(T x) { return reduce_sub_group(x); }

// Scans of any set of lanes

static int previous_lane(LaneSet lanes) { return highest_lane(lanes & (OWN_BIT - 1)); }

// Each lane keeps a link to the member before those that it has summed. Following
// the link of that member doubles the reach.
static T scan_lanes(T x, LaneSet lanes) {
    int link = previous_lane(lanes);
#pragma unroll
    for (uint reach = 1; reach < GOCL_SUB_GROUP_SIZE; reach *= 2) {
        T sum = sub_group_shuffle(x, link);
        int next = sub_group_shuffle(link, link);
        sum = combine_OP(sum, x);
        x = link < 0 ? x : sum;
        link = link < 0 ? link : next;
    }
    return x;
}

T sub_group_non_uniform_scan_inclusive_OP(T x) { return scan_lanes(x, lanes_where(true)); }

T sub_group_non_uniform_scan_exclusive_OP(T x) {
    LaneSet active = lanes_where(true);
    T before = sub_group_shuffle(scan_lanes(x, active), previous_lane(active));
    return previous_lane(active) < 0 ? identity_OP() : before;
}

T sub_group_non_uniform_reduce_OP(T x) { return sub_group_clustered_reduce_OP(x, GOCL_SUB_GROUP_SIZE); }

T sub_group_clustered_reduce_OP(T x, uint size) {
    LaneSet active = lanes_where(true);
    if (active == ALL_LANES)
        return reduce_full_clusters(x, size);
    size = min(size, (uint)GOCL_SUB_GROUP_SIZE);
    LaneSet cluster = active & (ALL_LANES >> (GOCL_SUB_GROUP_SIZE - size) << (OWN_LANE & -size));
    return sub_group_shuffle(scan_lanes(x, cluster), highest_lane(cluster));
}

int sub_group_non_uniform_reduce_logical_OP(int x) { return sub_group_non_uniform_reduce_OP(!!x); }
int sub_group_non_uniform_scan_inclusive_logical_OP(int x) { return sub_group_non_uniform_scan_inclusive_OP(!!x); }
int sub_group_non_uniform_scan_exclusive_logical_OP(int x) { return sub_group_non_uniform_scan_exclusive_OP(!!x) & 1; }
int sub_group_clustered_reduce_logical_OP(int x, uint size) { return sub_group_clustered_reduce_OP(!!x, size); }
