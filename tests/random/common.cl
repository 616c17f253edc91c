#pragma OPENCL FP_CONTRACT OFF

// The oracle has its own forms of these.
#ifndef ORACLE
#define SHARED local
#define AS(type, x) as_##type(x)
#define CONVERT(type, x) convert_##type(x)
#define SPACE_OF(p) ((to_global((void *)(p)) != 0) + 2 * (to_local((void *)(p)) != 0) + 3 * (to_private((void *)(p)) != 0))
#endif

// Kernels for CPUs read words at any address without saying so.
typedef ushort __attribute__((aligned(1))) unaligned_ushort;
typedef uint __attribute__((aligned(1))) unaligned_uint;
typedef ulong __attribute__((aligned(1))) unaligned_ulong;
#ifdef ON_CPU
#define SKEWED(T) T
#else
#define SKEWED(T) unaligned_##T
#endif

typedef struct { uchar c; short s; uint u[3]; long l; ushort group[4]; } Args;
typedef struct {
  uint a;
  char c;
  ushort b[3];
  union { ulong whole; uint2 pair; uchar bytes[8]; short shorts[4]; } w;
} S;

constant short table[7] = {3, -1, 400, 0, -32768, 17, 5};

#define ID(d) (int)(get_global_id(d) - get_global_offset(d))
#define IDS(first) \
  int x = first, y = ID(1), w = get_global_size(0), item = (ID(2) * (int)get_global_size(1) + y) * w + x
#define LOCAL_IDS \
  int lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); \
  int items = get_local_size(0) * get_local_size(1) * get_local_size(2)

#define MIX(x) h = (h ^ (h >> 29)) * 0x9e3779b97f4a7c15ul + (ulong)(x)
#define MIX_S(s) MIX(s.a); MIX(s.c); MIX(s.b[0]); MIX(s.b[1]); MIX(s.b[2]); MIX(s.w.whole)

// A NaN's bits are not defined, so none reaches a result.
#define NUMBER(T) static T __attribute__((overloadable)) number(T x) { return x != x ? (T)1.5f : x; }
#define NUMBERS(T) NUMBER(T) NUMBER(T##2) NUMBER(T##3) NUMBER(T##4) NUMBER(T##8) NUMBER(T##16)
NUMBERS(float)
NUMBERS(double)

static void retried_add(volatile global uint *word, uint x) {
  uint seen = 0, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(word, expected, expected + x);
  } while (seen != expected);
}

static uint exchange(local uint *array, int own, uint x, uint other) {
  array[own] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  x = array[other];
  barrier(CLK_LOCAL_MEM_FENCE);
  return x;
}

#if __OPENCL_C_VERSION__ >= 200
static uint swap_through(SKEWED(uint) *p, uint x) {
  uint old = *p;
  *p = x;
  return old;
}

// Each work-item posts a value on the board and counts itself in, and the last of a group adds the values up.
// It learns the groups from an argument, so only the scope shows that they matter.
#define LAST_ONE_SUMS(board, value, scope, fenced) do { \
    int h = get_global_size(1), d = get_global_size(2), z = ID(2); \
    int x0 = x - x % args.group[0], y0 = y - y % args.group[1], z0 = z - z % args.group[2]; \
    int x1 = min(x0 + args.group[0], w), y1 = min(y0 + args.group[1], h), z1 = min(z0 + args.group[2], d); \
    global uint *posts = board, *counter = posts + w * h * d + 2 * ((z0 * h + y0) * w + x0); \
    uint sum = 0; \
    posts[item] = value; \
    if (fenced) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, scope); \
    if (atomic_fetch_add_explicit((global atomic_uint *)counter, 1u, fenced ? memory_order_relaxed : memory_order_acq_rel, scope) + 1 \
        != (x1 - x0) * (y1 - y0) * (z1 - z0)) break; \
    if (fenced) atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, scope); \
    for (int k = z0; k < z1; k++) for (int j = y0; j < y1; j++) for (int i = x0; i < x1; i++) sum += posts[(k * h + j) * w + i]; \
    counter[1] = sum; \
  } while (0)
#endif

#if __OPENCL_C_VERSION__ >= 200 && !defined ORACLE
// An octet is eight consecutive work-items, or fewer at the end of a group. Every sub-group is made of octets.
#define LANE get_sub_group_local_id()
#define OCTET (LANE & ~7u)
static uint octet_read(uint x, uint i) { return sub_group_shuffle(x, OCTET + i < get_sub_group_size() ? OCTET + i : LANE); }
static uint octet_read_xor(uint x, uint mask) {
  uint other = sub_group_shuffle_xor(x, mask);
  return (LANE ^ mask) < get_sub_group_size() ? other : x;
}
static uint octet_sum(uint x) { return sub_group_clustered_reduce_add(x, 8); }
static uint octet_scan(uint x) { return sub_group_scan_inclusive_add(x) - sub_group_shuffle(sub_group_scan_exclusive_add(x), OCTET); }
static uint octet_ballot(int holds) { return as_ulong(sub_group_ballot(holds).xy) >> OCTET & 0xff; }

// These have the same effect whichever work-items come to them together.
static void add_together(global uint *word, uint x) {
  x = sub_group_non_uniform_reduce_add(x);
  if (sub_group_elect()) atomic_add(word, x);
}
static void max_together(global uint *word, uint x) {
  if (x == sub_group_non_uniform_reduce_max(x)) atomic_max(word, x);
}
static uint ticket_together(global uint *counter) {
  uint4 present = sub_group_ballot(1);
  uint before = sub_group_ballot_exclusive_scan(present), first = 0;
  if (before == 0) first = atomic_add(counter, sub_group_ballot_bit_count(present));
  return sub_group_non_uniform_reduce_max(first) + before;
}
#endif
