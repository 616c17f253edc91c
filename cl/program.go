package cl

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"gocl/compiler"
	"gocl/target"
)

// Program is source, SPIR-V or binaries, and what has been built from them for each device.
type Program struct {
	Object
	context *Context
	devices []*Device
	source  string
	il      []byte

	mu sync.Mutex
	// input is nil for a program made from binaries, or by Link.
	input  compiler.Input
	linked bool
	// builds has an entry for each of devices.
	builds  []build
	kernels int
}

// build is a program's state on one device.
type build struct {
	status       int32
	options, log string
	compiled     *compiler.Program
	// executable is set, and held, if compiled is one.
	executable *executable
	// hidesArgs says that the source was built without asking for its arguments' names and types.
	hidesArgs bool
}

func (b *build) setCompiled(c *Context, d *Device, compiled *compiler.Program, fromBinary bool) {
	if b.compiled = compiled; compiled.Kind == compiler.Executable {
		b.executable = newExecutable(c, d.root, compiled, fromBinary)
	}
}

// buildOf returns a device's own build or, if it has none, its nearest ancestor's. The caller holds the lock.
func (p *Program) buildOf(d *Device) build {
	for ; d != nil; d = d.parent {
		if i := slices.Index(p.devices, d); i >= 0 && (p.builds[i].status != BuildNone || p.builds[i].compiled != nil) {
			return p.builds[i]
		}
	}
	return build{status: BuildNone}
}

func (c *Context) newProgram(devices []*Device, input compiler.Input) *Program {
	p := &Program{context: c, devices: slices.Clone(devices), input: input, builds: make([]build, len(devices))}
	for i := range p.builds {
		p.builds[i].status = BuildNone
	}
	p.init(p)
	c.holdAgain()
	return p
}

// NewProgram returns a program of OpenCL C.
func (c *Context) NewProgram(source string) (*Program, error) {
	text := []byte(source)
	p := c.newProgram(c.devices, compiler.Source{Text: text})
	p.source = source
	return p, nil
}

// NewProgramWithIL returns a program of SPIR-V.
func (c *Context) NewProgramWithIL(il []byte) (*Program, error) {
	il = slices.Clone(il)
	input, err := compiler.ParseIL(il)
	if err != nil {
		return nil, Errorf(InvalidValue, "il is not a valid module: %w", err)
	}
	p := c.newProgram(c.devices, input)
	p.il = il
	return p, nil
}

// NewProgramWithBinaries returns a program with a binary for each device, and
// each binary's status if it got that far. An executable works even without Build.
func (c *Context) NewProgramWithBinaries(devices []*Device, binaries [][]byte) (*Program, []Code, error) {
	if len(devices) == 0 || len(binaries) != len(devices) {
		return nil, nil, Errorf(InvalidValue, "there must be one binary for each of at least one device")
	}
	if err := checkDevices(devices, c.devices); err != nil {
		return nil, nil, err
	}
	loaded, statuses := make([]*compiler.Program, len(devices)), make([]Code, len(devices))
	var first error
	for i, binary := range binaries {
		var err error
		if len(binary) == 0 {
			err = Errorf(InvalidValue, "binaries[%d] is empty", i)
		} else if loaded[i], err = compiler.Load(binary, devices[i].info.Target); err != nil {
			err = Errorf(InvalidBinary, "binaries[%d]: %w", i, err)
		}
		statuses[i], first = CodeOf(err), firstError(first, err)
	}
	if first != nil {
		return nil, statuses, first
	}
	p := c.newProgram(devices, nil)
	for i, d := range devices {
		p.builds[i].setCompiled(c, d, loaded[i], true)
	}
	return p, statuses, nil
}

// NewProgramWithBuiltInKernels always fails, because no device has built-in kernels.
func (c *Context) NewProgramWithBuiltInKernels(devices []*Device, names string) (*Program, error) {
	return nil, firstError(checkDevices(devices, c.devices), Errorf(InvalidValue, "no device has the built-in kernels %q", names))
}

func checkDevices(devices, allowed []*Device) error {
	for i, d := range devices {
		if !slices.Contains(allowed, d) {
			return Errorf(InvalidDevice, "device_list[%d] is not a device of the program or context", i)
		}
	}
	return nil
}

func (*Program) invalid() Code { return InvalidProgram }

func (p *Program) destroy() {
	for _, b := range p.builds {
		if b.executable != nil {
			b.executable.drop()
		}
	}
	p.context.drop()
}

