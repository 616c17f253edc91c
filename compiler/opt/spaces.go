package opt

import (
	"math/bits"
	"slices"

	"gocl/compiler/ir"
)

// resolveSpaces gives a named space to each choice between generic pointers that
// all come from that space. Simplify then does the same for their uses.
func resolveSpaces(f *ir.Function) (changed bool) {
	isGeneric := func(v *ir.Value) bool { return v.Type == ir.Pointer(ir.Generic) }
	isGenericSelect := func(v *ir.Value) bool { return v.Op == ir.OpSelect && isGeneric(v) }
	hasGenericPhi := func(b *ir.Block) bool { return slices.ContainsFunc(b.Phis, isGeneric) }
	if !slices.ContainsFunc(f.Blocks, hasGenericPhi) && !ir.Holds(f.Blocks, isGenericSelect) {
		return false
	}
	f.RemoveUnreachable()
	spaces := origins(f, func(v *ir.Value) uint8 {
		if isGeneric(v) && isDerivedPointer(v) {
			return 0
		}
		return 1 << v.Type.Space
	})
	resolved := func(v *ir.Value) (ir.Type, bool) {
		set := spaces.get(v)
		t := ir.Pointer(ir.Space(bits.TrailingZeros8(set)))
		return t, isGeneric(v) && bits.OnesCount8(set) == 1 && t != v.Type
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			if t, ok := resolved(phi); ok {
				retypePhi(phi, t, ir.OpSpaceCast, ir.OpSpaceCast)
				changed = true
			}
		}
	}
	f.Sweep()
	return f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		t, ok := resolved(v)
		if !ok || v.Op != ir.OpSelect {
			return nil
		}
		x, y := b.Emit(ir.OpSpaceCast, t, v.Args[1]), b.Emit(ir.OpSpaceCast, t, v.Args[2])
		return b.Emit(ir.OpSpaceCast, v.Type, b.Select(v.Args[0], x, y))
	}) || changed
}

// exposedPointer returns the type of the pointer whose bits v makes or reads, or Void.
func exposedPointer(v *ir.Value) ir.Type {
	switch {
	case v.Op == ir.OpPtrToInt:
		return v.Args[0].Type
	case v.Op == ir.OpIntToPtr, isPlainAccess(v) && v.Accessed().IsPointer():
		return v.Accessed()
	}
	return ir.Void
}

// exposeAsGeneric gives an object one address, whichever kind of pointer a kernel
// reads it from. On a GPU, the bits of a local or private pointer differ from those
// of the generic one. A kernel that never sees the latter keeps the cheaper form.
func exposeAsGeneric(kernel *ir.Function) (changed bool) {
	functions := kernel.Reachable()
	if !slices.ContainsFunc(functions, func(f *ir.Function) bool {
		return ir.Holds(f.Blocks, func(v *ir.Value) bool { return exposedPointer(v) == ir.Pointer(ir.Generic) })
	}) {
		return false
	}
	for _, f := range functions {
		changed = f.Rewrite(exposeValueAsGeneric) || changed
	}
	return changed
}

func exposeValueAsGeneric(b *ir.Builder, v *ir.Value) *ir.Value {
	generic := ir.Pointer(ir.Generic)
	t := exposedPointer(v)
	if t != ir.Pointer(ir.Local) && t != ir.Pointer(ir.Private) {
		return nil
	}
	if v.Op == ir.OpPtrToInt || v.Op == ir.OpStore {
		last := &v.Args[len(v.Args)-1]
		*last = b.Emit(ir.OpSpaceCast, generic, *last)
		return v
	}
	wide := b.Emit(v.Op, generic, v.Args...)
	wide.Attributes = v.Attributes
	return b.Emit(ir.OpSpaceCast, t, wide)
}
