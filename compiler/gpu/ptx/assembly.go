package ptx

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"gocl/compiler/gpu"
	"gocl/compiler/ir"
)

// prepareAssembly settles what depends on whether the kernel has inline assembly.
func (m *module) prepareAssembly(f *ir.Function, family string) error {
	assembly, err := gpu.AssemblyOf(f)
	if assembly.Present {
		m.dialect = forAssembly(family, m.dialect)
	}
	if !assembly.TakesAddresses {
		m.bias = shortPointerBias
	}
	return err
}

// forAssembly returns the dialect with all of a family's instructions, any of which inline assembly may use.
// Its version is the first that knows the family; the driver tries its own newest if that is too old.
func forAssembly(family string, least dialect) dialect {
	capability, _ := strconv.Atoi(strings.TrimPrefix(family, "sm_")) // dialectOf has checked it
	for _, d := range [...]dialect{
		{121, "8.8"}, {120, "8.7"}, {110, "9.0"}, {103, "8.8"}, {100, "8.6"}, {89, "7.8"}, {87, "7.4"}, {86, "7.1"}, {75, "6.3"}, {61, "6.3"},
	} {
		if d.capability == capability {
			return d
		}
	}
	return least
}

// assembly writes inline assembly, and keeps its outputs as the value's lanes.
func (e *emitter) assembly(v *ir.Value) string {
	a := v.Assembly
	operands := make([]string, 0, len(a.Outputs)+len(v.Args))
	for _, t := range a.Outputs {
		operands = append(operands, e.newRegister(operandClass(t)))
	}
	for _, arg := range v.Args {
		constraint := a.Constraint(len(operands))
		input := e.assemblyInput(arg, constraint)
		if output, err := strconv.Atoi(constraint); err == nil && uint(output) < uint(len(a.Outputs)) {
			e.emit("mov"+operandClass(arg.Type).suffix(), operands[output], input)
			input = operands[output]
		}
		operands = append(operands, input)
	}
	e.code = append(append(e.code, e.expand(a.Text, operands)...), '\n')
	if len(a.Outputs) == 0 {
		return ""
	}
	for i, t := range a.Outputs {
		if t == ir.I16 {
			operands[i] = e.define(word, "cvt.u32.u16", operands[i])
		}
	}
	e.results[v.ID].lanes = operands[:len(a.Outputs)]
	return operands[0]
}

// operandClass differs from classOf in giving an I16 a register of its own width.
func operandClass(t ir.Type) class {
	if t == ir.I16 {
		return half
	}
	return classOf(t)
}

func (e *emitter) assemblyInput(arg *ir.Value, constraint string) string {
	switch {
	case ir.IsImmediate(constraint):
		return e.operand(arg)
	case arg.Type == ir.I16:
		return e.define(half, "cvt.u16.u32", e.register(arg))
	case gpu.IsShortPointer(arg.Type) && constraint == "l":
		return e.define(long, "cvt.u64.u32", e.register(arg))
	}
	return e.register(arg)
}

func (e *emitter) expand(text string, operands []string) string {
	e.labels++
	return os.Expand(text, func(name string) string {
		switch operand, err := strconv.Atoi(name); {
		case name == "$":
			return name
		case name == ":uid":
			return number(e.labels)
		case err == nil && uint(operand) < uint(len(operands)):
			return operands[operand]
		}
		e.err = fmt.Errorf("the assembly %q has no operand %s", text, name)
		return ""
	})
}
