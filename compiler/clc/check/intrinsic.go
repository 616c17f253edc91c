package check

import (
	"math"
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// intrinsicCall is a call of one of the __builtin_ functions of GNU C and clang.
type intrinsicCall struct {
	*Checker
	// name lacks the prefix.
	name string
	pos  source.Pos
	args []*syntax.Expr
}

// IsIntrinsic answers __has_builtin.
func IsIntrinsic(name string) bool {
	name, ok := strings.CutPrefix(name, "__builtin_")
	check, _ := findIntrinsic(name)
	return ok && check != nil
}

func (c *Checker) intrinsic(callee *syntax.Expr, args []*syntax.Expr) *tree.Expr {
	call := intrinsicCall{c, strings.TrimPrefix(callee.Name.Text, "__builtin_"), callee.Pos, args}
	check, arity := findIntrinsic(call.name)
	switch {
	case check == nil:
		c.fail(call.pos, "use of unknown built-in '%s'", callee.Name.Text)
	case arity != anyArity && len(args) != arity:
		c.fail(call.pos, "'%s' takes %d argument(s), not %d", callee.Name.Text, arity, len(args))
	}
	return check(call)
}

const anyArity = -1

func findIntrinsic(name string) (check func(intrinsicCall) *tree.Expr, arity int) {
	switch name {
	case "expect":
		return intrinsicCall.expect, 2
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
	case "astype", "convertvector":
		return intrinsicCall.retype, 2
	case "shufflevector":
		return intrinsicCall.shuffle, anyArity
	case "memcpy", "memset":
		return intrinsicCall.memory, 3
	case "inf", "inff", "huge_val", "huge_valf":
		return intrinsicCall.special, 0
	case "nan", "nanf":
		return intrinsicCall.special, 1
	case "bswap16", "bswap32", "bswap64":
		return intrinsicCall.swapBytes, 1
	}
	if builtin, _ := equivalent(name); builtin != "" {
		return intrinsicCall.forward, anyArity
	}
	return nil, 0
}

// equivalent returns the built-in that does an intrinsic's work, if any, and the kind of its operands.
func equivalent(name string) (builtin string, kind types.Kind) {
	stem := strings.TrimRight(name, "l0123456789")
	switch suffix := name[len(stem):]; {
	case (stem == "clz" || stem == "ctz" || stem == "popcount") && suffix == "":
		return stem, types.UInt
	case (stem == "clz" || stem == "ctz" || stem == "popcount") && (suffix == "l" || suffix == "ll"):
		return stem, types.ULong
	case stem == "rotateleft" || stem == "rotateright":
		if kind, ok := map[string]types.Kind{"8": types.UChar, "16": types.UShort, "32": types.UInt, "64": types.ULong}[suffix]; ok {
			return "rotate", kind
		}
	case name == "abs":
		return name, types.Int
	case name == "labs":
		return "abs", types.Long
	case name == "isnan" || name == "isinf" || name == "isfinite" || name == "isnormal" || name == "signbit":
		return name, types.Void // any
	case isMaths(name):
		return name, types.Double
	case strings.HasSuffix(name, "f") && isMaths(name[:len(name)-1]):
		return name[:len(name)-1], types.Float
	}
	return "", types.Void
}

// isMaths reports whether a built-in takes and returns doubles, as its namesake in C would.
func isMaths(name string) bool {
	double := builtins.Scalar(builtins.Double)
	for _, o := range builtins.Overloads(name, builtins.Language{Version: 120, Double: true}) {
		if o.Result == double && o.Params[0] == double && !strings.Contains(name, "_") {
			return true
		}
	}
	return false
}

// callBuiltin calls a built-in even if the language's version lacks it.
func (c intrinsicCall) callBuiltin(name string, args ...*tree.Expr) *tree.Expr {
	language := c.Language
	language.Version = 300
	set := &overloadSet{overloads: builtins.Overloads(name, language)}
	set.functions = make([]*tree.Function, len(set.overloads))
	return c.apply(c.resolve(name, nil, set, args, c.pos), args, c.pos)
}

func (c intrinsicCall) forward() *tree.Expr {
	name, kind := equivalent(c.name)
	args := make([]*tree.Expr, len(c.args))
	for i, arg := range c.args {
		args[i] = c.value(arg)
		if kind != types.Void && args[i].Type.IsArithmetic() && (i == 0 || name != "ldexp") {
			args[i] = c.convert(args[i], types.Scalar(kind))
		}
	}
	if strings.HasPrefix(c.name, "rotateright") && len(args) == 2 && args[1].Type.IsInteger() {
		args[1] = c.arithmetic(token.Minus, c.zero(args[1].Type, c.pos), args[1], c.pos)
	}
	x := c.callBuiltin(name, args...)
	switch {
	case !x.Type.IsInteger() || name == "rotate":
		return x
	case name == "abs":
		return c.convert(x, types.Scalar(kind))
	}
	return c.convert(x, types.Scalar(types.Int))
}

func (c intrinsicCall) argument(i int, kind types.Kind) *tree.Expr {
	return c.assignable(c.value(c.args[i]), types.Scalar(kind))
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
		c.fail(c.pos, "'__builtin_%s' needs an argument", c.name)
	}
	return c.value(c.args[0])
}

