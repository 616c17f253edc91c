package check

import (
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/target"
)

// intrinsicCall is a call of one of the __builtin_ functions of GNU C and clang.
type intrinsicCall struct {
	*Checker
	// name is the spelling less __builtin_, or less the underscores before sync_ or atomic_.
	name, spelling string
	pos            source.Pos
	args           []*syntax.Expr
}

// intrinsicName reports whether a spelling is one that compilers keep for intrinsics, and shortens it.
func intrinsicName(spelling string) (name string, isReserved bool) {
	if strings.HasPrefix(spelling, "__sync_") || strings.HasPrefix(spelling, "__atomic_") {
		return spelling[len("__"):], true
	}
	return strings.CutPrefix(spelling, "__builtin_")
}

// IsIntrinsic answers __has_builtin.
func IsIntrinsic(spelling string, isa target.ISA) bool {
	name, isReserved := intrinsicName(spelling)
	check, _ := findIntrinsic(name, isa)
	return isReserved && check != nil
}

func (c *Checker) intrinsic(name string, callee *syntax.Expr, args []*syntax.Expr) *tree.Expr {
	call := intrinsicCall{c, name, callee.Name.Text, callee.Pos, args}
	check, arity := findIntrinsic(name, c.ISA)
	switch {
	case check == nil:
		c.fail(call.pos, "use of unknown built-in '%s'", call.spelling)
	case arity != anyArity && len(args) != arity:
		c.fail(call.pos, "'%s' takes %d argument(s), not %d", call.spelling, arity, len(args))
	}
	// Some do not evaluate their arguments, and these two never return.
	defer c.assumeDead(c.assumeDead(true) || name == "unreachable" || name == "trap")
	return check(call)
}

const anyArity = -1

// intrinsicCheck checks a call that has the right number of arguments.
type intrinsicCheck = func(intrinsicCall) *tree.Expr

// findIntrinsic returns nil for an unknown name.
func findIntrinsic(name string, isa target.ISA) (check intrinsicCheck, arity int) {
	if short, isAMD := strings.CutPrefix(name, "amdgcn_"); isAMD && isa == target.AMDGPU {
		return amdIntrinsic(short)
	}
	for _, find := range [...]func(string) (intrinsicCheck, int){
		languageIntrinsic, memoryIntrinsic, vectorIntrinsic, integerIntrinsic, overflowIntrinsic, syncIntrinsic, atomicIntrinsic, mathsIntrinsic,
	} {
		if check, arity = find(name); check != nil {
			break
		}
	}
	return check, arity
}

// languageIntrinsic finds the hints, and what asks about the program itself.
func languageIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "expect":
		return intrinsicCall.expect, 2
	case "expect_with_probability":
		return intrinsicCall.expect, 3
	case "unreachable":
		return intrinsicCall.unreachable, 0
	case "assume", "prefetch":
		return intrinsicCall.hint, anyArity
	case "assume_aligned", "unpredictable":
		return intrinsicCall.firstArgument, anyArity
	case "constant_p":
		return intrinsicCall.isConstant, 1
	case "types_compatible_p":
		return intrinsicCall.areCompatible, 2
	case "choose_expr":
		return intrinsicCall.choose, 3
	case "offsetof":
		return intrinsicCall.offsetOf, 2
	case "LINE":
		return intrinsicCall.line, 0
	}
	return nil, 0
}

// callBuiltin calls a built-in even if the language's version lacks it.
func (c intrinsicCall) callBuiltin(name string, args ...*tree.Expr) *tree.Expr {
	language := c.Language
	language.Version = 300
	set := &overloadSet{overloads: builtins.Overloads(name, language)}
	set.functions = make([]*tree.Function, len(set.overloads))
	return c.apply(c.resolve(name, nil, set, args, c.pos), args, c.pos)
}

func (c intrinsicCall) argument(i int, kind types.Kind) *tree.Expr {
	return c.assignable(c.value(c.args[i]), types.Scalar(kind))
}

// operand returns an argument, which must have a type that suits.
func (c intrinsicCall) operand(i int, suits func(types.Type) bool, what string) *tree.Expr {
	x := c.value(c.args[i])
	if !suits(x.Type) {
		c.fail(x.Pos, "'%s' needs %s, not '%v'", c.spelling, what, x.Type)
	}
	return x
}

func (c intrinsicCall) pointer(i int) *tree.Expr {
	return c.operand(i, func(t types.Type) bool { return t.Kind == types.Pointer }, "a pointer")
}

