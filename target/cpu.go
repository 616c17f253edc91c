package target

// CPU code is position-independent, keeps its constants behind its
// instructions, and is entered at its first byte, which must lie on a multiple
// of CPUCodeAlign, as the System V function
//
//	void run(const void *arguments, void *local, uint32_t firstX, uint32_t endX,
//	         uint32_t y, uint32_t z);
//
// It runs the groups (firstX..endX-1, y, z) of a launch, at least one, in turn.
// It needs MXCSR at its default and Image.StackBytes of stack, calls nothing,
// and may touch any page of its frame first. local is aligned to LocalAlign and
// holds Image.LocalBytes and then the launch's local arguments. The code may
// read and rewrite CPULocalSlack bytes on either side of them, and takes any
// address within Target.MaxLocalBytes of local for local memory.
const (
	CPUCodeAlign  = 64
	CPULocalSlack = 1024
)

// MaxGangWidth is the most work-items that a CPU runs together. A mask's bits then fit an integer.
const MaxGangWidth = 64

// CPULockStep is Kernel.LockStep for most kernels with local memory. It is the narrowest that
// GPUs have taught programs to expect, half of NVIDIA's warp, since wider gangs spill registers.
const CPULockStep = 16

// CPUFrameBytes bounds Image.StackBytes.
const CPUFrameBytes = 1 << 30

// SmallestPage is the least memory that a CPU protects as one.
const SmallestPage = 4096

// X86 returns the target for a CPU instruction set.
func X86(isa ISA) *Target {
	t := &Target{Family: "x86-64-v3", ISA: isa, SubGroupSize: 8, Double: true, MaxLocalBytes: 256 << 10}
	if isa == AVX512 {
		t.Family, t.SubGroupSize = "x86-64-v4", 16
	}
	return t
}
