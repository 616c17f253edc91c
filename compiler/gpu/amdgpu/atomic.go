package amdgpu

import "gocl/compiler/ir"

// ordering returns the scope and the order as an instruction names them.
func ordering(order ir.Order, scope ir.Scope) string {
	return [...]string{
		`syncscope("singlethread") `, `syncscope("wavefront") `, `syncscope("workgroup") `, `syncscope("agent") `, "",
	}[scope] + [...]string{"monotonic", "acquire", "release", "acq_rel", "seq_cst"}[order]
}

// only keeps what LLVM allows of an order on an access that only loads, or only stores.
func only(half, order ir.Order) ir.Order {
	switch order {
	case half, ir.OrderAcqRel:
		return half
	case ir.OrderSeqCst:
		return order
	}
	return ir.OrderRelaxed
}

func (e *emitter) fence(order ir.Order, scope ir.Scope) {
	if order != ir.OrderRelaxed {
		e.emit("fence %s", ordering(order, scope))
	}
}

func (e *emitter) atomic(v *ir.Value) string {
	pointer := e.typed(v.Args[0])
	switch v.Atomic {
	case ir.AtomicLoad:
		return e.define("load atomic %s, %s %s, align %d",
			e.typeName(v.Type), pointer, ordering(only(ir.OrderAcquire, v.Order), v.Scope), v.Type.Size())
	case ir.AtomicStore:
		e.emit("store atomic %s, %s %s, align %d",
			e.typed(v.Args[1]), pointer, ordering(only(ir.OrderRelease, v.Order), v.Scope), v.Args[1].Type.Size())
		return ""
	case ir.AtomicCompareExchange:
		pair := e.define("cmpxchg %s, %s, %s %s %s", pointer, e.typed(v.Args[1]), e.typed(v.Args[2]),
			ordering(v.Order, v.Scope), ordering(only(ir.OrderAcquire, v.Order), ir.ScopeSystem))
		return e.define("extractvalue { %s, i1 } %s, 0", e.typeName(v.Type), pair)
	}
	operation := [...]string{
		ir.AtomicExchange: "xchg", ir.AtomicAdd: "add", ir.AtomicAnd: "and", ir.AtomicOr: "or", ir.AtomicXor: "xor",
		ir.AtomicMinS: "min", ir.AtomicMinU: "umin", ir.AtomicMaxS: "max", ir.AtomicMaxU: "umax", ir.AtomicFAdd: "fadd",
	}[v.Atomic]
	// The driver keeps all memory coarse-grained. Unless it is told so, LLVM 22 makes loops of most of these.
	return e.define("atomicrmw %s %s, %s %s, !amdgpu.no.fine.grained.memory !{}",
		operation, pointer, e.typed(v.Args[1]), ordering(v.Order, v.Scope))
}
