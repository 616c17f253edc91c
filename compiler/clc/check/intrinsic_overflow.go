package check

import (
	"strings"

	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// parseOverflow reads the name of a checked operation. The kind is Void for one that takes any integers.
func parseOverflow(name string) (op token.Kind, kind types.Kind, ok bool) {
	name, isChecked := strings.CutSuffix(name, "_overflow")
	for word, op := range map[string]token.Kind{"add": token.Plus, "sub": token.Minus, "mul": token.Star} {
		if before, after, found := strings.Cut(name, word); found && isChecked {
			kind, ok = map[string]types.Kind{
				" ": types.Void, "s ": types.Int, "u ": types.UInt,
				"s l": types.Long, "u l": types.ULong, "s ll": types.Long, "u ll": types.ULong,
			}[before+" "+after]
			return op, kind, ok
		}
	}
	return 0, 0, false
}

func overflowIntrinsic(name string) (intrinsicCheck, int) {
	if _, _, ok := parseOverflow(name); ok {
		return intrinsicCall.overflow, 3
	}
	return nil, 0
}

// overflow stores the wrapped result of an operation, and tells whether it differs
// from the exact one. That is worked out in two words, if one cannot hold it.
func (c intrinsicCall) overflow() *tree.Expr {
	op, kind, _ := parseOverflow(c.name)
	x, y, pointer := c.integer(0), c.integer(1), c.pointer(2)
	t := pointer.Type.Elem.Plain()
	if kind != types.Void {
		t = types.Scalar(kind)
		x, y, pointer = c.convert(x, t), c.convert(y, t), c.assignable(pointer, types.PointerTo(t.In(pointer.Type.Elem.Space)))
	}
	if !t.IsInteger() || t.Kind == types.Bool {
		c.fail(pointer.Pos, "'%s' needs a pointer to an integer, not '%v'", c.spelling, pointer.Type)
	}
	isWide := max(x.Type.Size(), y.Type.Size(), t.Size()) == 8
	return c.withBoth(x, y, func(x, y use) *tree.Expr {
		return c.with(c.op(c.lowWord(x), op, c.lowWord(y)), func(low use) *tree.Expr {
			result := func() *tree.Expr { return c.convert(low(), t) }
			differs := c.op(c.lowWord(result), token.Ne, low())
			if isWide {
				differs = c.op(differs, token.Or, c.op(c.highWord(result), token.Ne, c.highResult(x, op, y, low)))
			}
			return c.sequence(c.store(pointer, result()), c.as(types.Bool, differs))
		})
	})
}

// lowWord and highWord extend an integer to 128 bits.
func (c intrinsicCall) lowWord(x use) *tree.Expr { return c.as(types.ULong, x()) }

func (c intrinsicCall) highWord(x use) *tree.Expr {
	return c.op(c.int(0), token.Minus, c.as(types.ULong, c.op(x(), token.Lt, c.int(0))))
}

func (c intrinsicCall) highResult(x use, op token.Kind, y, low use) *tree.Expr {
	switch op {
	case token.Plus:
		return c.op(c.op(c.highWord(x), op, c.highWord(y)), op, c.op(low(), token.Lt, c.lowWord(x)))
	case token.Minus:
		return c.op(c.op(c.highWord(x), op, c.highWord(y)), op, c.op(c.lowWord(x), token.Lt, c.lowWord(y)))
	}
	crossed := c.op(c.op(c.highWord(x), op, c.lowWord(y)), token.Plus, c.op(c.lowWord(x), op, c.highWord(y)))
	return c.op(c.callBuiltin("mul_hi", c.lowWord(x), c.lowWord(y)), token.Plus, crossed)
}

// carry adds or subtracts two numbers and a carry, and stores the next carry.
func (c intrinsicCall) carry() *tree.Expr {
	stem, kind := operandKind(c.name)
	op, wrapped := token.Plus, token.Lt
	if stem == "subc" {
		op, wrapped = token.Minus, token.Gt
	}
	x, y, carried, pointer := c.argument(0, kind), c.argument(1, kind), c.argument(2, kind), c.pointer(3)
	return c.with(x, func(x use) *tree.Expr {
		return c.with(c.as(kind, c.op(x(), op, y)), func(first use) *tree.Expr {
			return c.with(c.as(kind, c.op(first(), op, carried)), func(second use) *tree.Expr {
				next := c.op(c.op(first(), wrapped, x()), token.Or, c.op(second(), wrapped, first()))
				return c.sequence(c.store(pointer, next), second())
			})
		})
	})
}
