package check

import (
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// flow follows control through a function as it is checked, for the warnings
// that only concern code that can run. In doubt it takes code for dead, since a
// false warning fails a build under -Werror.
type flow struct {
	// isDead says that the code being checked is never reached, or not evaluated.
	isDead bool
	exits
}

// exits says which live jumps the innermost loop and switch hold.
type exits struct{ breaks, continues bool }

// switchFlow is what the case labels need to know of their switch.
type switchFlow struct {
	isLive bool
	// mayMiss says that the value may have no case.
	mayMiss bool
}

// warnIfLive gives a warning about what happens when the code runs.
func (c *Checker) warnIfLive(w source.Warning, pos source.Pos, format string, args ...any) {
	if !c.function.isDead {
		c.log.Warnf(w, pos, format, args...)
	}
}

// assumeDead sets whether the code ahead is dead, and returns whether the code behind was.
func (c *Checker) assumeDead(isDead bool) (wasDead bool) {
	wasDead, c.function.isDead = c.function.isDead, isDead
	return wasDead
}

// deadArms reports which of the two ways on from a condition are dead. A nil one always holds.
func (c *Checker) deadArms(x *tree.Expr) (ifTrue, ifFalse bool) {
	holds, known := true, true
	if x != nil {
		holds, known = knownTruth(x, 8)
	}
	return c.function.isDead || known && !holds, c.function.isDead || known && holds
}

// knownTruth also sees through operands that do not matter, as in x && 0, down to a depth.
func knownTruth(x *tree.Expr, depth int) (holds, known bool) {
	isZero := func(x *tree.Expr) bool { return x.Op == tree.Const && x.Bits == 0 }
	switch {
	case x.Op == tree.Const:
		return isTrue(x.Type, x.Bits), true
	case depth == 0 || !x.Type.IsScalar():
		return false, false
	case x.Op == tree.Logical:
		decisive := x.Operator == token.OrOr
		left, knowsLeft := knownTruth(x.X, depth-1)
		right, knowsRight := knownTruth(x.Y, depth-1)
		if knowsLeft && left == decisive || knowsRight && right == decisive {
			return decisive, true
		}
		return !decisive, knowsLeft && knowsRight
	case x.Op == tree.Compare && isZero(x.Y) && (x.Operator == token.Eq || x.Operator == token.Ne):
		holds, known = knownTruth(x.X, depth-1)
		return holds == (x.Operator == token.Ne), known
	case x.Op == tree.Arithmetic && (x.Operator == token.And || x.Operator == token.Star) && (isZero(x.X) || isZero(x.Y)):
		return false, true
	case x.Op == tree.Comma:
		return knownTruth(x.Y, depth-1)
	case x.Op == tree.Expect:
		return knownTruth(x.X, depth-1)
	}
	return evaluateTruth(x)
}

// enterCase makes the code after a case label live if the switch can jump there.
func (c *Checker) enterCase(entry tree.Case, on *tree.Expr, isEnumerator bool) {
	s := c.function.switchFlow
	order := func(bits uint64) uint64 { return orderOf(bits, on.Type) }
	isTaken := on.Op != tree.Const || !entry.IsDefault && order(entry.First) <= order(on.Bits) && order(on.Bits) <= order(entry.Last)
	// Enumerators may well cover all values of their type.
	s.mayMiss = s.mayMiss && !entry.IsDefault && !isEnumerator && (on.Op != tree.Const || !isTaken)
	c.function.isDead = c.function.isDead && (!s.isLive || !isTaken)
}

// unevaluated checks an expression for its type alone.
func (c *Checker) unevaluated(e *syntax.Expr) *tree.Expr {
	defer c.assumeDead(c.assumeDead(true))
	return c.expr(e)
}

func (c *Checker) warnOfEnd(pos source.Pos) {
	switch f := &c.function; {
	case f.Type.Elem.Kind == types.Void || f.name == "main":
	case f.hasReturn:
		c.warnIfLive(source.ReturnType, pos, "non-void function '%s' does not return a value on all paths", f.name)
	default:
		c.warnIfLive(source.ReturnType, pos, "non-void function '%s' does not return a value", f.name)
	}
}
