// The built-in functions that random kernels use, in the plainest way, for clang
// to compile for the host. Local memory is global, since one group runs at a time.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define ORACLE
#define kernel static
#define local global
#define SHARED static global
#define AS(type, x) __builtin_astype((x), type)
#define CONVERT(type, x) __builtin_convertvector((x), type)
#define SPACE_OF(p) ((uintptr_t)(p) - (uintptr_t)&out[item] < 8 ? 1 : (uintptr_t)(p) - (uintptr_t)scratch < 4096 ? 2 : 3)
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define BUILTIN static inline __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long size_t, uintptr_t;

// driver.c defines these.
size_t get_global_id(uint), get_local_id(uint), get_group_id(uint), get_global_offset(uint);
size_t get_global_size(uint), get_local_size(uint), get_num_groups(uint);
void barrier(int);

#define WIDTHS(macro, ...) \
  macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) macro(4, __VA_ARGS__) macro(8, __VA_ARGS__) macro(16, __VA_ARGS__)
#define LANEWISE(n, R, call) { R##n r; for (int i = 0; i < n; i++) r[i] = call; return r; }
#define LANES1(n, R, T, name) BUILTIN R##n name(T##n x) LANEWISE(n, R, name(x[i]))
#define LANES2(n, T, name) BUILTIN T##n name(T##n x, T##n y) LANEWISE(n, T, name(x[i], y[i]))
#define LANES3(n, T, name) BUILTIN T##n name(T##n x, T##n y, T##n z) LANEWISE(n, T, name(x[i], y[i], z[i]))
#define UNARY(R, T, name, result) BUILTIN R name(T x) { return result; } WIDTHS(LANES1, R, T, name)
#define BINARY(T, name, result) BUILTIN T name(T x, T y) { return result; } WIDTHS(LANES2, T, name)

#define VECTOR(n, T) \
  typedef T T##n __attribute__((ext_vector_type(n))); \
  BUILTIN T##n vload##n(size_t at, global const T *p) LANEWISE(n, T, p[at * n + i]) \
  BUILTIN void vstore##n(T##n x, size_t at, global T *p) { for (int i = 0; i < n; i++) p[at * n + i] = x[i]; }
WIDTHS(VECTOR, char) WIDTHS(VECTOR, short) WIDTHS(VECTOR, int) WIDTHS(VECTOR, long) WIDTHS(VECTOR, float)
WIDTHS(VECTOR, uchar) WIDTHS(VECTOR, ushort) WIDTHS(VECTOR, uint) WIDTHS(VECTOR, ulong) WIDTHS(VECTOR, double)

#define BITS(T) (8 * sizeof(T))
#define SATURATED(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define INTEGER(T, U, Product, low, high) \
  BINARY(T, min, x < y ? x : y) \
  BINARY(T, max, x > y ? x : y) \
  BINARY(T, rotate, (ulong)(U)x << (U)y % BITS(T) | (ulong)(U)x >> (BITS(T) - (U)y % BITS(T)) % BITS(T)) \
  BINARY(T, mul_hi, (Product)x * y >> BITS(T)) \
  BINARY(T, hadd, ((__int128)x + y) >> 1) \
  BINARY(T, add_sat, SATURATED((__int128)x + y, (T)(low), (T)(high))) \
  BINARY(T, sub_sat, SATURATED((__int128)x - y, (T)(low), (T)(high))) \
  UNARY(U, T, abs, x < 0 ? -(ulong)x : x) \
  UNARY(T, T, clz, x ? __builtin_clzl((U)x) - (64 - BITS(T)) : BITS(T)) \
  UNARY(T, T, popcount, __builtin_popcountl((U)x))
