package amd64

import (
	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
)

// canStream reports whether a vectorised kernel fills whole lines of global
// memory, and has nothing that other threads could see them out of order by.
func canStream(f *ir.Function) (fills bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			switch {
			case v.Op == ir.OpAtomic, v.Op == ir.OpFence, v.Op == ir.OpCall, v.Op.Writes() && v.Has(ir.Volatile) && v.Args[0].Type.Space != ir.Private:
				return false
			case v.Op == ir.OpStore && v.Accessed().Size() >= 16, v.Op == ir.OpScatterQuads && v.Args[1].Op == ir.OpIota && v.Scale == quadBytes:
				fills = fills || v.Args[0].Type.Space == ir.Global
			}
		}
	}
	return fills
}

// streams reports whether a store through a pointer should bypass the caches.
func (l *lowering) streams(pointer *ir.Value) bool {
	return l.streaming && pointer.Type.Space == ir.Global && !l.Block.Cold
}

// storeVector writes some bytes of a register: past the caches if that is asked and the address is aligned.
func (e *emitter) storeVector(bytes int, to x86.Operand, from x86.Reg, stream bool) {
	operands := x86.Vec{Bytes: bytes, R: from, M: to}
	if !stream {
		e.Vec(x86.VMOVUPSStore, operands)
		return
	}
	done := e.NewLabel()
	e.Op(x86.LEA, 4, x86.RDX, to)
	e.OpImm(x86.AND, 4, x86.R(x86.RDX), int32(bytes-1))
	e.detour(x86.NotEqual, func() {
		e.Vec(x86.VMOVUPSStore, operands)
		e.Jump(done)
	})
	e.Vec(x86.VMOVNTPS, operands)
	e.Bind(done)
}
