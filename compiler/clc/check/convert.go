package check

import (
	"slices"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// convert makes a conversion that the caller knows to be valid.
func (c *Checker) convert(x *tree.Expr, t types.Type) *tree.Expr {
	switch {
	case types.Same(x.Type, t):
		return x
	case x.Op == tree.Const && t.Kind != types.Void:
		x.Type, x.Bits, x.Literal = t.Plain(), foldConvert(x.Type, t, x.Bits), tree.NoLiteral
		return x
	}
	return c.node(tree.Convert, t.Plain(), x.Pos, x, nil)
}

// promote applies the integer promotions, which leave vectors alone.
func (c *Checker) promote(x *tree.Expr) *tree.Expr {
	if x.Type.IsInteger() && x.Type.Kind < types.Int {
		return c.convert(x, types.Scalar(types.Int))
	}
	return x
}

// splat converts a scalar to each lane of t. It passes a vector through.
func (c *Checker) splat(x *tree.Expr, t types.Type) *tree.Expr {
	if x.Type.IsVector() {
		return x
	}
	if x = c.convert(x, t.Lane()); !t.IsVector() {
		return x
	}
	return c.node(tree.Splat, t.Plain(), x.Pos, x, nil)
}

// widen is splat for a cast or an assignment, in which true sets every bit (section 6.4.2).
func (c *Checker) widen(x *tree.Expr, t types.Type) *tree.Expr {
	if x.Type.Kind == types.Bool {
		x = c.operate(token.Minus, c.intConst(types.Int, 0, x.Pos), x, x.Pos)
	}
	return c.splat(x, t)
}

// balance applies the usual arithmetic conversions to two numbers (section 6.4.6).
func (c *Checker) balance(x, y *tree.Expr, pos source.Pos) (_, _ *tree.Expr) {
	a, b := x.Type, y.Type
	if b.IsVector() {
		a, b = b, a
	}
	switch {
	case !a.IsVector():
		a = types.Scalar(max(a.Kind, b.Kind, types.Int))
	case b.IsVector() && a.Core != b.Core:
		c.fail(pos, "implicit conversions between vector types ('%v' and '%v') are not permitted", x.Type, y.Type)
	case b.Kind > a.Kind:
		c.fail(pos, "scalar operand '%v' has greater rank than the lanes of '%v'", b, a)
	}
	return c.splat(x, a), c.splat(y, a)
}

// isNull reports whether x is a null pointer constant.
func (c *Checker) isNull(x *tree.Expr) bool {
	t := x.Type
	return x.Op == tree.Const && x.Bits == 0 &&
		(t.IsInteger() || t.Kind == types.Pointer && t.Elem.Kind == types.Void && t.Elem.Space == c.defaultSpace())
}

// encloses reports whether pointers into inner convert implicitly to pointers into outer.
func encloses(outer, inner ir.Space) bool {
	return outer == inner || outer == ir.Generic && inner != ir.Constant
}

// commonPointer returns the type in which a pointer meets a pointer or an integer, at an operator.
func (c *Checker) commonPointer(op token.Kind, x, y *tree.Expr, pos source.Pos) types.Type {
	withInteger, withOther := source.PointerComparedWithInt, source.DistinctPointers
	if op == token.Question {
		withInteger, withOther = source.ConditionalMismatch, source.ConditionalPointers
	}
	if x.Type.Kind != types.Pointer || c.isNull(x) && y.Type.Kind == types.Pointer {
		x, y = y, x
	}
	if c.isNull(y) {
		return x.Type
	}
	if y.Type.Kind != types.Pointer {
		c.log.Warnf(withInteger, pos, "a pointer is mixed with an integer ('%v' and '%v')", x.Type, y.Type)
		return x.Type
	}
	a, b := x.Type.Elem, y.Type.Elem
	if !encloses(a.Space, b.Space) {
		a, b = b, a
	}
	if !encloses(a.Space, b.Space) {
		c.fail(pos, "'%v' and '%v' point to address spaces that do not overlap", x.Type, y.Type)
	}
	if !types.Same(a, b) {
		if a.Kind != types.Void && b.Kind != types.Void {
			c.log.Warnf(withOther, pos, "pointer types differ ('%v' and '%v')", x.Type, y.Type)
		}
		a.Core = types.Scalar(types.Void).Core
	}
	a.Const, a.Volatile = a.Const || b.Const, a.Volatile || b.Volatile
	return types.PointerTo(a)
}

// rank says how well a value suits a type. Lower is better, as in clang's overload resolution.
type rank uint8

const (
	identical rank = iota
	qualified      // a pointer gains qualifiers or becomes generic
	promoted
	converted
	widened     // a scalar becomes a vector
	unqualified // a pointer loses qualifiers, with a warning
	mismatched  // a pointer changes its type, with a warning
	impossible
)

// rankOf ranks the implicit conversion of x to a type.
func (c *Checker) rankOf(x *tree.Expr, to types.Type) rank {
	switch from := x.Type; {
	case from.Kind == types.Pointer && to.Kind == types.Pointer && !c.isNull(x):
		return rankOfPointer(from.Elem, to.Elem)
	case from.Core == to.Core && to.Kind != types.Void || from.Kind > types.Double && types.Same(from, to):
		return identical
	case from.IsArithmetic() && to.IsVector():
		return widened
	case from.IsInteger() && from.Kind < types.Int && to.Kind == types.Int,
		from.IsArithmetic() && from.Kind == types.Float && to.Kind == types.Double:
		return promoted
	case from.IsArithmetic() && to.IsArithmetic(),
		from.Kind == types.Pointer && to.Kind == types.Bool,
		from.IsInteger() && to.Kind == types.Sampler,
		c.isNull(x) && (to.Kind == types.Pointer || to.Kind == types.Event || to.Kind.IsHandle()):
		return converted
	}
	return impossible
}

func rankOfPointer(from, to types.Type) rank {
	same := types.Same(from, to)
	switch {
	case !encloses(to.Space, from.Space),
		from.Kind == types.Pointer && to.Kind == types.Pointer && from.Elem.Space != to.Elem.Space:
		return impossible
	case !same && from.Kind != types.Void && to.Kind != types.Void:
		return mismatched
	case from.Const && !to.Const || from.Volatile && !to.Volatile:
		return unqualified
	case !same:
		return converted
	case from.Space != to.Space || from.Const != to.Const || from.Volatile != to.Volatile:
		return qualified
	}
	return identical
}

// assignable converts x as if by assignment.
func (c *Checker) assignable(x *tree.Expr, t types.Type) *tree.Expr {
	switch c.rankOf(x, t) {
	case impossible:
		// Compilers took this before clang 15, and programs such as GROMACS count on them.
		if x.Type.Kind == types.Pointer && t.IsInteger() || x.Type.IsInteger() && t.Kind == types.Pointer {
			c.log.Warnf(source.IntConversion, x.Pos, "implicit conversion from '%v' to '%v'", x.Type.Plain(), t.Plain())
			break
		}
		if x.Type.Kind == types.Pipe && t.Kind == types.Pipe && types.Same(x.Type.Elem, t.Elem) { // AMD's samples swap the ends
			c.log.Warnf(source.PipeAccess, x.Pos, "implicit conversion from '%v' to '%v'", x.Type.Plain(), t.Plain())
			x.Type = t.Plain()
			break
		}
		if x.Type.Kind == types.Pointer && t.Kind == types.Pointer {
			c.fail(x.Pos, "converting '%v' to '%v' changes the address space of a pointer", x.Type, t.Plain())
		}
		c.fail(x.Pos, "cannot convert '%v' to '%v' implicitly", x.Type.Plain(), t.Plain())
	case mismatched:
		c.warnOfPointers(x, t)
	case unqualified:
		c.log.Warnf(source.DiscardedQualifiers, x.Pos, "converting '%v' to '%v' discards qualifiers", x.Type, t.Plain())
	case widened:
		return c.widen(x, t)
	}
	return c.convert(x, t)
}

func (c *Checker) cast(e *syntax.Expr) *tree.Expr {
	t := c.typeName(e.Type).Plain()
	x, isLiteral := c.castOperand(t, e.X, false)
	if isLiteral {
		return x
	}
	if t.Kind == types.Void && x.Op == tree.Var {
		defer c.assumeDead(c.assumeDead(true)) // the idiom for a variable that is not used
	}
	x = c.read(x)
	from := x.Type
	x.Literal = tree.NoLiteral
	c.warnOfCast(e.Pos, x, t)
	c.requireHalf(t, e.Pos)
	switch {
	case t.Kind == types.Void, from.IsInteger() && t.Kind == types.Pointer:
		return c.convert(x, t)
	case from.Kind == types.Pointer && t.IsInteger():
		return c.folded(c.convert(x, t))
	case from.Kind == types.Pointer && t.Kind == types.Pointer:
		if !c.isNull(x) && !encloses(t.Elem.Space, from.Elem.Space) && !encloses(from.Elem.Space, t.Elem.Space) {
			c.fail(e.Pos, "casting '%v' to '%v' changes the address space of a pointer", from, t)
		}
		return c.convert(x, t)
	case from.IsVector() && t.IsInteger() && from.Size() == t.Size():
		return c.reinterpret(x, t)
	case t.Kind == types.Record && t.Record.IsUnion &&
		slices.ContainsFunc(t.Record.Fields, func(f types.Field) bool { return types.Same(f.Type, from) }):
		return c.unionOf(t, x)
	case c.rankOf(x, t) == impossible:
		c.fail(e.Pos, "cannot cast '%v' to '%v'", from.Plain(), t)
	}
	return c.assignable(x, t)
}

// unionOf is GNU C's cast to a union, of a value that has the type of a member.
func (c *Checker) unionOf(t types.Type, member *tree.Expr) *tree.Expr {
	if c.function.Function == nil {
		c.fail(member.Pos, "a cast to a union is allowed only in a function")
	}
	v := c.newVariable("", t.In(ir.Private), member.Pos)
	v.Init = []tree.Store{{Size: t.Size()}, {Value: member, Size: member.Type.Size()}}
	x := c.variable(v, member.Pos)
	x.Op, x.IsLvalue = tree.Literal, false
	return x
}

// castOperand checks what follows a cast to t. If t is a vector and that starts with
// numbers in parentheses, they are a literal's lanes, and suffixes apply to the vector.
func (c *Checker) castOperand(t types.Type, e *syntax.Expr, hasSuffix bool) (x *tree.Expr, isLiteral bool) {
	switch {
	case t.IsVector() && (e.Kind == syntax.Member || e.Kind == syntax.Index):
		c.descend(e.Pos)
		x, isLiteral = c.castOperand(t, e.X, true)
		c.depth--
		return c.suffix(x, e), isLiteral
	case !t.IsVector() || e.Kind != syntax.Paren:
		return c.expr(e), false
	}
	parts, first := make([]*syntax.Expr, 0, 16), e.X
	for ; first.Kind == syntax.Binary && first.Op == token.Comma; first = first.X {
		parts = append(parts, first.Y)
	}
	if x = c.expr(first); hasSuffix && len(parts) == 0 && !x.Type.Kind.IsNumber() {
		return x, false
	}
	slices.Reverse(parts)
	return c.vectorLiteral(t, append([]*tree.Expr{c.read(x)}, c.laneValues(parts)...), e.Pos), true
}

func (c *Checker) vectorLiteral(t types.Type, parts []*tree.Expr, pos source.Pos) *tree.Expr {
	x, lanes := c.concat(t, parts, pos)
	switch {
	case lanes == 1:
		return c.splat(x.Args[0], t)
	case lanes != t.Lanes:
		c.fail(pos, "a literal of type '%v' needs %d elements, not %d", t, t.Lanes, lanes)
	case len(x.Args) == 1:
		return x.Args[0]
	}
	return x
}

// laneValues checks the parts of a vector, each of which may have braces of its own.
func (c *Checker) laneValues(parts []*syntax.Expr) []*tree.Expr {
	values := c.exprLists.Make(len(parts))
	for i, part := range parts {
		for part.Kind == syntax.List && len(part.Args) == 1 {
			part = part.Args[0]
		}
		values[i] = c.value(part)
	}
	return values
}

// concat joins scalars and vectors, and counts their lanes.
func (c *Checker) concat(t types.Type, parts []*tree.Expr, pos source.Pos) (x *tree.Expr, lanes int) {
	x = c.node(tree.Concat, t.Plain(), pos, nil, nil)
	for i, part := range parts {
		parts[i] = c.assignable(part, types.Vector(t.Kind, part.Type.Lanes))
		lanes += part.Type.Lanes
	}
	x.Args = parts
	return x, lanes
}

// reinterpret checks as_type (section 6.4.4).
func (c *Checker) reinterpret(x *tree.Expr, t types.Type) *tree.Expr {
	if x.Type.Kind == types.Pointer {
		x = c.convert(x, types.Scalar(types.ULong))
	}
	switch from := x.Type; {
	case !from.Kind.IsNumber() || !t.Kind.IsNumber() || t.Kind == types.Bool || from.Size() != t.Size():
		c.fail(x.Pos, "cannot reinterpret '%v' as '%v': they are not numbers of one size", from.Plain(), t)
	case from.Kind == types.Bool:
		x = c.convert(x, types.Scalar(types.UChar))
	}
	if x.Op == tree.Const && !t.IsVector() {
		return c.constant(t, wrap(t, x.Bits), x.Pos)
	}
	return c.node(tree.Bitcast, t.Plain(), x.Pos, x, nil)
}
