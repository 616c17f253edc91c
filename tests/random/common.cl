#pragma OPENCL FP_CONTRACT OFF

// The oracle has its own forms of these.
#ifndef SHARED
#define SHARED local
#define AS(type, x) as_##type(x)
#define CONVERT(type, x) convert_##type(x)
#endif

typedef struct { uchar c; short s; uint u[3]; long l; } Args;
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
