// Planted bugs. Each kernel runs 128 work-items in groups of 64, on buffers of 128 words; ro is read-only,
// scratch has 64 words, and n is 4. A comment after a line gives the start of each report that must be made there.

#define KERNEL(name) kernel void name(global int *a, global int *b, global int *ro, local int *scratch, int n)
#define IDS int i = get_global_id(0), l = get_local_id(0)
#define LOCAL_BARRIER barrier(CLK_LOCAL_MEM_FENCE)

typedef struct { int count, values[4], last; } Record;
typedef struct { global int *data; int scale; } View;
constant int primes[4] = {2, 3, 5, 7};

// Bounds

KERNEL(write_past_end) { IDS;
  a[i + 1] = i; // out-of-bounds write: work-item 127 writes 4 bytes at offset 512 of buffer 'a' (512 bytes)
}
KERNEL(read_before_start) { IDS;
  b[i] = a[i - 1]; // out-of-bounds read: work-item 0 reads 4 bytes at offset -4 of buffer 'a'
}
KERNEL(wild_write) { IDS;
  a[i == 77 ? 1L << 40 : i] = i; // out-of-bounds write: work-item 77 writes 4 bytes at offset 4398046511104
}
KERNEL(write_into_other_buffer) { IDS;
  a[b - a + i] = 1; // out-of-bounds write: work-item 0
}
KERNEL(vector_past_end) { IDS;
  if (i == 0) b[0] = vload4(0, a + 126).w; // out-of-bounds read: work-item 0 reads 4 bytes at offset 516
}
KERNEL(atomic_past_end) { IDS;
  atomic_inc(a + 128 + l); // out-of-bounds write: work-item 0 atomically updates
}
KERNEL(structure_past_end) { IDS;
  Record r = {i};
  if (i < 22) ((global Record *)a)[i] = r; // out-of-bounds write: work-item 21 writes a block at offset 504
}
KERNEL(private_past_end) { IDS;
  int t[4];
  for (int j = 0; j <= n; j++) t[j] = j; // out-of-bounds write: work-item 0 writes 4 bytes at offset 16 of private array 't' (16 bytes)
  a[i] = t[i & 3];
}
KERNEL(local_past_end) { IDS;
  local int t[64];
  t[l] = l;
  LOCAL_BARRIER;
  a[i] = t[l + 1]; // out-of-bounds read: work-item 63 reads 4 bytes at offset 256 of local array 't'
}
KERNEL(local_argument_past_end) { IDS;
  scratch[2 * l] = l; // out-of-bounds write: work-item 32 writes 4 bytes at offset 256 of local argument 'scratch'
}
KERNEL(constant_past_end) { IDS;
  a[i] = primes[i % 5]; // out-of-bounds read: work-item 4 reads 4 bytes at offset 16 of constant array 'primes'
}
KERNEL(member_past_end) { IDS;
  Record r = {0};
  r.values[n] = 1; // out-of-bounds index: work-item 0 uses index 4 of an array of 4 elements, within private variable 'r'
  a[i] = r.last;
}
KERNEL(row_past_end) { IDS;
  local int t[8][8];
  t[l / 8][l % 8] = l;
  LOCAL_BARRIER;
  a[i] = t[0][l % 9]; // out-of-bounds index: work-item 8
}
int fetch(View *v, int i) { return v->data[i] * v->scale; } // out-of-bounds read: work-item 127 reads 4 bytes at offset 512 of buffer 'b'
KERNEL(pointer_in_structure) { IDS;
  View views[2] = {{a, 1}, {b, 2}};
  a[i] = fetch(views + (n & 4) / 4, i + 1);
}
KERNEL(pointer_through_integer) { IDS;
  *(global int *)((ulong)a + 4 * i + 4) = i; // out-of-bounds write: work-item 127 writes 4 bytes at offset 512 of buffer 'a'
}
KERNEL(null_pointer) { IDS;
  global int *p = i == 5 ? 0 : a;
  p[i] = 1; // out-of-bounds write: work-item 5 writes 4 bytes at offset 20 of a null pointer
}
KERNEL(copy_past_end) {
  event_t e = async_work_group_copy(scratch, a + 100, 64, 0); // out-of-bounds read: work-item 28
  wait_group_events(1, &e);
}

// Alignment and permission

KERNEL(misaligned_vector) { IDS;
  if (i == 0) b[0] = dot(*(global float4 *)(a + 1), 1); // misaligned access: work-item 0 reads 16 bytes at offset 4 of buffer 'a'
}
KERNEL(misaligned_local) { IDS;
  if (l == 0) *(local int *)((local char *)scratch + n - 1) = 1; // misaligned access: work-item 0
}
KERNEL(write_read_only) { IDS;
  ro[i] = i; // write to read-only memory: work-item 0 writes 4 bytes at offset 0 of buffer 'ro'
}

// Races

