package check

import (
	"slices"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
)

// A barrier is surely divergent if the conditions around it, tried on the ids of
// a group's work-items, keep some out and not all. Whatever else they depend on
// is unknown, and keeps nobody out.

// guard is a condition that must have a value for control to pass.
type guard struct {
	condition *tree.Expr
	holds     bool
	// step is that of a loop, or nil.
	step  *tree.Expr
	outer *guard
}

// barrier is a call that all work-items of a group must reach.
type barrier struct {
	call *tree.Expr
	name string
	// guards are around the call, and returns are the conditions of earlier returns.
	guards, returns *guard
}

func (c *Checker) guarded(outer *guard, condition *tree.Expr, holds bool) *guard {
	if condition == nil {
		return outer
	}
	g := c.guards.New()
	*g = guard{condition: condition, holds: holds, outer: outer}
	return g
}

// noteCall remembers a call that may wait for the group.
func (c *Checker) noteCall(call *tree.Expr, name string) {
	f, callee := &c.function, call.Func
	if callee.Builtin != nil && (name == "barrier" || strings.HasPrefix(name, "work_group_")) || callee.HasBarrier {
		if f.Function != nil && !f.isDead {
			f.HasBarrier = f.HasBarrier || f.guard == nil
			f.barriers = append(f.barriers, barrier{call, name, f.guard, f.returns})
		}
	}
	f.isDead = f.isDead || callee.NeverReturns
}

// noteReturn remembers the condition of a return that stands right under an if of the function's own.
func (c *Checker) noteReturn() {
	if f := &c.function; f.guard != nil && f.guard.outer == nil && !f.isDead && !f.inLoop && !f.inSwitch {
		f.returns = c.guarded(f.returns, f.guard.condition, !f.guard.holds)
	}
}

// warnOfBarriers waits for the end of the function, since it must know which variables vary.
func (c *Checker) warnOfBarriers() {
	// No usual group is smaller. Where it has one row, nobody asks for the other ids.
	size := [3]uint32{64, 2, 2}
	if k := c.function.Kernel; k != nil && k.RequiredGroupSize[0] != 0 {
		size = k.RequiredGroupSize
	}
	item := workItem{fuel: 20_000}
	for _, b := range c.function.barriers {
		for _, g := range [...]*guard{b.guards, b.returns} {
			for ; g != nil && item.fuel > 0; g = g.outer {
				if item.splits(g, size) {
					c.log.Warnf(source.DivergentBarrier, b.call.Pos, "only some work-items of a group reach this call of '%s': the condition at line %d differs between them",
						b.name, c.log.Files.Position(g.condition.Pos).Line)
				}
			}
		}
	}
}

// workItem evaluates expressions of a work-item's ids and constants.
type workItem struct {
	dimension, id uint64
	// asked has a bit for each dimension whose id was read.
	asked uint8
	// halved is the counter of a loop that divides it, and so ends up as 1.
	halved *tree.Variable
	fuel   int
}

// splits reports whether a guard keeps out some work-items of a group, and not all.
func (w *workItem) splits(g *guard, size [3]uint32) bool {
	w.halved, w.asked, w.id = nil, 0, 0
	for outer := g.outer; outer != nil && w.halved == nil; outer = outer.outer {
		w.halved = halvedBy(outer.step)
	}
	isOut := func() bool {
		value, known := w.value(g.condition)
		return known && (value != 0) != g.holds
	}
	first := isOut()
	for w.dimension = range 3 {
		// Bounds show at the far end, and patterns near the start.
		last := uint64(size[w.dimension]) - 1
		if w.asked&(1<<w.dimension) != 0 && slices.ContainsFunc([]uint64{1, 2, 4, 8, 16, 32, last}, func(id uint64) bool {
			w.id = min(id, last)
			return isOut() != first
		}) {
			return true
		}
	}
	return false
}

func halvedBy(step *tree.Expr) *tree.Variable {
	if step == nil || step.Op != tree.Update && step.Op != tree.Assign || step.Y.Op != tree.Arithmetic ||
		step.Y.Operator != token.Shr && step.Y.Operator != token.Slash {
		return nil
	}
	return step.X.Var
}

// value evaluates an integer. A global id is known only as far as its low bits go.
func (w *workItem) value(x *tree.Expr) (bits uint64, known bool) {
	if w.fuel--; w.fuel < 0 || !x.Type.IsInteger() {
		return 0, false
	}
	switch x.Op {
	case tree.Const:
		return x.Bits, true
	case tree.Var:
		if v := x.Var; !v.Varies && len(v.Init) == 1 && v.Init[0].Value != nil {
			return w.value(v.Init[0].Value)
		}
		return 1, x.Var == w.halved
	case tree.Convert, tree.Expect:
		bits, known = w.value(x.X)
		return foldConvert(x.X.Type, x.Type, bits), known
	case tree.Call:
		return w.ask(x, "get_local_id")
	case tree.Logical:
		left, knowsLeft := w.value(x.X)
		right, knowsRight := w.value(x.Y)
		decisive := x.Operator == token.OrOr
		if knowsLeft && (left != 0) == decisive || knowsRight && (right != 0) == decisive {
			return boolBits(decisive), true
		}
		return boolBits(!decisive), knowsLeft && knowsRight
	case tree.Compare, tree.Arithmetic:
		return w.binary(x)
	}
	return 0, false
}

func (w *workItem) binary(x *tree.Expr) (bits uint64, known bool) {
	left, knowsLeft := w.value(x.X)
	right, knowsRight := w.value(x.Y)
	// Within any group, a global id takes each small remainder, and a given value at most once.
	if op := x.Operator; !knowsLeft && x.Y.Op == tree.Const && right < 32 &&
		(op == token.Percent || op == token.And || op == token.Eq || op == token.Ne) {
		left, knowsLeft = w.ask(definitionOf(x.X), "get_global_id")
	}
	switch {
	case !knowsLeft || !knowsRight:
		return 0, false
	case x.Op == tree.Compare:
		return boolBits(foldCompare(x.Operator, x.X.Type, left, right)), true
	}
	return foldArithmetic(x.Operator, x.Type, left, right)
}

// definitionOf looks through a few conversions and variables that keep their first value.
func definitionOf(x *tree.Expr) *tree.Expr {
	for range 4 {
		if x.Op == tree.Convert {
			x = x.X
		} else if v := x.Var; x.Op == tree.Var && !v.Varies && len(v.Init) == 1 && v.Init[0].Value != nil {
			x = v.Init[0].Value
		}
	}
	return x
}

// ask evaluates a call of the built-in that gives an id.
func (w *workItem) ask(call *tree.Expr, name string) (id uint64, known bool) {
	if call.Op != tree.Call || call.Func.Builtin == nil {
		return 0, false
	}
	var dimension uint64
	switch called := call.Func.Builtin.Name; {
	case called == name && call.Args[0].Op == tree.Const && call.Args[0].Bits < 3:
		dimension = call.Args[0].Bits
	case called != "get_local_linear_id":
		return 0, false
	}
	if w.asked |= 1 << dimension; dimension != w.dimension {
		return 0, true
	}
	return w.id, true
}
