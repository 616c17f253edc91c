package cl

import (
	"slices"

	"gocl/compiler"
	"gocl/hw"
	"gocl/target"
)

func variablesOf(compiled *compiler.Program) []target.Variable {
	switch {
	case compiled == nil:
		return nil
	case compiled.Segment == nil:
		return compiled.DriverVariables
	}
	return compiled.Segment.Variables
}

func (p *Program) executableFor(device *Device) (*executable, error) {
	b, err := p.buildFor(device)
	if err == nil && b.executable == nil {
		err = Errorf(InvalidProgramExecutable, "the program has not been built for %s", device.info.Name)
	}
	return b.executable, err
}

// VariableNames lists the global variables of the program as built for a device.
func (p *Program) VariableNames(device *Device) ([]string, error) {
	x, err := p.executableFor(device)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, v := range variablesOf(x.compiled) {
		names = append(names, v.Name)
	}
	return names, nil
}

// Variable returns a global variable's memory on a device. The host may touch
// it only if the device is the CPU; kernels and CopyUSM reach it on any.
func (p *Program) Variable(device *Device, name string) (Data, error) {
	x, err := p.executableFor(device)
	if err != nil {
		return Data{}, err
	}
	v, address, err := x.variable(name)
	return dataAt(address, uint64(v.Size)), err
}

func (x *executable) variable(name string) (target.Variable, hw.Address, error) {
	variables := variablesOf(x.compiled)
	i := slices.IndexFunc(variables, func(v target.Variable) bool { return v.Name == name })
	if i < 0 {
		return target.Variable{}, 0, Errorf(InvalidArgValue, "the program has no global variable %q", name)
	}
	if x.compiled.Segment == nil {
		address, err := x.driverVariable(name)
		return variables[i], address, err
	}
	segment, err := x.segmentAddress()
	return variables[i], segment + hw.Address(variables[i].Offset), err
}

// driverVariable asks the driver about a vendor's native code, all of which any of its kernels loads.
func (x *executable) driverVariable(name string) (hw.Address, error) {
	for i := range x.kernels {
		if x.kernels[i].Unusable != nil {
			continue
		}
		program, err := x.kernels[i].jit.Program()
		if err != nil {
			return 0, &Error{OutOfResources, err}
		}
		if symbol, found := program.Symbol(name); found {
			address, _, _ := symbol.Variable()
			return address, nil
		}
	}
	return 0, Errorf(InvalidArgValue, "the driver does not give the address of the variable %q", name)
}

// ReadVariable copies from a global variable, from offset on, into all of dst.
func (q *Queue) ReadVariable(program *Program, name string, offset uint64, dst Data, s Sync) error {
	c := q.newCommand(CommandReadGlobalVariableIntel)
	return q.enqueue(c, c.variableWithHost(program, name, offset, reads, dst), s)
}

// WriteVariable copies all of src into a global variable, from offset on.
func (q *Queue) WriteVariable(program *Program, name string, offset uint64, src Data, s Sync) error {
	c := q.newCommand(CommandWriteGlobalVariableIntel)
	return q.enqueue(c, c.variableWithHost(program, name, offset, writes, src), s)
}

func (c *command) variableWithHost(p *Program, name string, offset uint64, a access, host Data) error {
	if p == nil {
		return Errorf(InvalidProgram, "program is not a program")
	}
	x, err := p.executableFor(c.queue.device)
	if err = firstError(c.queue.context.owns("program", p.context), err); err != nil {
		return err
	}
	if err := firstError(c.hold(&x.Object), host.require("ptr", host.size)); err != nil {
		return err
	}
	v, address, err := x.variable(name)
	switch {
	case err != nil:
		return err
	case !within(offset, host.size, uint64(v.Size)):
		return Errorf(InvalidValue, "%d bytes at %d pass the end of %s, which has %d", host.size, offset, name, v.Size)
	case a == writes && v.Constant:
		return Errorf(InvalidOperation, "%s is constant", name)
	}
	c.effects = append(c.effects, effect{&x.taint, spanOf(uint64(v.Offset)+offset, host.size), a})
	dst, src := hw.Side{Address: address + hw.Address(offset)}, c.queue.device.side(host.address())
	if a == reads {
		dst, src = src, dst
	}
	c.setTransfer(linear(dst, src, host.size), host)
	return nil
}
