package codegen

import (
	"slices"

	"gocl/compiler/ir"
)

// blockOrder returns a reverse postorder in which each loop is contiguous.
func blockOrder(f *ir.Function) []*ir.Block {
	forest := f.Dominators().Loops()
	if !forest.Irreducible {
		return forest.Order
	}
	// Resuming after a barrier can enter a cycle in its middle. Finishing with a
	// loop's exits before its blocks keeps the loops that remain together.
	var order []*ir.Block
	seen := make([]bool, f.NumBlocks())
	var visit func(b *ir.Block)
	visit = func(b *ir.Block) {
		if seen[b.ID] {
			return
		}
		seen[b.ID] = true
		if loop := forest.Of(b); loop != nil && loop.Header == b {
			for _, exit := range loop.Exits {
				visit(exit)
			}
		}
		for _, succ := range slices.Backward(b.Succs) {
			visit(succ)
		}
		order = append(order, b)
	}
	visit(f.Entry())
	slices.Reverse(order)
	return order
}
