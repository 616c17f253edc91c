package check

import (
	"math/big"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// The files named warn_ give clang's warnings, each in no more places than clang does.

func unparen(e *syntax.Expr) *syntax.Expr {
	for e.Kind == syntax.Paren {
		e = e.X
	}
	return e
}

// operatorOf returns the operator of a binary expression that has no parentheses, or zero.
func operatorOf(e *syntax.Expr) token.Kind {
	if e.Kind != syntax.Binary {
		return 0
	}
	return e.Op
}

func isComparison(op token.Kind) bool { return op >= token.Eq && op <= token.Ge }

func isBitwise(op token.Kind) bool { return op >= token.And && op <= token.Xor }

// variableNamed returns the variable that an expression is the name of, or nil.
func (c *Checker) variableNamed(e *syntax.Expr) *tree.Variable {
	if e = unparen(e); e.Kind == syntax.Ident {
		if meaning, _ := c.names.Lookup(e.Name); meaning != nil {
			return meaning.variable
		}
	}
	return nil
}

// warnOfOperands looks at a binary operator before its operands are converted.
func (c *Checker) warnOfOperands(e *syntax.Expr, op token.Kind, x, y *tree.Expr) {
	c.warnOfBounds(e.X, x)
	c.warnOfBounds(e.Y, y)
	if e.X.Kind == syntax.Binary || e.Y.Kind == syntax.Binary {
		c.warnOfPrecedence(e, x, y)
	}
	if y.Op == tree.Const && y.Type.IsInteger() {
		c.warnOfConstantOperand(e, op, x, y)
	}
	switch {
	case x.Type.Kind.IsFloat() && op <= token.Slash && op > token.OrOr:
		c.warnOfConversion(y, x.Type.Lane())
	case y.Type.Kind.IsFloat() && op <= token.Slash && op > token.OrOr:
		c.warnOfConversion(x, y.Type.Lane())
	case isComparison(op) && x.Type.IsInteger() && y.Type.IsInteger():
		c.warnOfComparison(e, x, y)
	case op == token.Slash && e.X.Op == token.Sizeof && e.Y.Op == token.Sizeof:
		c.warnOfSizeofDivision(e)
	}
	if e.X.Kind == syntax.Prefix && e.X.Op == token.Not && (isComparison(e.Op) || e.Op == token.And) && !x.Type.IsVector() {
		isPlain := y.Type.Kind != types.Bool && (e.Y.Kind == syntax.Ident || e.Y.Op == token.Number)
		if v := c.variableNamed(e.X.X); v != nil && v.Type.Kind != types.Bool && isPlain {
			c.log.Warnf(source.LogicalNotParentheses, e.X.Pos, "'!' applies only to the left operand of '%v'", op)
		}
	}
}

func (c *Checker) warnOfAssignment(e *syntax.Expr, place, value *tree.Expr) {
	c.warnOfBounds(e.X, place)
	c.warnOfBounds(e.Y, value)
	if e.X.Kind == syntax.Ident && e.Y.Kind == syntax.Ident && e.X.Name == e.Y.Name && !e.X.InMacro && !e.Y.InMacro && !place.Type.Volatile {
		c.log.Warnf(source.SelfAssignment, e.Pos, "'%s' is assigned to itself", e.X.Name.Text)
	}
}

func (c *Checker) warnOfPrecedence(e *syntax.Expr, x, y *tree.Expr) {
	left, right := operatorOf(e.X), operatorOf(e.Y)
	for _, inner := range [...]*syntax.Expr{e.X, e.Y} {
		switch op := operatorOf(inner); {
		case isBitwise(e.Op) && isComparison(op) && isComparison(left) != isComparison(right) && !isBitwise(left) && !isBitwise(right):
			c.log.Warnf(source.Parentheses, e.Pos, "'%v' has lower precedence than '%v', which is evaluated first", e.Op, op)
		case (e.Op == token.Shl || e.Op == token.Shr) && (op == token.Plus || op == token.Minus):
			if e.Op == token.Shr || x.Type.IsInteger() {
				c.log.Warnf(source.ShiftParentheses, inner.Pos, "'%v' has lower precedence than '%v', which is evaluated first", e.Op, op)
			}
		case e.InMacro:
		case isBitwise(e.Op) && isBitwise(op) && op != e.Op:
			c.log.Warnf(source.BitwiseParentheses, inner.Pos, "'%v' within '%v'", op, e.Op)
		case e.Op == token.OrOr && op == token.AndAnd && isOpen(x) && isOpen(y):
			c.log.Warnf(source.LogicalParentheses, inner.Pos, "'&&' within '||'")
		}
	}
}

// isOpen reports whether a condition has no constant part. With one, grouping may not matter.
func isOpen(x *tree.Expr) bool {
	return x.Op != tree.Const && (x.Op != tree.Logical || x.Y.Op != tree.Const) &&
		(x.Op != tree.Compare || x.Operator != token.Ne || x.Y.Op != tree.Const || x.Y.Literal != tree.NoLiteral)
}

func (c *Checker) warnOfConstantOperand(e *syntax.Expr, op token.Kind, x, y *tree.Expr) {
	switch {
	case !x.Type.IsInteger():
	case (op == token.Slash || op == token.Percent) && y.Bits == 0:
		c.warnIfLive(source.DivisionByZero, e.Pos, "division by zero is undefined")
	case (op == token.Shl || op == token.Shr) && y.Bits >= uint64(max(32, 8*x.Type.Size())):
		c.warnIfLive(source.ShiftCount, e.Pos, "the shift count is taken modulo %d", max(32, 8*x.Type.Size()))
	case op >= token.Plus && op <= token.Star && x.Op == tree.Const:
		c.warnOfOverflow(e.Pos, op, x, y)
	case e.InMacro || e.Y.InMacro || e.Y.Op != token.Number:
	case (op == token.AndAnd || op == token.OrOr) && x.Type.Kind != types.Bool:
		c.log.Warnf(source.ConstantLogicalOperand, e.Pos, "logical '%v' has a constant operand; did you mean the bitwise one?", op)
	case e.Op == token.Xor && e.X.Op == token.Number && !e.X.InMacro && x.Literal == tree.Decimal && y.Literal == tree.Decimal:
		if (x.Bits == 2 || x.Bits == 10) && x.Type.Size() == y.Type.Size() && y.Bits < 64 {
			c.log.Warnf(source.XorAsPower, e.Pos, "'%d ^ %d' is %d, and not a power", x.Bits, y.Bits, x.Bits^y.Bits)
		}
	}
}

func (c *Checker) warnOfOverflow(pos source.Pos, op token.Kind, x, y *tree.Expr) {
	const small = 1 << 15
	t := types.Scalar(max(x.Type.Kind, y.Type.Kind, types.Int))
	if !t.Kind.IsSigned() || x.Bits+small < 2*small && y.Bits+small < 2*small {
		return
	}
	exact, operand := big.NewInt(int64(x.Bits)), big.NewInt(int64(y.Bits))
	switch op {
	case token.Plus:
		exact.Add(exact, operand)
	case token.Minus:
		exact.Sub(exact, operand)
	default:
		exact.Mul(exact, operand)
	}
	if bits, _ := foldArithmetic(op, t, x.Bits, y.Bits); !exact.IsInt64() || exact.Int64() != int64(bits) {
		c.warnIfLive(source.IntegerOverflow, pos, "overflow in an expression of type '%v'; the result is %d", t, int64(bits))
	}
}

// warnOfComparison takes two integers.
func (c *Checker) warnOfComparison(e *syntax.Expr, x, y *tree.Expr) {
	if x.Op == tree.Var && y.Op == tree.Var && x.Var == y.Var && !e.InMacro && !x.Type.Volatile &&
		unparen(e.X).Kind == syntax.Ident && unparen(e.Y).Kind == syntax.Ident && !unparen(e.X).InMacro && !unparen(e.Y).InMacro {
		c.warnIfLive(source.SelfComparison, e.Pos, "'%s' is compared with itself", x.Var.Name)
	}
	if x.Op == tree.Const {
		x, y = y, x
	}
	switch t := types.Scalar(max(x.Type.Kind, y.Type.Kind, types.Int)); {
	case x.Op == tree.Const:
	case y.Op == tree.Const && x.Type.Kind != types.Bool && t.Kind.IsSigned() && wrap(x.Type, y.Bits) != y.Bits:
		c.warnIfLive(source.OutOfRangeComparison, e.Pos, "the comparison always has the same result: '%v' cannot be %d", x.Type.Plain(), int64(y.Bits))
	case c.log.MayWant(source.SignComparison) && !t.Kind.IsSigned() && (mayBeNegative(x) || mayBeNegative(y)):
		c.warnIfLive(source.SignComparison, e.Pos, "comparison of integers of different signs: '%v' and '%v'", x.Type.Plain(), y.Type.Plain())
	}
}

func mayBeNegative(x *tree.Expr) bool {
	return isNegative(x) || x.Type.Kind.IsSigned() && x.Op >= tree.Var && x.Op <= tree.Swizzle
}

func (c *Checker) warnOfSizeofDivision(e *syntax.Expr) {
	v, element := c.variableNamed(e.X.X), unparen(e.Y.X)
	if v != nil && v.Type.Kind == types.Pointer && v.Type.Elem.Kind != types.Pointer &&
		(element.Kind == syntax.Index || element.Kind == syntax.Prefix && element.Op == token.Star) && c.variableNamed(element.X) == v {
		c.log.Warnf(source.SizeofPointerDivision, e.Pos, "'sizeof %s' is the size of a pointer, not of an array", v.Name)
	}
}

// warnOfBounds looks at the constant subscripts of arrays in a place that is read or written.
func (c *Checker) warnOfBounds(e *syntax.Expr, x *tree.Expr) {
	if x.Op != tree.Element && x.Op != tree.Member {
		return
	}
	for e = unparen(e); e.Kind == syntax.Index || e.Kind == syntax.Member && e.Op == token.Dot; e, x = unparen(e.X), x.X {
		if x.Op == tree.Member {
			continue
		}
		if x.Op != tree.Element || x.X.Type.Kind != types.Array {
			return
		}
		// A last member of one element or none is an old way to write a flexible array.
		length := x.X.Type.Length
		if x.Y.Op == tree.Const && length > int64(boolBits(x.X.Op == tree.Member)) && x.Y.Bits >= uint64(length) {
			c.warnIfLive(source.ArrayBounds, x.Pos, "index %d is outside an array of %d elements", int64(x.Y.Bits), length)
		}
	}
}

// warnOfCondition looks at the condition of an if or a loop.
func (c *Checker) warnOfCondition(e *syntax.Expr) {
	if op := operatorOf(e); op == token.Assign || op == token.OrAssign {
		c.log.Warnf(source.Parentheses, e.Pos, "an assignment is used as a condition; use '==', or add parentheses")
	}
	if inner := unparen(e); inner != e && !e.InMacro && operatorOf(inner) == token.Eq {
		if v := c.variableNamed(inner.X); v != nil && !v.Type.Const && v.Space != ir.Constant && v.Type.IsScalar() {
			c.log.Warnf(source.ParenthesisedEquality, inner.Pos, "a comparison has extra parentheses; did you mean '='?")
		}
	}
	if v := c.variableNamed(e); v != nil && v.Type.Kind == types.Array && v.Linkage != ir.Weak && !e.InMacro && !unparen(e).InMacro {
		c.log.Warnf(source.PointerAsBool, e.Pos, "the address of array '%s' is always true", v.Name)
	}
}

// warnOfChoice looks at the condition of ?:.
func (c *Checker) warnOfChoice(e *syntax.Expr) {
	if op := operatorOf(e.X); op >= token.Plus && op <= token.Percent && isComparison(operatorOf(unparen(e.X.Y))) {
		c.log.Warnf(source.Parentheses, e.Pos, "'?:' has lower precedence than '%v', which is evaluated first", op)
	}
}

// warnOfUnsequenced looks for a variable that a statement increments, and names again with no sequence point between.
func (c *Checker) warnOfUnsequenced(e *syntax.Expr) {
	const maxNames = 64
	var names, incremented []*syntax.Expr
	var visit func(e *syntax.Expr, depth int)
	visit = func(e *syntax.Expr, depth int) {
		switch op := e.Op; {
		case e.Kind == syntax.Ident:
			names = append(names, e)
		case depth == maxNames || len(names) > maxNames:
		case (op == token.Inc || op == token.Dec) && e.X.Kind == syntax.Ident:
			names, incremented = append(names, e.X), append(incremented, e.X)
		case e.Kind == syntax.Paren, e.Kind == syntax.Cast && e.X.Kind != syntax.Paren, e.Kind == syntax.Member,
			e.Kind == syntax.Postfix, e.Kind == syntax.Prefix && op < token.Break && op != token.And:
			visit(e.X, depth+1)
		case e.Kind == syntax.Index, e.Kind == syntax.Binary && op != token.Comma && op != token.AndAnd && op != token.OrOr:
			visit(e.X, depth+1)
			visit(e.Y, depth+1)
		case e.Kind == syntax.Call && depth == 0 && e.X.Kind == syntax.Ident && !strings.HasPrefix(e.X.Name.Text, "__"):
			for _, arg := range e.Args {
				visit(arg, depth+1)
			}
		}
	}
	visit(e, 0)
	for _, changed := range incremented {
		for _, other := range names {
			if other != changed && other.Name == changed.Name {
				c.warnIfLive(source.Unsequenced, changed.Pos, "'%s' is changed and used again with no sequence point between", changed.Name.Text)
				return
			}
		}
	}
}
