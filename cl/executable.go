package cl

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gocl/compiler"
	"gocl/hw"
	"gocl/internal/jit"
	"gocl/target"
)

// executable is a built program on one device: its loaded code and its
// variables. Commands hold it, so it outlives a rebuild of its Program.
type executable struct {
	Object
	context  *Context
	device   *Device
	compiled *compiler.Program
	kernels  []kernelCode
	segment  atomic.Uintptr
}

func newExecutable(c *Context, d *Device, compiled *compiler.Program, fromBinary bool) *executable {
	x := &executable{context: c, device: d, compiled: compiled}
	x.kernels = make([]kernelCode, len(compiled.Kernels))
	for i, k := range compiled.Kernels {
		x.kernels[i].Kernel, x.kernels[i].executable = k, x
		x.kernels[i].jit = jit.NewKernel(k, jit.Options{Driver: d.driver, FromBinary: fromBinary, Report: reportVariant})
		x.kernels[i].takesTextures = sync.OnceValue(k.TakesTextures)
	}
	if len(x.kernels) == 1 && x.kernels[0].Unusable == nil { // of several, those that are created are expected
		x.kernels[0].jit.Expect()
	}
	x.self = x
	x.holdAgain()
	return x
}

func (*executable) invalid() Code { return InvalidProgramExecutable }

func (x *executable) destroy() {
	for i := range x.kernels {
		logFailure("unloading a kernel", x.kernels[i].jit.Close())
	}
	x.device.free(hw.Address(x.segment.Load()))
}

func (x *executable) kernel(name string) *kernelCode {
	for i := range x.kernels {
		if x.kernels[i].Name == name {
			return &x.kernels[i]
		}
	}
	return nil
}

// segmentAddress returns the program's variables, which get their first values on first use. The caller holds no lock.
func (x *executable) segmentAddress() (hw.Address, error) {
	s := x.compiled.Segment
	align := hw.Address(max(s.Align, baseAlignment))
	if base := x.segment.Load(); base != 0 {
		return target.AlignUp(hw.Address(base), align), nil
	}
	size := uint64(max(s.Size, 1))
	base, err := x.context.allocate(x.device.driver, hw.DeviceMemory, size+uint64(align)-baseAlignment)
	if err != nil {
		return 0, err
	}
	address := target.AlignUp(base, align)
	err = x.device.serve(func(q hw.Queue) error { return q.Fill(address, []byte{0}, size) })
	if data := relocated(s, address); err == nil && len(data) > 0 {
		err = x.device.upload(address, data)
	}
	if err != nil || !x.segment.CompareAndSwap(0, uintptr(base)) {
		x.device.free(base)
	}
	return target.AlignUp(hw.Address(x.segment.Load()), align), err
}

// relocated returns the first bytes of a segment that lies at an address.
func relocated(s *target.Segment, address hw.Address) []byte {
	if len(s.Pointers) == 0 {
		return s.Data
	}
	data := make([]byte, max(len(s.Data), slices.Max(s.Pointers)+8))
	copy(data, s.Data)
	for _, offset := range s.Pointers {
		binary.LittleEndian.PutUint64(data[offset:], binary.LittleEndian.Uint64(data[offset:])+uint64(address))
	}
	return data
}

// kernelCode is a kernel of an executable.
type kernelCode struct {
	*compiler.Kernel
	executable    *executable
	jit           *jit.Kernel
	takesTextures func() bool
	plans         [1 << planBits]atomic.Pointer[plan]
}

func reportVariant(kernel string, start time.Time, err error) {
	traceCompiler("native code for "+kernel, start)
	if err != nil {
		stats.failedBuilds.Add(1)
	} else {
		stats.variants.Add(1)
	}
}
