; What amdgpu.ll defines, host.c defines here.
declare i32 @gocl.local_id(i32)
declare i32 @gocl.group_id(i32)
declare i32 @gocl.lane()
declare void @gocl.barrier() convergent
declare void @gocl.sub_group_barrier() convergent
declare i32 @gocl.shuffle(i32, i32) convergent
declare i64 @gocl.ballot(i1 zeroext) convergent
declare zeroext i1 @gocl.is_local(ptr)
declare zeroext i1 @gocl.is_private(ptr)
declare float @gocl.rcp.f32(float)
declare float @gocl.rsqrt.f32(float)
declare double @gocl.rsqrt.f64(double)
