package check

import (
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

func memoryIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "memcpy", "memcpy_inline":
		return intrinsicCall.copyMemory, 3
	case "memmove":
		return intrinsicCall.moveMemory, 3
	case "memset", "memset_inline":
		return intrinsicCall.setMemory, 3
	case "nontemporal_load":
		return intrinsicCall.loadThrough, 1
	case "nontemporal_store":
		return intrinsicCall.storeThrough, 2
	case "trap", "debugtrap":
		return intrinsicCall.trap, 0
	}
	return nil, 0
}

func (c intrinsicCall) bytePointer(pointer *tree.Expr) *tree.Expr {
	elem := pointer.Type.Elem
	elem.Core = types.Scalar(types.UChar).Core
	return c.convert(pointer, types.PointerTo(elem))
}

func (c intrinsicCall) bulk(op tree.Op, to, from *tree.Expr) *tree.Expr {
	x := c.node(op, to.Type.Plain(), c.pos, to, from)
	x.Z = c.argument(2, types.ULong)
	return x
}

func (c intrinsicCall) copyMemory() *tree.Expr {
	return c.bulk(tree.CopyMemory, c.pointer(0), c.pointer(1))
}

func (c intrinsicCall) setMemory() *tree.Expr {
	return c.bulk(tree.SetMemory, c.pointer(0), c.argument(1, types.UChar))
}

func (c intrinsicCall) moveMemory() *tree.Expr {
	return c.bulk(tree.MoveMemory, c.pointer(0), c.pointer(1))
}

func (c intrinsicCall) loadThrough() *tree.Expr { return c.read(c.dereference(c.pointer(0), c.pos)) }

func (c intrinsicCall) storeThrough() *tree.Expr {
	x := c.value(c.args[0])
	return c.as(types.Void, c.store(c.pointer(1), x))
}

// trap writes to address zero, since a fault is how a kernel fails on every device.
func (c intrinsicCall) trap() *tree.Expr {
	word := types.Scalar(types.Int).In(ir.Global)
	word.Volatile = true
	return c.as(types.Void, c.store(c.constant(types.PointerTo(word), 0, c.pos), c.int(0)))
}
