// Package gpu holds what the back ends for NVIDIA and AMD ask of a kernel alike.
package gpu

import (
	"fmt"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
	"gocl/target"
)

// Variable is a variable that a kernel's image declares.
type Variable struct {
	*ir.Variable
	// Size is never zero.
	Size int64
	// LocalOffset is a Local variable's place if all are laid out in one block.
	LocalOffset int64
}

// Memory is what a kernel needs besides its argument block.
type Memory struct {
	// Variables are Private, Local or Constant. The Local ones are in the order of their offsets.
	Variables []Variable
	// LocalBytes is target.Image.LocalBytes.
	LocalBytes        int64
	HasLocalArguments bool
}

// MemoryOf finds the memory that a variant of a kernel names, or that one of its callees does.
func MemoryOf(f *ir.Function, t *target.Target, v target.Variant) (*Memory, error) {
	var locals analysis.Layout
	if f.Kernel != nil {
		locals = analysis.LayOutLocals(analysis.UsedVariables(f, ir.Local), analysis.OwnAlign, analysis.LocalBudget(f.Kernel, t, v))
	}
	m := &Memory{LocalBytes: locals.Size}
	for _, variable := range analysis.UsedVariables(f, ir.Private, ir.Local, ir.Constant, ir.Global) {
		if variable.Space == ir.Global || len(variable.Pointers) > 0 {
			return nil, fmt.Errorf("variable %s belongs in the program's segment", variable.Name)
		}
		if variable.Space == ir.Local { // a vendor's compiler pads them as they come
			variable, locals.Variables = locals.Variables[0], locals.Variables[1:]
		}
		m.Variables = append(m.Variables, Variable{variable, analysis.SizeOf(variable), locals.Offsets[variable]})
	}
	m.HasLocalArguments = ir.Holds(f.Blocks, func(v *ir.Value) bool { return v.Op == ir.OpLocalArgument })
	return m, nil
}

// MostItems bounds the size of the groups that a variant may be launched with.
func MostItems(k *target.Kernel, v target.Variant) uint64 {
	for _, size := range [...][3]uint32{v.GroupSize, k.RequiredGroupSize} {
		if size[0] != 0 {
			return min(uint64(size[0])*uint64(size[1])*uint64(size[2]), target.MaxGroupItems)
		}
	}
	return target.MaxGroupItems
}

// IsShortPointer reports whether the hardware's addresses for a type have 32
// bits, and may be zero for a real object.
func IsShortPointer(t ir.Type) bool {
	return t.IsPointer() && (t.Space == ir.Local || t.Space == ir.Private)
}

// NamesObject reports whether a pointer is derived from something that is never null.
func NamesObject(v *ir.Value) bool {
	for v.Op == ir.OpAddress || v.Op == ir.OpSpaceCast {
		v = v.Args[0]
	}
	return v.Op == ir.OpVariable || v.Op == ir.OpLocalArgument
}

// IsLiteral reports whether a value is a constant, or is undefined and may be taken for zero.
func IsLiteral(v *ir.Value) bool { return v.Op == ir.OpConst || v.Op == ir.OpUndef }
