package cl

import (
	"slices"

	"gocl/target"
)

// Kernel is a kernel of a built program, and the values of its arguments.
type Kernel struct {
	Object
	program   *Program
	signature *target.Kernel
	hidesArgs bool
	// code has an entry for each of the context's devices, nil where the program is not built.
	code []*kernelCode

	// block holds the arguments that need no work at a launch; args, the others.
	block []byte
	args  []argument
	unset int
	// indirect has a bit for each setting that lets the kernel reach memory other than through its arguments.
	indirect uint8
	// addresses point into the buffers that it reaches so.
	addresses []uint64
}

// NewKernel returns a kernel of a built program, by name.
func (p *Program) NewKernel(name string) (*Kernel, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := p.anyExecutable(); err != nil {
		return nil, err
	}
	k := &Kernel{program: p, code: make([]*kernelCode, len(p.context.devices))}
	differs := false
	for i, d := range p.context.devices {
		b := p.buildOf(d)
		if b.status == BuildInProgress {
			return nil, Errorf(InvalidProgramExecutable, "a build of the program is in progress")
		}
		if b.executable == nil {
			continue
		}
		code := b.executable.kernel(name)
		if code != nil && code.Unusable != nil {
			return nil, &Error{InvalidKernel, code.Unusable}
		}
		if code != nil && k.signature == nil {
			k.signature, k.hidesArgs = code.Kernel.Kernel, b.hidesArgs
		}
		differs = differs || code == nil || !slices.EqualFunc(code.Args, k.signature.Args, sameArgument)
		k.code[i] = code
	}
	if k.signature == nil {
		return nil, Errorf(InvalidKernelName, "the program has no kernel %q", name)
	}
	if differs {
		return nil, Errorf(InvalidKernelDefinition, "kernel %s is not the same on all devices", name)
	}
	k.block, k.unset = make([]byte, k.signature.BlockSize), len(k.signature.Args)
	k.args = make([]argument, k.unset)
	for _, code := range k.code {
		if code != nil {
			code.jit.Expect()
		}
	}
	return p.attach(k), nil
}

func sameArgument(a, b target.Arg) bool {
	return a.Kind == b.Kind && a.Offset == b.Offset && a.Size == b.Size && a.Shape == b.Shape && a.TypeName == b.TypeName
}

// attach completes a new kernel. The caller holds the lock.
func (p *Program) attach(k *Kernel) *Kernel {
	p.kernels++
	p.holdAgain()
	k.init(k)
	return k
}

// NewKernels returns all the kernels of a built program.
func (p *Program) NewKernels() ([]*Kernel, error) {
	names, err := p.KernelNames()
	if err != nil {
		return nil, err
	}
	var kernels []*Kernel
	for _, name := range names {
		// The specification leaves out a kernel that differs between devices.
		if k, err := p.NewKernel(name); err == nil {
			kernels = append(kernels, k)
		} else if CodeOf(err) != InvalidKernelDefinition {
			releaseAll(kernels)
			return nil, err
		}
	}
	return kernels, nil
}

// Clone returns a kernel with the same arguments, which may then be set apart.
func (k *Kernel) Clone() (*Kernel, error) {
	p := k.program
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.attach(k.copy()), nil
}

// copy returns a kernel that is not yet an object.
func (k *Kernel) copy() *Kernel {
	return &Kernel{
		program: k.program, signature: k.signature, hidesArgs: k.hidesArgs, code: k.code,
		block: slices.Clone(k.block), args: slices.Clone(k.args), unset: k.unset, indirect: k.indirect, addresses: k.addresses,
	}
}

func (*Kernel) invalid() Code { return InvalidKernel }

func (k *Kernel) destroy() {
	p := k.program
	p.mu.Lock()
	p.kernels--
	p.mu.Unlock()
	p.drop()
}
