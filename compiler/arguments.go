package compiler

import "gocl/compiler/ir"

// ParameterType returns a parameter's type behind any typedef. That of a structure
// is a pointer. ok is false for a vendor's native code, which does not say.
func (k *Kernel) ParameterType(index int) (t ir.Type, ok bool) {
	if k.program.foreignCode != nil {
		return t, false
	}
	if m, err := k.program.module(); err == nil {
		for _, f := range m.Functions {
			if f.Kernel != nil && f.Kernel.Name == k.Name {
				return f.Params[index].Type, true
			}
		}
	}
	return t, false
}