func (c intrinsicCall) hint() *tree.Expr {
	x := c.firstArgument()
	if c.name == "assume" { // which does not evaluate its operand
		x = c.intConst(types.Int, 0, c.pos)
	}
	return c.convert(x, types.Scalar(types.Void))
}

func (c intrinsicCall) truth(holds bool) *tree.Expr {
	return c.constant(types.Scalar(types.Int), boolBits(holds), c.pos)
}

func (c intrinsicCall) isConstant() *tree.Expr {
	return c.truth(c.folded(c.value(c.args[0])).Op == tree.Const)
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

func (c intrinsicCall) shuffle() *tree.Expr {
	if !types.IsLaneCount(int64(len(c.args) - 2)) {
		c.fail(c.pos, "'__builtin_shufflevector' takes two vectors, and 2, 3, 4, 8 or 16 indices")
	}
	first, useFirst := c.share(c.value(c.args[0]))
	second, useSecond := c.share(c.value(c.args[1]))
	t := first.Type
	if !t.IsVector() || !types.Same(t, second.Type) {
		c.fail(c.pos, "'%v' and '%v' are not vectors of one type", t, second.Type)
	}
	x := c.node(tree.Concat, types.Vector(t.Kind, len(c.args)-2), c.pos, nil, nil)
	for _, arg := range c.args[2:] {
		switch lane := max(int(c.constantInt(arg, "").Bits), 0); {
		case lane < t.Lanes:
			x.Args = append(x.Args, c.selectLanes(useFirst(), []int{lane}, c.pos))
		case lane < 2*t.Lanes:
			x.Args = append(x.Args, c.selectLanes(useSecond(), []int{lane - t.Lanes}, c.pos))
		default:
			c.fail(arg.Pos, "the index is past both vectors")
		}
	}
	return c.sequence(first, c.sequence(second, x))
}

func (c intrinsicCall) memory() *tree.Expr {
	to, from := c.value(c.args[0]), c.value(c.args[1])
	x := c.node(tree.CopyMemory, to.Type.Plain(), c.pos, to, from)
	if to.Type.Kind != types.Pointer || c.name == "memcpy" && from.Type.Kind != types.Pointer {
		c.fail(c.pos, "'__builtin_%s' needs a pointer", c.name)
	}
	if c.name == "memset" {
		x.Op, x.Y = tree.SetMemory, c.assignable(from, types.Scalar(types.UChar))
	}
	x.Z = c.argument(2, types.ULong)
	return x
}

func (c intrinsicCall) special() *tree.Expr {
	t, value := types.Scalar(types.Double), math.Inf(1)
	if c.name != "inf" && strings.HasSuffix(c.name, "f") || !c.Double {
		t = types.Scalar(types.Float)
	}
	if strings.HasPrefix(c.name, "nan") {
		value = math.Float64frombits(0x7ff8 << 48)
	}
	return c.constant(t, floatBits(t, value), c.pos)
}

func (c intrinsicCall) swapBytes() *tree.Expr {
	t := types.Scalar(map[string]types.Kind{"bswap16": types.UShort, "bswap32": types.UInt, "bswap64": types.ULong}[c.name])
	lanes := make([]int, t.Size())
	for i := range lanes {
		lanes[i] = len(lanes) - 1 - i
	}
	bytes := c.reinterpret(c.argument(0, t.Kind), types.Vector(types.UChar, len(lanes)))
	return c.folded(c.reinterpret(c.selectLanes(bytes, lanes, c.pos), t))
}