KERNEL(missing_barrier) { IDS;
  scratch[l] = l; // data race:
  a[i] = scratch[63 - l]; // note: // uninitialised read:
}
KERNEL(missing_second_barrier) { IDS;
  scratch[l] = l;
  LOCAL_BARRIER;
  int x = scratch[l ^ 1]; // note: work-item 1
  scratch[l] = x; // data race: work-item 0 writes 4 bytes at offset 0 of local argument 'scratch'
}
KERNEL(fence_for_barrier) { IDS;
  scratch[l] = l; // note: work-item 1
  mem_fence(CLK_LOCAL_MEM_FENCE);
  a[i] = scratch[l ^ 1]; // data race: work-item 0
}
KERNEL(barrier_lacks_global_flag) { IDS;
  a[i] = i; // note: work-item 1
  LOCAL_BARRIER;
  b[i] = a[i ^ 1]; // data race: work-item 0
}
KERNEL(barrier_lacks_local_flag) { IDS;
  scratch[l] = i; // note: work-item 1
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[i] = scratch[l ^ 1]; // data race: work-item 0
}
KERNEL(across_groups) { IDS;
  a[i] = i; // note: work-item 0 writes
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[i] = a[l]; // data race: work-item 64 reads 4 bytes at offset 0 of buffer 'a'
}
KERNEL(writes_collide) { IDS;
  a[i / 2] = i; // data race: work-item 1 writes 4 bytes at offset 0 of buffer 'a' // note: work-item 0 writes
}
KERNEL(bytes_collide) { IDS;
  if (i == 3) a[0] = -1; // note: work-item 3
  if (i == 99) ((global char *)a)[2] = 7; // data race: work-item 99 writes 1 byte at offset 2
}
KERNEL(atomic_and_plain) { IDS;
  atomic_inc(a); // note:
  if (i == 127) b[0] = a[0]; // data race: work-item 127 reads
}
KERNEL(copy_not_awaited) { IDS;
  event_t e = async_work_group_copy(scratch, a, 64, 0); // note: work-item 1
  b[i] = scratch[l ^ 1]; // data race: work-item 0
  wait_group_events(1, &e);
}

// Barriers

KERNEL(barrier_in_branch) { IDS;
  if (l < 20) LOCAL_BARRIER; // divergent barrier: work-item 0 comes to it, but 44 of the group's 64 do not
}
KERNEL(barrier_after_return) { IDS;
  if (i >= 100) return;
  LOCAL_BARRIER; // divergent barrier: work-item 64 comes to it, but 28 of the group's 64 do not, such as work-item 100
}
KERNEL(barrier_in_uneven_loop) { IDS;
  for (int j = l; j < 100; j += 64) LOCAL_BARRIER; // divergent barrier:
}
KERNEL(two_barriers) { IDS;
  if (l < 32)
    LOCAL_BARRIER; // divergent barrier: work-item 0
  else
    barrier(CLK_GLOBAL_MEM_FENCE); // note: work-item 32
}

// Uninitialised memory

KERNEL(unset_sum) { IDS;
  int sum;
  for (int j = 0; j < n; j++) sum += j;
  a[i] = sum; // uninitialised read: work-item 0 has not set private variable 'sum' (4 bytes)
}
KERNEL(unset_on_one_path) { IDS;
  int x;
  if (i != 9) x = b[i];
  if (x > 1) a[i] = 1; // uninitialised read: work-item 9 has not set private variable 'x'
}
KERNEL(unset_lane) { IDS;
  int4 v;
  v.xyz = i;
  a[i] = v.x + v.z;
  b[i] = v.w; // uninitialised read:
}
KERNEL(unset_element) { IDS;
  int t[4];
  for (int j = 1; j < n; j++) t[j] = j;
  int x = t[i & 3]; // uninitialised read: work-item 0 reads a part of private array 't' (16 bytes)
  a[i] = ro[x & 3]; // note: what it reads goes into an address
}
KERNEL(unset_local) { IDS;
  local int t[64];
  if (i < 100) t[l] = l;
  LOCAL_BARRIER;
  a[i] = t[63 - l]; // uninitialised read: work-item 64 reads a part of local array 't'
}
KERNEL(unset_counter) { IDS;
  a[i] = atomic_inc(scratch); // uninitialised read:
}
KERNEL(unset_member) { IDS;
  Record r;
  r.count = r.values[0] = r.values[1] = r.values[2] = r.values[3] = i;
  if (i == 0) *(global Record *)a = r; // uninitialised read: work-item 0 reads a part of private variable 'r'
}

// Kernels that only look wrong

KERNEL(sound_flag) { IDS;
  if (i % 3) a[0] = 1;
}
KERNEL(sound_lanes) { IDS;
  global int4 *v = (global int4 *)a + i / 4;
  if (i % 4 == 0) v->x = v->w;
  if (i % 4 == 1) v->y = i;
}
KERNEL(sound_padding) { IDS;
  typedef struct { char c; int x; } Padded;
  Padded p, q;
  p.c = p.x = i;
  q = p;
  if (i < 64) ((global Padded *)a)[i] = q;
}
KERNEL(sound_copy_of_unset) { IDS;
  Record r, s;
  r.count = i;
  s = r;
  if (l < 10) scratch[l] = l;
  LOCAL_BARRIER;
  int x = scratch[l];
  a[i] = s.count + select(0, x, l < 10);
}
KERNEL(sound_end_pointer) { IDS;
  int t[2][2] = {{1, 2}, {3, 4}}, *end = &t[0][n / 2];
  a[i] = end[-1] + (a + 128)[-1 - (127 - i)];
}
KERNEL(sound_retry) { IDS;
  volatile global int *p = a;
  for (int old = *p; atomic_cmpxchg(p, old, old + i) != old;) old = *p;
}
KERNEL(sound_last_group) { IDS;
  if (l != 0) return;
  a[1 + get_group_id(0)] = i;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (atomic_inc(a) == 1) b[0] = a[1] + a[2];
}
KERNEL(sound_lock) { IDS;
  for (bool done = false; !done;)
    if (done = atomic_cmpxchg(a, 0, 1) == 0) {
      b[0] += i;
      atomic_xchg(a, 0);
    }
}
KERNEL(sound_long_log) { IDS;
  for (int j = 0; j < 1000 * n; j++) {
    scratch[l] = j;
    LOCAL_BARRIER;
    a[i] += scratch[63 - l];
    LOCAL_BARRIER;
  }
}
