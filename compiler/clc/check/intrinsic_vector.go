package check

import (
	"strings"

	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

func vectorIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "astype", "convertvector":
		return intrinsicCall.retype, 2
	case "shufflevector":
		return intrinsicCall.shuffle, anyArity
	case "elementwise_abs", "elementwise_ceil", "elementwise_floor", "elementwise_trunc", "elementwise_roundeven":
		return intrinsicCall.elementwise, 1
	case "elementwise_min", "elementwise_max", "elementwise_add_sat", "elementwise_sub_sat":
		return intrinsicCall.elementwise, 2
	case "reduce_min", "reduce_max", "reduce_add", "reduce_mul", "reduce_and", "reduce_or", "reduce_xor":
		return intrinsicCall.reduce, 1
	}
	return nil, 0
}

func (c intrinsicCall) retype() *tree.Expr {
	x, t := c.value(c.args[0]), c.typeOf(c.args[1])
	if c.name == "astype" {
		return c.reinterpret(x, t)
	}
	if !t.IsVector() || t.Lanes != x.Type.Lanes {
		c.fail(c.pos, "'%v' and '%v' are not vectors of one length", x.Type, t)
	}
	return c.convert(x, t)
}

func (c intrinsicCall) vector(i int) *tree.Expr {
	return c.operand(i, func(t types.Type) bool { return t.IsVector() }, "a vector")
}

func (c intrinsicCall) shuffle() *tree.Expr {
	if len(c.args) == 2 {
		x, mask := c.vector(0), c.vector(1)
		return c.callBuiltin("shuffle", x, c.reinterpret(mask, types.Vector(unsignedOfSize(mask.Type.Lane().Size()), mask.Type.Lanes)))
	}
	if lanes := len(c.args) - 2; lanes < 2 || lanes > types.MaxLanes {
		c.fail(c.pos, "'__builtin_shufflevector' takes two vectors, and from 2 to %d indices", types.MaxLanes)
	}
	first, second := c.vector(0), c.vector(1)
	t := first.Type
	if !types.Same(t, second.Type) {
		c.fail(c.pos, "'%v' and '%v' are not vectors of one type", t, second.Type)
	}
	return c.withBoth(first, second, func(first, second use) *tree.Expr {
		x := c.node(tree.Concat, types.Vector(t.Kind, len(c.args)-2), c.pos, nil, nil)
		for _, arg := range c.args[2:] {
			switch lane := max(int(c.constantInt(arg, "").Bits), 0); {
			case lane < t.Lanes:
				x.Args = append(x.Args, c.selectLanes(first(), []int{lane}, c.pos))
			case lane < 2*t.Lanes:
				x.Args = append(x.Args, c.selectLanes(second(), []int{lane - t.Lanes}, c.pos))
			default:
				c.fail(arg.Pos, "the index is past both vectors")
			}
		}
		return x
	})
}

func (c intrinsicCall) elementwise() *tree.Expr {
	args := make([]*tree.Expr, len(c.args))
	for i := range args {
		args[i] = c.promote(c.operand(i, func(t types.Type) bool { return t.Kind.IsNumber() }, "a number"))
	}
	if len(args) == 2 {
		args[0], args[1] = c.balance(args[0], args[1], c.pos)
	}
	return c.laneByLane(strings.TrimPrefix(c.name, "elementwise_"), args...)
}

// laneByLane applies an operation, as clang names it, to numbers of one type.
func (c intrinsicCall) laneByLane(name string, args ...*tree.Expr) *tree.Expr {
	t := args[0].Type
	operators := map[string]token.Kind{
		"add": token.Plus, "sub": token.Minus, "mul": token.Star, "and": token.And, "or": token.Or, "xor": token.Xor,
	}
	switch operator, isOperator := operators[name]; {
	case isOperator:
		return c.convert(c.op(args[0], operator, args[1]), t)
	case name == "roundeven":
		name = "rint"
	case t.Kind.IsFloat() && (name == "abs" || name == "min" || name == "max"):
		name = "f" + name
	}
	return c.convert(c.callBuiltin(name, args...), t)
}

func (c intrinsicCall) reduce() *tree.Expr {
	vector := c.vector(0)
	return c.with(vector, func(lanes use) *tree.Expr {
		x := c.selectLanes(lanes(), []int{0}, c.pos)
		for i := 1; i < vector.Type.Lanes; i++ {
			x = c.laneByLane(strings.TrimPrefix(c.name, "reduce_"), x, c.selectLanes(lanes(), []int{i}, c.pos))
		}
		return x
	})
}
