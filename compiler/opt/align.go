package opt

import (
	"gocl/compiler/ir"
	"gocl/target"
)

// alignLocals aligns a kernel's local variables for the widest vectors, where
// that takes no more memory than a launch sets aside for them.
func alignLocals(f *ir.Function) bool {
	aligned, padded := map[*ir.Variable]*ir.Variable{}, int64(0)
	for _, address := range usedVariables(f) {
		variable := address.Variable
		if aligned[variable] = variable; variable.Space == ir.Local {
			own := *variable
			own.Align = max(own.Align, maxVectorBytes)
			aligned[variable], padded = &own, target.AlignUp(padded, own.Align)+own.Layout.Size
		}
	}
	if padded == 0 || padded > target.AlignUp(int64(f.Kernel.LocalBytes), target.LocalAlign) {
		return false
	}
	f.Relink(nil, func(variable *ir.Variable) *ir.Variable { return aligned[variable] })
	return true
}

// alignOf returns what is known of a pointer's alignment, up to that of the widest vector.
func alignOf(pointer *ir.Value, ranges *RangeTable) int64 {
	align := int64(maxVectorBytes)
	for ; pointer.Op == ir.OpAddress; pointer = pointer.Args[0] {
		if align = alignAt(align, pointer.Offset); len(pointer.Args) == 2 {
			align = alignAt(align, pointer.Scale<<min(ranges.Of(pointer.Args[1]).TrailingZeros(), 4))
		}
	}
	switch pointer.Op {
	case ir.OpVariable:
		return min(align, pointer.Variable.Align)
	case ir.OpArgument:
		return min(align, max(int64(pointer.Align), 1))
	case ir.OpLocalArgument:
		return align
	}
	return 1
}