// use gives a value that has been evaluated, as often as it is called.
type use = func() *tree.Expr

// with evaluates x once, and then what body makes of it.
func (c intrinsicCall) with(x *tree.Expr, body func(use) *tree.Expr) *tree.Expr {
	evaluate, value := c.share(x)
	return c.sequence(evaluate, body(value))
}

// withBoth is with for two values.
func (c intrinsicCall) withBoth(x, y *tree.Expr, body func(x, y use) *tree.Expr) *tree.Expr {
	return c.with(x, func(x use) *tree.Expr { return c.with(y, func(y use) *tree.Expr { return body(x, y) }) })
}

func (c intrinsicCall) op(x *tree.Expr, op token.Kind, y *tree.Expr) *tree.Expr {
	return c.operate(op, x, y, c.pos)
}

func (c intrinsicCall) int(n int64) *tree.Expr { return c.intConst(types.Int, n, c.pos) }

func (c intrinsicCall) as(kind types.Kind, x *tree.Expr) *tree.Expr {
	return c.convert(x, types.Scalar(kind))
}

// store writes through a pointer.
func (c intrinsicCall) store(pointer, x *tree.Expr) *tree.Expr {
	place := c.changeable(c.dereference(pointer, c.pos), c.pos)
	return c.node(tree.Assign, place.Type.Plain(), c.pos, place, c.assignable(x, place.Type))
}

func (c intrinsicCall) line() *tree.Expr {
	return c.intConst(types.UInt, int64(c.log.Files.Position(c.pos).Line), c.pos)
}

func (c intrinsicCall) isConstant() *tree.Expr {
	return c.truth(c.folded(c.value(c.args[0])).Op == tree.Const || stringIn(c.args[0]).Op == token.StringLiteral)
}

func (c intrinsicCall) expect() *tree.Expr {
	x, likely := c.argument(0, types.Long), c.argument(1, types.Long)
	if x.Op == tree.Const || likely.Op != tree.Const {
		return c.sequence(likely, x)
	}
	x = c.node(tree.Expect, x.Type.Plain(), c.pos, x, nil)
	x.Bits = likely.Bits
	return x
}

func (c intrinsicCall) unreachable() *tree.Expr {
	return c.node(tree.Unreachable, types.Scalar(types.Void), c.pos, nil, nil)
}

func (c intrinsicCall) firstArgument() *tree.Expr {
	if len(c.args) == 0 {
		c.fail(c.pos, "'%s' needs an argument", c.spelling)
	}
	return c.value(c.args[0])
}

func (c intrinsicCall) hint() *tree.Expr {
	x := c.firstArgument()
	if c.name == "assume" { // which does not evaluate its operand
		x = c.int(0)
	}
	return c.convert(x, types.Scalar(types.Void))
}

func (c intrinsicCall) truth(holds bool) *tree.Expr {
	return c.constant(types.Scalar(types.Int), boolBits(holds), c.pos)
}

func (c intrinsicCall) areCompatible() *tree.Expr {
	return c.truth(types.Same(c.typeOf(c.args[0]), c.typeOf(c.args[1])))
}

func (c intrinsicCall) choose() *tree.Expr {
	if c.constantInt(c.args[0], "").Bits != 0 {
		return c.expr(c.args[1])
	}
	return c.expr(c.args[2])
}

func (c intrinsicCall) offsetOf() *tree.Expr {
	t := c.typeOf(c.args[0])
	place := c.designated(c.dereference(c.constant(types.PointerTo(t), 0, c.pos), c.pos), c.args[1])
	if place.Op == tree.Swizzle {
		c.fail(c.pos, "offsetof needs a member of a structure or a union")
	}
	return c.folded(c.convert(c.addressOf(place, place.Type), types.Scalar(types.ULong)))
}

// designated applies offsetof's second operand to a record.
func (c intrinsicCall) designated(record *tree.Expr, e *syntax.Expr) *tree.Expr {
	switch e.Kind {
	case syntax.Ident:
		return c.suffix(record, &syntax.Expr{Kind: syntax.Member, Op: token.Dot, Name: e.Name, Pos: e.Pos})
	case syntax.Member, syntax.Index:
		c.descend(e.Pos)
		defer func() { c.depth-- }()
		return c.suffix(c.designated(record, e.X), e)
	}
	c.fail(e.Pos, "expected a member's name")
	return nil
}
