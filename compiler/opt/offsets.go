package opt

import "gocl/compiler/ir"

// placeOffsets gives each access a constant offset of its own, right before it.
// That costs nothing, as it is part of the instruction, and keeps no register busy.
func placeOffsets(f *ir.Function) bool {
	return f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !isPlainAccess(v) && v.Op != ir.OpAtomic || v.Args[0].Block == v.Block {
			return nil
		}
		base, offset := ir.SplitOffset(v.Args[0])
		if offset == 0 {
			return nil
		}
		v.Args[0] = b.Offset(base, offset)
		return v
	})
}