// SetSpecializationConstant gives a constant of a SPIR-V program its value for later builds.
func (p *Program) SetSpecializationConstant(id uint32, value Data) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	il, ok := p.input.(compiler.IL)
	if !ok {
		return Errorf(InvalidProgram, "the program was not made from SPIR-V")
	}
	if err := value.require("spec_value", value.size); err != nil {
		return err
	}
	il, err := il.Specialize(id, View[byte](value))
	switch {
	case errors.Is(err, compiler.ErrNoSuchConstant):
		return &Error{InvalidSpecID, err}
	case err != nil:
		return &Error{InvalidValue, err}
	}
	p.input = il
	return nil
}

// anyExecutable returns the first device's that has one. The caller holds the lock.
func (p *Program) anyExecutable() (*executable, error) {
	for _, b := range p.builds {
		if b.executable != nil {
			return b.executable, nil
		}
	}
	return nil, Errorf(InvalidProgramExecutable, "the program has not been built")
}

// KernelNames lists the kernels of a built program.
func (p *Program) KernelNames() ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	x, err := p.anyExecutable()
	if err != nil {
		return nil, err
	}
	names := make([]string, 0, len(x.kernels))
	for i := range x.kernels {
		if k := &x.kernels[i]; !k.IsInitializerOrFinalizer() && !isBlock(k) {
			names = append(names, k.Name)
		}
	}
	return names, nil
}

func (p *Program) hasKernel(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	x, err := p.anyExecutable()
	return err == nil && x.kernel(name) != nil
}

// Binaries returns a binary for each of the program's devices. It is empty where nothing has been built.
func (p *Program) Binaries() [][]byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	binaries := make([][]byte, len(p.builds))
	for i, d := range p.devices {
		if b := p.buildOf(d); b.compiled != nil {
			binaries[i] = slices.Clone(b.compiled.Binary())
		}
	}
	return binaries
}

// Info answers clGetProgramInfo.
func (p *Program) Info(param uint32) (any, error) {
	switch param {
	case ProgramReferenceCount:
		return p.references(), nil
	case ProgramContext:
		return p.context, nil
	case ProgramNumDevices:
		return uint32(len(p.devices)), nil
	case ProgramDevices:
		return slices.Clone(p.devices), nil
	case ProgramSource:
		return p.source, nil
	case ProgramIL:
		return slices.Clone(p.il), nil
	case ProgramBinaries:
		return p.Binaries(), nil
	case ProgramBinarySizes:
		var sizes []uint64
		for _, binary := range p.Binaries() {
			sizes = append(sizes, uint64(len(binary)))
		}
		return sizes, nil
	case ProgramNumKernels:
		names, err := p.KernelNames()
		return uint64(len(names)), err
	case ProgramKernelNames:
		names, err := p.KernelNames()
		return strings.Join(names, ";"), err
	case ProgramScopeGlobalCtorsPresent:
		return p.hasKernel(target.Initializer), nil
	case ProgramScopeGlobalDtorsPresent:
		return p.hasKernel(target.Finalizer), nil
	}
	return nil, unknownQuery("a program", param)
}

// buildFor returns the program's state on a device.
func (p *Program) buildFor(device *Device) (build, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	b := p.buildOf(device)
	if b.compiled == nil && !slices.Contains(p.devices, device) {
		return b, Errorf(InvalidDevice, "device is not one of the program's")
	}
	return b, nil
}

// BuildInfo answers clGetProgramBuildInfo.
func (p *Program) BuildInfo(device *Device, param uint32) (any, error) {
	b, err := p.buildFor(device)
	if err != nil {
		return nil, err
	}
	switch param {
	case ProgramBuildStatus:
		return b.status, nil
	case ProgramBuildOptions:
		return b.options, nil
	case ProgramBuildLog:
		return b.log, nil
	case ProgramBinaryType:
		return binaryType(b.compiled), nil
	case ProgramBuildGlobalVariableTotalSize:
		var total uint64
		for _, v := range variablesOf(b.compiled) {
			total += flagIf(!v.Constant, uint64(v.Size))
		}
		return total, nil
	}
	return nil, unknownQuery("a program's build", param)
}

func binaryType(compiled *compiler.Program) uint32 {
	switch {
	case compiled == nil:
		return ProgramBinaryTypeNone
	case compiled.Kind == compiler.Object:
		return ProgramBinaryTypeCompiledObject
	case compiled.Kind == compiler.Library:
		return ProgramBinaryTypeLibrary
	}
	return ProgramBinaryTypeExecutable
}
