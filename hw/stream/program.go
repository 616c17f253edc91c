package stream

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"gocl/hw"
	"gocl/target"
)

// program is a module and its one kernel: both the hw.Program and its hw.Symbol.
// A program's variables lie in its segment, which is ordinary memory.
type program struct {
	device           *device
	kernel           *target.Kernel
	module, function uintptr
	// localBytes is the dynamic local memory ahead of that of the arguments.
	localBytes uint32
	target.Interface
	launched atomic.Bool
}

func (d *device) Load(image *target.Image) (hw.Program, error) {
	if len(image.Code) == 0 {
		return nil, fmt.Errorf("%w: it is empty", hw.ErrInvalidImage)
	}
	if err := d.open(); err != nil {
		return nil, err
	}
	module, err := d.vendor.LoadModule(d.context, image)
	if err != nil {
		return nil, err
	}
	d.users.Add(1)
	p := &program{device: d, kernel: image.Kernel, module: module, Interface: image.Interface}
	name := append([]byte(image.Kernel.EntryName()), 0)
	if p.function, err = d.context.Create(&d.api.ModuleGetFunction, module, uintptr(unsafe.Pointer(&name[0]))); err == nil {
		p.localBytes, err = d.vendor.PrepareKernel(d.context, p.function, image)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *program) Symbols() []hw.Symbol { return []hw.Symbol{p} }

func (p *program) Symbol(name string) (hw.Symbol, bool) {
	if name != p.kernel.Name {
		return nil, false
	}
	return p, true
}

func (p *program) Close() error {
	defer p.device.users.Add(-1)
	return p.device.context.Call(&p.device.api.ModuleUnload, p.module)
}

func (p *program) Name() string { return p.kernel.Name }

func (*program) Variable() (hw.Address, uint64, bool) { return 0, 0, false }
