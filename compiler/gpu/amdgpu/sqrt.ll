
; Square roots. Before version 18, LLVM gives AMD's bare instructions, which
; flush F32 denormals and are far from correctly rounded for F64.

; Correctly rounded. Each step doubles the bits of root and of half, which is
; 1/(2 root); the last two add the exact remainder's share.
define internal double @gocl.sqrt.f64(double %x) alwaysinline {
  ; Remainders of tiny operands would underflow.
  %tiny = fcmp olt double %x, 0x1000000000000000
  %up = select i1 %tiny, double 0x4FF0000000000000, double 1.0
  %down = select i1 %tiny, double 0x37F0000000000000, double 1.0
  %a = fmul double %x, %up
  %estimate = call double @gocl.rsqrt.f64(double %a)
  %root0 = fmul double %a, %estimate
  %half0 = fmul double %estimate, 0.5
  %minus0 = fneg double %root0
  %error = call double @llvm.fma.f64(double %minus0, double %half0, double 0.5)
  %root1 = call double @llvm.fma.f64(double %root0, double %error, double %root0)
  %half1 = call double @llvm.fma.f64(double %half0, double %error, double %half0)
  %root2 = call double @correct(double %a, double %root1, double %half1)
  %root3 = call double @correct(double %a, double %root2, double %half1)
  %root = fmul double %root3, %down
  %zero = fcmp oeq double %x, 0.0
  %infinite = fcmp oeq double %x, 0x7FF0000000000000
  %itself = or i1 %zero, %infinite
  %result = select i1 %itself, double %x, double %root
  ret double %result
}

define internal double @correct(double %a, double %root, double %half) alwaysinline {
  %minus = fneg double %root
  %remainder = call double @llvm.fma.f64(double %minus, double %root, double %a)
  %better = call double @llvm.fma.f64(double %remainder, double %half, double %root)
  ret double %better
}

; Correctly rounded, since F64 has more than twice the precision.
define internal float @gocl.sqrt.f32(float %x) alwaysinline {
  %wide = fpext float %x to double
  %root = call double @gocl.sqrt.f64(double %wide)
  %result = fptrunc double %root to float
  ret float %result
}

; Within an ulp: denormals are scaled by 2^32 first.
define internal float @gocl.relaxed_sqrt.f32(float %x) alwaysinline {
  %tiny = fcmp olt float %x, 0x3810000000000000
  %up = select i1 %tiny, float 0x41F0000000000000, float 1.0
  %down = select i1 %tiny, float 0x3EF0000000000000, float 1.0
  %a = fmul float %x, %up
  %root = call afn float @llvm.sqrt.f32(float %a)
  %result = fmul float %root, %down
  ret float %result
}

declare double @llvm.fma.f64(double, double, double)
declare float @llvm.sqrt.f32(float)

