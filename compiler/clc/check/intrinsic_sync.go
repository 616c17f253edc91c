package check

import (
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// syncIntrinsic finds GNU C's atomic functions, which work on plain integers and order all accesses.
func syncIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "sync_synchronize":
		return intrinsicCall.fence, 0
	case "sync_lock_test_and_set", "sync_swap":
		return intrinsicCall.exchange, 2
	case "sync_lock_release":
		return intrinsicCall.release, 1
	case "sync_val_compare_and_swap", "sync_bool_compare_and_swap":
		return intrinsicCall.compareAndSwap, 3
	}
	// clang's sync_ forms of min and max are signed whatever the object is, so they are not these.
	if operation, _ := parseFetch(name); operation != "" && !isExtreme(operation) && strings.HasPrefix(name, "sync_") {
		return intrinsicCall.fetch, 2
	}
	return nil, 0
}

// parseFetch reads a name such as sync_fetch_and_add or atomic_fetch_add, which give
// the old value, or sync_add_and_fetch or atomic_add_fetch.
func parseFetch(name string) (operation string, givesOld bool) {
	for _, operation := range [...]string{"add", "sub", "and", "or", "xor", "min", "max"} {
		switch name {
		case "sync_fetch_and_" + operation, "sync_" + operation + "_and_fetch", "atomic_fetch_" + operation, "atomic_" + operation + "_fetch":
			return operation, strings.HasSuffix(name, operation)
		}
	}
	return "", false
}

func isExtreme(operation string) bool { return operation == "min" || operation == "max" }

func (c intrinsicCall) fence() *tree.Expr { return c.fenceWith(c.int(builtins.MemoryOrderSeqCst)) }

// atomicObject returns the first argument as a pointer to an atomic, and the type of the number.
func (c intrinsicCall) atomicObject() (*tree.Expr, types.Type) {
	pointer := c.operand(0, func(t types.Type) bool {
		return t.Kind == types.Pointer && t.Elem.IsArithmetic() && t.Elem.Size() >= 4 &&
			(t.Elem.IsInteger() || strings.HasPrefix(c.name, "atomic_")) && (!t.Elem.Const || strings.HasPrefix(c.name, "atomic_load"))
	}, "a pointer to an integer of 32 or 64 bits")
	elem := pointer.Type.Elem
	return c.convert(pointer, types.PointerTo(types.AtomicOf(elem.Plain()).In(elem.Space))), elem.Plain()
}

func (c intrinsicCall) exchange() *tree.Expr {
	object, t := c.atomicObject()
	return c.callBuiltin("atomic_exchange", object, c.argument(1, t.Kind))
}

func (c intrinsicCall) release() *tree.Expr {
	object, t := c.atomicObject()
	return c.callBuiltin("atomic_store", object, c.zero(t, c.pos))
}

func (c intrinsicCall) fetch() *tree.Expr { return c.fetchWith(c.int(builtins.MemoryOrderSeqCst)) }

func (c intrinsicCall) fetchWith(order *tree.Expr) *tree.Expr {
	operation, givesOld := parseFetch(c.name)
	object, t := c.atomicObject()
	return c.with(c.argument(1, t.Kind), func(operand use) *tree.Expr {
		old := c.callBuiltin("atomic_fetch_"+operation+"_explicit", object, operand(), order)
		switch {
		case givesOld:
			return old
		case isExtreme(operation) || t.Kind.IsFloat():
			return c.laneByLane(operation, old, operand())
		}
		unsigned := unsignedOfSize(t.Size()) // in which the result may wrap
		return c.convert(c.laneByLane(operation, c.as(unsigned, old), c.as(unsigned, operand())), t)
	})
}

func (c intrinsicCall) compareAndSwap() *tree.Expr {
	object, t := c.atomicObject()
	if c.function.Function == nil {
		c.fail(c.pos, "'%s' is allowed only in a function", c.spelling)
	}
	seen := c.newVariable("", t.In(ir.Private), c.pos)
	expected := c.store(c.addressOf(c.variable(seen, c.pos), seen.Type), c.value(c.args[1]))
	swapped := c.callBuiltin("atomic_compare_exchange_strong", object, c.addressOf(c.variable(seen, c.pos), seen.Type), c.argument(2, t.Kind))
	if c.name == "sync_val_compare_and_swap" {
		swapped = c.sequence(swapped, c.read(c.variable(seen, c.pos)))
	}
	return c.sequence(expected, swapped)
}