#define REDUCTIONS(n, T) \
  BUILTIN int any(T##n x) { for (int i = 0; i < n; i++) if (x[i] < 0) return 1; return 0; } \
  BUILTIN int all(T##n x) { return !any(~x); }
#define INTEGERS(T) \
  INTEGER(T, u##T, __int128, 1ul << (BITS(T) - 1), (1ul << (BITS(T) - 1)) - 1) \
  INTEGER(u##T, u##T, unsigned __int128, 0, -1) \
  WIDTHS(REDUCTIONS, T)
INTEGERS(char) INTEGERS(short) INTEGERS(int) INTEGERS(long)

// driver.c reaches the C library's functions, whose names the built-ins have here.
double host_floor(double), host_ceil(double), host_trunc(double), host_rint(double), host_sqrt(double);
double host_fma_double(double, double, double);
float host_fma_float(float, float, float);
#define FLOAT(T) \
  UNARY(T, T, fabs, __builtin_fabs(x)) \
  UNARY(T, T, floor, host_floor(x)) \
  UNARY(T, T, ceil, host_ceil(x)) \
  UNARY(T, T, trunc, host_trunc(x)) \
  UNARY(T, T, rint, host_rint(x)) \
  UNARY(T, T, sqrt, host_sqrt(x)) \
  BINARY(T, fmin, x < y ? x : y) \
  BINARY(T, fmax, x > y ? x : y) \
  BUILTIN T fma(T x, T y, T z) { return host_fma_##T(x, y, z); } WIDTHS(LANES3, T, fma)
FLOAT(float) FLOAT(double)

#define ATOMIC(T, name, result) BUILTIN T name(volatile global T *p, T y) { T x = *p; *p = result; return x; }
#define ATOMICS(T) \
  ATOMIC(T, atomic_add, (uint)x + y) ATOMIC(T, atomic_sub, (uint)x - y) \
  ATOMIC(T, atomic_and, x & y) ATOMIC(T, atomic_or, x | y) ATOMIC(T, atomic_xor, x ^ y) \
  ATOMIC(T, atomic_min, min(x, y)) ATOMIC(T, atomic_max, max(x, y))
ATOMICS(int) ATOMICS(uint) ATOMIC(ulong, atom_add, x + y)
BUILTIN uint atomic_inc(volatile global uint *p) { return atomic_add(p, 1u); }
BUILTIN uint atomic_cmpxchg(volatile global uint *p, uint expected, uint desired) {
  return atomic_add(p, *p == expected ? desired - expected : 0);
}

// Work-items run one at a time, so orders and scopes mean nothing.
#define atomic_uint uint
#define mem_fence(flags) (void)0
#define atomic_work_item_fence(flags, order, scope) (void)0
#define FETCH(op, p, x) atomic_##op((global uint *)(uintptr_t)(p), (uint)(x))
#define atomic_fetch_add_explicit(p, x, order, scope) FETCH(add, p, x)
#define atomic_fetch_sub_explicit(p, x, order, scope) FETCH(sub, p, x)
#define atomic_fetch_and_explicit(p, x, order, scope) FETCH(and, p, x)
#define atomic_fetch_or_explicit(p, x, order, scope) FETCH(or, p, x)
#define atomic_fetch_xor_explicit(p, x, order, scope) FETCH(xor, p, x)
#define atomic_fetch_min_explicit(p, x, order, scope) FETCH(min, p, x)
#define atomic_fetch_max_explicit(p, x, order, scope) FETCH(max, p, x)
#define add_together atomic_add
#define max_together atomic_max
#define ticket_together atomic_inc

static uint own(void) { return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); }
static uint group_items(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

// Adds up the values of those work-items from first to last that exist.
static uint sum_of_items(uint x, uint first, uint last) {
  static global uint values[1024];
  values[own()] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint sum = 0;
  for (uint i = first; i <= last && i < group_items(); i++)
    sum += values[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}
BUILTIN uint work_group_reduce_add(uint x) { return sum_of_items(x, 0, 1023); }
BUILTIN uint work_group_scan_inclusive_add(uint x) { return sum_of_items(x, 0, own()); }
static uint octet_read(uint x, uint i) {
  i = (own() & ~7) + i < group_items() ? (own() & ~7) + i : own();
  return sum_of_items(x, i, i);
}
static uint octet_read_xor(uint x, uint mask) { return octet_read(x, own() & 7 ^ mask); }
static uint octet_sum(uint x) { return sum_of_items(x, own() & ~7, own() | 7); }
static uint octet_scan(uint x) { return sum_of_items(x, own() & ~7, own()); }
static uint octet_ballot(int holds) { return octet_sum((holds != 0) << (own() & 7)); }
