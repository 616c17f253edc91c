package dynlib

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// WithoutSignals runs a function in which a vendor's library may start threads.
// They inherit its signal mask, and must not take the signals that the host
// blocks in its own threads in order to wait for them.
func WithoutSignals(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var blocked, previous unix.Sigset_t
	blocked.Val[0] = ^blocked.Val[0]
	// Faults must stay deliverable, as must the two signals that the C library keeps for itself.
	for _, signal := range [...]unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGFPE, unix.SIGILL, unix.SIGTRAP, unix.SIGSYS, 32, 33} {
		blocked.Val[0] &^= 1 << (signal - 1)
	}
	// Neither call can fail: their arguments are valid.
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &previous)
	defer func() { _ = unix.PthreadSigmask(unix.SIG_SETMASK, &previous, nil) }()
	f()
}

// UseSignalStack makes the handler that a vendor's library has installed for a signal run on the
// thread's alternate stack. Go ends the process if a handler passes it a fault on any other.
func UseSignalStack(signal unix.Signal) {
	const onStack, maskSize = 0x08000000, 8 // SA_ONSTACK
	var action struct{ handler, flags, restorer, mask uintptr }
	// Neither call can fail: their arguments are valid.
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&action)), maskSize, 0, 0)
	if action.flags&onStack == 0 {
		action.flags |= onStack
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&action)), 0, maskSize, 0, 0)
	}
}
