package compiler

import (
	"gocl/compiler/ir"
	"gocl/compiler/link"
	"gocl/target"
)

// checkAssembly catches inline assembly that came in the binary of another maker's GPU.
func checkAssembly(m *ir.Module, t *target.Target) error {
	var found link.Problems
	for _, f := range m.Functions {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Assembly != nil && v.Assembly.ISA != t.ISA {
					found.Add(link.Place(m, v.Pos), "function '%s' has inline assembly for another kind of device than %s", f.Name, t.Family)
					return found.Err()
				}
			}
		}
	}
	return nil
}
