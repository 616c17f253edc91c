package check

import (
	"math"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

func (c *Checker) node(op tree.Op, t types.Type, pos source.Pos, x, y *tree.Expr) *tree.Expr {
	e := c.exprs.New()
	e.Op, e.Type, e.Pos, e.X, e.Y = op, t, pos, x, y
	return e
}

func (c *Checker) constant(t types.Type, bits uint64, pos source.Pos) *tree.Expr {
	e := c.node(tree.Const, t.Plain(), pos, nil, nil)
	e.Bits = bits
	return e
}

func (c *Checker) intConst(kind types.Kind, n int64, pos source.Pos) *tree.Expr {
	t := types.Scalar(kind)
	return c.constant(t, wrap(t, uint64(n)), pos)
}

// expr checks an expression, and leaves a place unread.
func (c *Checker) expr(e *syntax.Expr) *tree.Expr {
	c.descend(e.Pos)
	x := c.dispatch(e)
	c.depth--
	return x
}

func (c *Checker) dispatch(e *syntax.Expr) *tree.Expr {
	switch e.Kind {
	case syntax.Ident:
		return c.identifier(e)
	case syntax.Literal:
		return c.literal(e)
	case syntax.Paren:
		return c.expr(e.X)
	case syntax.Prefix:
		return c.prefix(e)
	case syntax.Postfix:
		return c.increment(e)
	case syntax.Binary:
		return c.binary(e)
	case syntax.Conditional:
		return c.conditional(e)
	case syntax.Cast:
		return c.cast(e)
	case syntax.Compound:
		return c.compoundLiteral(e)
	case syntax.Call:
		return c.call(e)
	case syntax.Index, syntax.Member:
		return c.suffix(c.expr(e.X), e)
	case syntax.Statements:
		return c.statementExpr(e)
	case syntax.BlockLiteral:
		return c.blockLiteral(e)
	case syntax.Generic:
		return c.expr(c.association(e))
	}
	c.fail(e.Pos, "expected an expression")
	return nil
}

// value checks an expression whose value is used.
func (c *Checker) value(e *syntax.Expr) *tree.Expr { return c.read(c.expr(e)) }

// read turns a place into its value, and an array into a pointer.
func (c *Checker) read(x *tree.Expr) *tree.Expr {
	switch {
	case x.Op == tree.Var && x.Var.Value != nil:
		return c.constant(x.Type, x.Var.Value.Bits, x.Pos)
	case x.Type.Kind == types.Array:
		return c.addressOf(x, x.Type.Part(x.Type.Elem))
	case x.Type.Kind == types.Record && !x.Type.IsComplete():
		c.fail(x.Pos, "use of a value of incomplete type '%v'", x.Type)
	case x.Op == tree.Var:
		c.noteRead(x)
	}
	c.requireHalf(x.Type, x.Pos)
	x.IsLvalue = false
	return x
}

func (c *Checker) identifier(e *syntax.Expr) *tree.Expr {
	meaning, name := c.lookup(e.Name), e.Name.Text
	switch {
	case meaning == nil && (name == "__func__" || name == "__FUNCTION__" || name == "__PRETTY_FUNCTION__"):
		return c.stringLiteral(c.function.name, types.Scalar(types.Char), e.Pos)
	case meaning == nil && len(c.builtinsNamed(name).overloads) == 0:
		c.fail(e.Pos, "use of undeclared identifier '%s'", name)
	case meaning == nil || meaning.functions != nil:
		c.fail(e.Pos, "taking the address of function '%s' is not allowed", name)
	case meaning.enumerator != nil:
		return c.constant(meaning.enumerator.Type, meaning.enumerator.Bits, e.Pos)
	case meaning.variable == nil:
		c.fail(e.Pos, "expected an expression, not type '%s'", name)
	}
	meaning.variable.Uses++
	if meaning.variable.Type.Kind == types.Block {
		return c.constant(meaning.variable.Type, 0, e.Pos)
	}
	return c.variable(c.function.reach(meaning.variable), e.Pos)
}

func (c *Checker) variable(v *tree.Variable, pos source.Pos) *tree.Expr {
	x := c.node(tree.Var, v.Type, pos, nil, nil)
	x.Var, x.IsLvalue = v, true
	return x
}

func (c *Checker) literal(e *syntax.Expr) *tree.Expr {
	switch e.Op {
	case token.True, token.False:
		return c.constant(types.Scalar(types.Bool), boolBits(e.Op == token.True), e.Pos)
	case token.StringLiteral:
		return c.stringOf(e)
	case token.CharLiteral:
		value, err := token.ParseChar(e.Name.Text)
		if err != nil {
			c.fail(e.Pos, "%v", err)
		}
		if n := len(e.Name.Text) - len("''"); n > 1 && n != 4 && !strings.Contains(e.Name.Text, `\`) && !token.IsWide(e.Name.Text) {
			c.log.Warnf(source.MultiCharacter, e.Pos, "the character constant has several characters")
		}
		return c.intConst(types.Int, int64(value), e.Pos)
	}
	x := c.number(e)
	if x.Literal = tree.OtherLiteral; x.Type.Kind.IsInt() && e.Name.Text[0] != '0' {
		x.Literal = tree.Decimal
	}
	return x
}

func (c *Checker) number(e *syntax.Expr) *tree.Expr {
	if known := *c.numbers.At(e.Name); known != nil {
		return c.constant(known.Type, known.Bits, e.Pos)
	}
	if token.IsFloat(e.Name.Text) {
		return c.floatLiteral(e)
	}
	x := c.integerLiteral(e)
	*c.numbers.At(e.Name) = c.constant(x.Type, x.Bits, e.Pos)
	return x
}

func (c *Checker) integerLiteral(e *syntax.Expr) *tree.Expr {
	literal, err := token.ParseInteger(e.Name.Text)
	if err != nil {
		c.fail(e.Pos, "%v", err)
	}
	kind := types.ULong
	switch {
	case !literal.Long && !literal.Unsigned && literal.Value <= math.MaxInt32:
		kind = types.Int
	case !literal.Long && (literal.Unsigned || !literal.Decimal) && literal.Value <= math.MaxUint32:
		kind = types.UInt
	case !literal.Unsigned && literal.Value <= math.MaxInt64:
		kind = types.Long
	}
	return c.constant(types.Scalar(kind), literal.Value, e.Pos)
}

func (c *Checker) floatLiteral(e *syntax.Expr) *tree.Expr {
	value, bits, err := token.ParseFloat(e.Name.Text, 64)
	if err != nil {
		c.fail(e.Pos, "%v", err)
	}
	c.warnOfRange(e, value)
	kind := types.Double
	switch {
	case bits == 16:
		kind = types.Half
	case bits == 32 || !c.doubleLiterals:
		kind = types.Float
	}
	t := types.Scalar(kind)
	return c.constant(t, floatBits(t, value), e.Pos)
}

func (c *Checker) stringOf(e *syntax.Expr) *tree.Expr {
	return c.stringLiteral(e.Name.Text, characterOf(e), e.Pos)
}

func characterOf(literal *syntax.Expr) types.Type {
	if literal.IsWide {
		return types.Scalar(types.Int)
	}
	return types.Scalar(types.Char)
}

func (c *Checker) stringLiteral(text string, character types.Type, pos source.Pos) *tree.Expr {
	v := c.newVariable("", types.ArrayOf(character.In(ir.Constant), int64(len(text))/character.Size()+1), pos)
	v.Data = append([]byte(text), make([]byte, character.Size())...)
	return c.variable(v, pos)
}

func (c *Checker) compoundLiteral(e *syntax.Expr) *tree.Expr {
	t := c.typeName(e.Type)
	switch {
	case c.function.Function != nil && t.Space != ir.Private:
		c.fail(e.Pos, "a compound literal in a function may not have an address space")
	case c.function.Function == nil && !t.HasSpace && !c.GlobalVariables:
		t = t.In(ir.Constant)
	case c.function.Function == nil:
		t = t.In(c.staticSpace(t, e.Pos))
	}
	v := c.newVariable("", t.In(t.Space), e.Pos)
	c.initialise(v, e.X)
	v.Align = v.Type.Align()
	x := c.variable(v, e.Pos)
	if v.Value == nil {
		x.Op = tree.Literal
	}
	return x
}

// association returns the expression that a _Generic selects.
func (c *Checker) association(e *syntax.Expr) *syntax.Expr {
	t := c.unevaluated(e.X).Type
	if t.Kind == types.Array {
		t = types.PointerTo(t.Part(t.Elem))
	}
	var chosen *syntax.Expr
	for _, association := range e.Args {
		if association.Type == nil {
			chosen = association.X
		} else if named := c.typeName(association.Type); types.Same(t, named) && !named.Const && !named.Volatile {
			return association.X
		}
	}
	if chosen == nil {
		c.fail(e.Pos, "no association of _Generic has type '%v'", t)
	}
	return chosen
}

// suffix applies a subscript or a member access to x.
func (c *Checker) suffix(x *tree.Expr, e *syntax.Expr) *tree.Expr {
	if e.Kind == syntax.Index {
		return c.index(x, c.expr(e.Y), e.Pos)
	}
	if e.Op == token.Arrow {
		x = c.dereference(c.read(x), e.Pos)
	}
	switch {
	case x.Type.IsVector():
		return c.swizzle(x, e)
	case x.Type.Kind == types.Pointer && e.Op == token.Dot:
		c.fail(e.Pos, "'%v' is a pointer; did you mean to use '->'?", x.Type)
	case x.Type.Kind != types.Record:
		c.fail(e.Pos, "'%v' is not a structure, a union or a vector", x.Type)
	case !x.Type.IsComplete():
		c.fail(e.Pos, "'%v' is incomplete", x.Type)
	}
	return c.member(x, e)
}

func (c *Checker) member(x *tree.Expr, e *syntax.Expr) *tree.Expr {
	for {
		field := x.Type.Record.Fields[c.fieldIndex(x.Type, e)]
		x = c.part(tree.Member, x, field.Type, e.Pos)
		if x.Bits = uint64(field.Offset); field.Name != nil {
			return x
		}
	}
}

func (c *Checker) fieldIndex(record types.Type, e *syntax.Expr) int {
	index, found := record.Record.Find(e.Name)
	if !found {
		c.fail(e.Pos, "no member named '%s' in '%v'", e.Name.Text, record.Plain())
	}
	return index
}

// part makes the node for a member, an element or lanes of whole.
func (c *Checker) part(op tree.Op, whole *tree.Expr, t types.Type, pos source.Pos) *tree.Expr {
	x := c.node(op, whole.Type.Part(t), pos, whole, nil)
	x.IsLvalue = whole.IsLvalue
	return x
}

func (c *Checker) index(x, i *tree.Expr, pos source.Pos) *tree.Expr {
	if x.Type.IsInteger() && !i.Type.IsVector() {
		x, i = i, x
	}
	if i = c.read(i); !i.Type.IsInteger() {
		c.fail(pos, "a subscript must be an integer, not '%v'", i.Type)
	}
	switch {
	case x.Type.Kind == types.Pointer:
		return c.dereference(c.advance(token.Plus, c.read(x), i, pos), pos)
	case x.Type.IsVector() && i.Op == tree.Const && i.Bits < uint64(x.Type.Lanes):
		return c.selectLanes(x, []int{int(i.Bits)}, pos)
	case x.Type.IsVector():
		x = c.part(tree.Element, x, x.Type.Lane(), pos)
		x.IsLvalue = x.IsLvalue && x.X.Op != tree.Swizzle
	case x.Type.Kind == types.Array:
		x = c.part(tree.Element, x, x.Type.Elem, pos)
	default:
		c.fail(pos, "'%v' is not an array, a pointer or a vector", x.Type)
	}
	x.Y = i
	return x
}

func (c *Checker) dereference(pointer *tree.Expr, pos source.Pos) *tree.Expr {
	if pointer.Type.Kind != types.Pointer {
		c.fail(pos, "indirection needs a pointer, not '%v'", pointer.Type)
	}
	x := c.node(tree.Deref, pointer.Type.Elem, pos, pointer, nil)
	x.IsLvalue = true
	return x
}

// addressOf returns the address of a place as a pointer to elem.
func (c *Checker) addressOf(place *tree.Expr, elem types.Type) *tree.Expr {
	markVarying(place)
	return c.node(tree.AddressOf, types.PointerTo(elem), place.Pos, place, nil)
}

func markVarying(place *tree.Expr) {
	for place.Op == tree.Member || place.Op == tree.Element || place.Op == tree.Swizzle {
		place = place.X
	}
	if place.Var != nil {
		place.Var.Varies = true
	}
}

// swizzle selects a vector's lanes by name (section 6.3.7).
func (c *Checker) swizzle(x *tree.Expr, e *syntax.Expr) *tree.Expr {
	lanes := parseSwizzle(make([]int, 0, 16), e.Name.Text, x.Type.Lanes)
	if n := len(lanes); n != 1 && n != (x.Type.Lanes+1)/2 && !types.IsLaneCount(int64(n)) {
		c.fail(e.Pos, "'%s' names no valid components of '%v'", e.Name.Text, x.Type.Plain())
	}
	return c.selectLanes(x, lanes, e.Pos)
}

// parseSwizzle appends the lanes that a name selects among count, or none if it is invalid.
func parseSwizzle(lanes []int, name string, count int) []int {
	half, first, step, alphabet := (count+1)/2, 0, 1, "xyzw"
	switch name {
	case "hi":
		first = half
	case "even":
		step = 2
	case "odd":
		first, step = 1, 2
	case "lo":
	default:
		if name[0] == 's' || name[0] == 'S' {
			name, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
		} else if strings.IndexByte(alphabet, name[0]) < 0 {
			alphabet = "rgba"
		}
		for i := range len(name) {
			lane := strings.IndexByte(alphabet, name[i])
			if lane < 0 || lane >= count {
				return nil
			}
			lanes = append(lanes, lane)
		}
		return lanes
	}
	for i := range half {
		lanes = append(lanes, first+i*step)
	}
	return lanes
}

func (c *Checker) selectLanes(vector *tree.Expr, lanes []int, pos source.Pos) *tree.Expr {
	x := c.part(tree.Swizzle, vector, types.Vector(vector.Type.Kind, len(lanes)), pos)
	seen := 0
	for i, lane := range lanes {
		x.IsLvalue = x.IsLvalue && seen&(1<<lane) == 0
		seen |= 1 << lane
		x.Bits |= uint64(lane) << (4 * i)
	}
	return x
}
