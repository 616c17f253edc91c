package link

import (
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// joinKernels leaves one kernel of a name, target.Initializer or target.Finalizer, which
// calls all that had it. Finalisers go in reverse, as destructors do.
func joinKernels(m *ir.Module, name string) {
	var parts []*ir.Function
	for _, f := range m.Functions {
		if f.Kernel != nil && f.Kernel.Name == name {
			parts = append(parts, f)
		}
	}
	if len(parts) < 2 {
		return
	}
	if name == target.Finalizer {
		slices.Reverse(parts)
	}
	joined := ir.NewFunction(name, ir.Void)
	joined.Kernel = parts[0].Kernel
	b := ir.At(joined.NewBlock())
	for _, f := range parts {
		f.Kernel = nil
		b.Call(f)
	}
	b.Return(nil)
	m.Functions = append(m.Functions, joined)
}
