// Package gpu holds what the back ends for NVIDIA and AMD ask of a kernel alike.
package gpu

import (
	"fmt"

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
	// Variables are Private, Local or Constant, in the order of their first use.
	Variables []Variable
	// LocalBytes is target.Image.LocalBytes.
	LocalBytes        int64
	HasLocalArguments bool
}

// MemoryOf finds the memory that a kernel names.
func MemoryOf(f *ir.Function) (*Memory, error) {
	m, seen := &Memory{}, make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for v := range b.All {
			m.HasLocalArguments = m.HasLocalArguments || v.Op == ir.OpLocalArgument
			for _, arg := range v.Args {
				if arg.Op != ir.OpVariable || seen[arg.ID] {
					continue
				}
				if arg.Variable.Space == ir.Global || len(arg.Variable.Pointers) > 0 {
					return nil, fmt.Errorf("variable %s belongs in the program's segment", arg.Variable.Name)
				}
				seen[arg.ID] = true
				m.add(arg.Variable)
			}
		}
	}
	m.LocalBytes = target.AlignUp(m.LocalBytes, target.LocalAlign)
	return m, nil
}

func (m *Memory) add(variable *ir.Variable) {
	v := Variable{Variable: variable, Size: max(variable.Layout.Size, 1)}
	if v.Space == ir.Local {
		v.LocalOffset = target.AlignUp(m.LocalBytes, v.Align)
		m.LocalBytes = v.LocalOffset + v.Size
	}
	m.Variables = append(m.Variables, v)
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
