typedef struct { int count; float2 where; } Point;

int twice(int value, Point p) {
  int result = 2 * value;
  return result + p.count;
}

kernel void steps(global int *a, global int *b, global int *ro, local int *scratch, int n) {
  int i = get_global_id(0);
  local int tile[64];
  Point point = {i, (float2)(0.5f, n)};
  int sum = 0;
  for (int j = 0; j < n; j++)
    sum += twice(j, point);
  tile[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  a[i] = tile[63 - get_local_id(0)] + sum;
}

kernel void wild(global int *a, global int *b, global int *ro, local int *scratch, int n) {
  int i = get_global_id(0);
  a[i == 77 ? 1L << 50 : i] = i;
}
