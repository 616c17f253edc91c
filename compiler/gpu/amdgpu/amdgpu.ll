; What a kernel needs of an AMD GPU. The wavefront's width, and the conversion
; of its mask to 64 bits, replace the two words in capitals.
target triple = "amdgcn-amd-amdhsa"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7"

; Version 4 is the one that every ROCm from 5 on loads. LLVM 19 renamed the flag,
; but still reads this name; LLVM 21 refuses a module that has both.
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdgpu_code_object_version", i32 400}

attributes #0 = { alwaysinline convergent nounwind "target-features"="+wavefrontsizeWAVE" }

define internal i32 @gocl.local_id(i32 %dimension) #0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %id = call i32 @pick(i32 %dimension, i32 %x, i32 %y, i32 %z)
  ret i32 %id
}

define internal i32 @gocl.group_id(i32 %dimension) #0 {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %id = call i32 @pick(i32 %dimension, i32 %x, i32 %y, i32 %z)
  ret i32 %id
}

define internal i32 @pick(i32 %dimension, i32 %x, i32 %y, i32 %z) #0 {
  %first = icmp eq i32 %dimension, 0
  %second = icmp eq i32 %dimension, 1
  %later = select i1 %second, i32 %y, i32 %z
  %picked = select i1 %first, i32 %x, i32 %later
  ret i32 %picked
}

define internal i32 @gocl.lane() #0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %all = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %narrow = icmp eq i32 WAVE, 32
  %lane = select i1 %narrow, i32 %low, i32 %all
  ret i32 %lane
}

define internal void @gocl.barrier() #0 {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

define internal void @gocl.sub_group_barrier() #0 {
  call void @llvm.amdgcn.wave.barrier()
  ret void
}

define internal i32 @gocl.shuffle(i32 %value, i32 %lane) #0 {
  %within = urem i32 %lane, WAVE
  %address = shl i32 %within, 2
  %taken = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  ret i32 %taken
}

define internal i64 @gocl.ballot(i1 %holds) #0 {
  %mask = call iWAVE @llvm.amdgcn.ballot.iWAVE(i1 %holds)
  %wide = WIDEN iWAVE %mask to i64
  ret i64 %wide
}

define internal i1 @gocl.is_local(ptr %p) #0 {
  %is = call i1 @llvm.amdgcn.is.shared(ptr %p)
  ret i1 %is
}

define internal i1 @gocl.is_private(ptr %p) #0 {
  %is = call i1 @llvm.amdgcn.is.private(ptr %p)
  ret i1 %is
}

define internal float @gocl.rcp.f32(float %x) #0 {
  %y = call float @llvm.amdgcn.rcp.f32(float %x)
  ret float %y
}

define internal float @gocl.rsqrt.f32(float %x) #0 {
  %y = call float @llvm.amdgcn.rsq.f32(float %x)
  ret float %y
}

; Good to 22 bits.
define internal double @gocl.rsqrt.f64(double %x) #0 {
  %y = call double @llvm.amdgcn.rsq.f64(double %x)
  ret double %y
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workitem.id.y()
declare i32 @llvm.amdgcn.workitem.id.z()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workgroup.id.y()
declare i32 @llvm.amdgcn.workgroup.id.z()
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32)
declare void @llvm.amdgcn.s.barrier()
declare void @llvm.amdgcn.wave.barrier()
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32)
declare iWAVE @llvm.amdgcn.ballot.iWAVE(i1)
declare i1 @llvm.amdgcn.is.shared(ptr)
declare i1 @llvm.amdgcn.is.private(ptr)
declare float @llvm.amdgcn.rcp.f32(float)
declare float @llvm.amdgcn.rsq.f32(float)
declare double @llvm.amdgcn.rsq.f64(double)
