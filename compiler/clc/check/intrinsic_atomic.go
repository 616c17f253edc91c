package check

import (
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// atomicIntrinsic finds the atomic functions of GNU C that take a memory order. A
// name with _n passes values, where the one without passes pointers to them.
func atomicIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "atomic_thread_fence":
		return intrinsicCall.threadFence, 1
	case "atomic_load_n":
		return intrinsicCall.atomicLoad, 2
	case "atomic_load":
		return intrinsicCall.atomicLoad, 3
	case "atomic_store_n", "atomic_store":
		return intrinsicCall.atomicStore, 3
	case "atomic_exchange_n":
		return intrinsicCall.atomicExchange, 3
	case "atomic_exchange":
		return intrinsicCall.atomicExchange, 4
	case "atomic_compare_exchange_n", "atomic_compare_exchange":
		return intrinsicCall.atomicCompareExchange, 6
	}
	if operation, _ := parseFetch(name); operation != "" && strings.HasPrefix(name, "atomic_") {
		return intrinsicCall.atomicFetch, 3
	}
	return nil, 0
}

// order reads a memory order, whose numbers are OpenCL's but for consume.
func (c intrinsicCall) order(i int) *tree.Expr {
	const consume = 1
	return c.with(c.argument(i, types.Int), func(order use) *tree.Expr {
		return c.op(order(), token.Plus, c.op(order(), token.Eq, c.int(consume)))
	})
}

func (c intrinsicCall) passesValues() bool { return strings.HasSuffix(c.name, "_n") }

// newValue returns an argument that is to be written to the object.
func (c intrinsicCall) newValue(i int, t types.Type) *tree.Expr {
	if c.passesValues() {
		return c.argument(i, t.Kind)
	}
	return c.assignable(c.read(c.dereference(c.pointer(i), c.pos)), t)
}

// oldValue hands back what the object held, through the argument before the order if there is one.
func (c intrinsicCall) oldValue(x *tree.Expr) *tree.Expr {
	if c.passesValues() {
		return x
	}
	return c.as(types.Void, c.store(c.pointer(len(c.args)-2), x))
}

func (c intrinsicCall) threadFence() *tree.Expr { return c.fenceWith(c.order(0)) }

func (c intrinsicCall) fenceWith(order *tree.Expr) *tree.Expr {
	return c.callBuiltin("atomic_work_item_fence", c.int(builtins.LocalMemFence|builtins.GlobalMemFence), order, c.int(builtins.MemoryScopeDevice))
}

func (c intrinsicCall) atomicLoad() *tree.Expr {
	object, _ := c.atomicObject()
	return c.oldValue(c.callBuiltin("atomic_load_explicit", object, c.order(len(c.args)-1)))
}

func (c intrinsicCall) atomicStore() *tree.Expr {
	object, t := c.atomicObject()
	return c.callBuiltin("atomic_store_explicit", object, c.newValue(1, t), c.order(2))
}

func (c intrinsicCall) atomicExchange() *tree.Expr {
	object, t := c.atomicObject()
	return c.oldValue(c.callBuiltin("atomic_exchange_explicit", object, c.newValue(1, t), c.order(len(c.args)-1)))
}

// atomicCompareExchange is strong even where it may be weak.
func (c intrinsicCall) atomicCompareExchange() *tree.Expr {
	object, t := c.atomicObject()
	return c.sequence(c.argument(3, types.Bool),
		c.callBuiltin("atomic_compare_exchange_strong_explicit", object, c.pointer(1), c.newValue(2, t), c.order(4), c.order(5)))
}

func (c intrinsicCall) atomicFetch() *tree.Expr { return c.fetchWith(c.order(2)) }
