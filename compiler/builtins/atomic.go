package builtins

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
	"gocl/target"
)

// atomicAccess is the memory that an atomic function works on, and how.
type atomicAccess struct {
	*call
	order ir.Order
	scope ir.Scope
}

// atomic covers the atomics of OpenCL 1.x and of C11.
func (c *call) atomic() *ir.Value {
	if c.name == "__gocl_compare_exchange" {
		return atomicAccess{c, ir.OrderRelaxed, ir.ScopeSystem}.apply(ir.AtomicCompareExchange, c.args[1:]...)
	}
	name, ok := strings.CutPrefix(c.name, "atomic_")
	if !ok {
		if name, ok = strings.CutPrefix(c.name, "atom_"); !ok {
			return nil
		}
	}
	switch name = strings.TrimSuffix(name, "_explicit"); name {
	case "init":
		return c.store(c.args[0], c.args[1])
	case "load":
		return c.access(1).apply(ir.AtomicLoad)
	case "store":
		return c.access(2).apply(ir.AtomicStore, c.args[1])
	case "exchange":
		return c.access(2).apply(ir.AtomicExchange, c.args[1])
	case "flag_clear":
		return c.access(1).apply(ir.AtomicStore, c.Int(ir.I32, 0))
	case "flag_test_and_set":
		return c.BinaryInt(ir.OpNe, c.access(1).apply(ir.AtomicExchange, c.Int(ir.I32, 1)), 0)
	case "compare_exchange_strong", "compare_exchange_weak":
		return c.compareExchange()
	}
	if operation, ok := strings.CutPrefix(name, "fetch_"); ok {
		return c.access(2).modify(operation)
	}
	return atomicAccess{c, ir.OrderRelaxed, ir.ScopeDevice}.modify(name)
}

// access reads the order at argument i, and the scope after it.
func (c *call) access(i int) atomicAccess {
	return atomicAccess{c, c.order(i), c.scope(i+1, ir.ScopeDevice)}
}

func (a atomicAccess) modify(operation string) *ir.Value {
	kind := a.params[0].Kind
	if kind.isFloat() && operation != "xchg" {
		return a.modifyFloat(operation)
	}
	switch operation {
	case "inc":
		return a.apply(ir.AtomicAdd, a.Int(a.result, 1))
	case "dec":
		return a.apply(ir.AtomicAdd, a.Int(a.result, -1))
	case "add":
		return a.apply(ir.AtomicAdd, a.args[1])
	case "sub":
		return a.apply(ir.AtomicAdd, a.Binary(ir.OpSub, a.Int(a.result, 0), a.args[1]))
	case "and":
		return a.apply(ir.AtomicAnd, a.args[1])
	case "or":
		return a.apply(ir.AtomicOr, a.args[1])
	case "xor":
		return a.apply(ir.AtomicXor, a.args[1])
	case "min":
		return a.apply(bySign(kind, ir.AtomicMinS, ir.AtomicMinU), a.args[1])
	case "max":
		return a.apply(bySign(kind, ir.AtomicMaxS, ir.AtomicMaxU), a.args[1])
	case "xchg":
		return a.apply(ir.AtomicExchange, a.args[1])
	case "cmpxchg":
		return a.apply(ir.AtomicCompareExchange, a.args[1:]...)
	}
	return nil
}

func (a atomicAccess) modifyFloat(operation string) *ir.Value {
	switch operation {
	case "add":
		return a.emit(ir.AtomicFAdd, a.result, a.args[1])
	case "sub":
		return a.emit(ir.AtomicFAdd, a.result, a.Unary(ir.OpFNeg, a.args[1]))
	}
	a.fence(a.order, a.scope)
	old := a.invoke("__gocl_atomic_"+operation, a.result, a.generic(0), a.operand(1))
	a.fence(a.order, a.scope)
	return old
}

// apply runs an operation on the bits of the operands, and gives the old value.
func (a atomicAccess) apply(op ir.AtomicOp, operands ...*ir.Value) *ir.Value {
	bits := make([]*ir.Value, len(operands))
	for i, x := range operands {
		bits[i] = a.bits(x)
	}
	if op == ir.AtomicStore {
		return a.emit(op, ir.Void, bits...)
	}
	t := a.params[0].pointee()
	return a.Convert(ir.OpBitcast, t, a.emit(op, ir.Int(t.Bits()), bits...))
}

func (a atomicAccess) emit(op ir.AtomicOp, t ir.Type, operands ...*ir.Value) *ir.Value {
	if gpu := a.linker.target; a.params[0].pointee().Bits() == 64 && gpu.ISA == target.SPIRV && !gpu.IntelIP.HasInt64Atomics() {
		a.linker.fail(fmt.Errorf("%s has no 64-bit atomics", gpu.Family))
	}
	v := a.Emit(ir.OpAtomic, t, append([]*ir.Value{a.args[0]}, operands...)...)
	v.Atomic, v.Order, v.Scope, v.Align = op, a.order, a.scope, int32(a.params[0].pointee().Size())
	if a.params[0].Space == ir.Local {
		v.Scope = min(v.Scope, ir.ScopeWorkGroup)
	}
	return v
}

func (c *call) compareExchange() *ir.Value {
	// One order must serve for success and for failure.
	success, failure := c.order(3), c.order(4)
	a := atomicAccess{c, max(success, failure), c.scope(5, ir.ScopeDevice)}
	if success == ir.OrderRelease && failure == ir.OrderAcquire {
		a.order = ir.OrderAcqRel
	}
	expected := c.load(c.args[2].Type, c.args[1])
	old := a.apply(ir.AtomicCompareExchange, expected, c.args[2])
	same := c.Binary(ir.OpEq, c.bits(old), c.bits(expected))
	if c.params[1].Space == ir.Private {
		c.store(c.args[1], old)
	} else {
		// After a success the expected value may belong to another work-item.
		c.invoke("__gocl_store_unless", ir.Void, operand{Scalar(Bool), same}, c.generic(1), operand{c.params[2], old})
	}
	return same
}
