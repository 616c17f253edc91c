package link

import "gocl/compiler/ir"

// Relaxed returns a module, which it only reads, as it would be had it been compiled with more flags.
func Relaxed(m *ir.Module, maths ir.Flags) *ir.Module {
	if maths == 0 {
		return m
	}
	m = m.Clone()
	for _, f := range m.Functions {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.OpFMul && maths&ir.Unsafe != 0 {
					v.Flags |= ir.Contract // a sum under FP_CONTRACT OFF still lacks it
				}
				if v.Op.Is(ir.FloatOp|ir.FloatComparison) ||
					v.Op == ir.OpCall && v.Callee.Linkage == ir.Builtin {
					v.Flags |= maths
				}
			}
		}
	}
	return m
}
