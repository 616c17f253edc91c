package check

import (
	"cmp"
	"math"
	"slices"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// surroundings is what encloses a statement.
type surroundings struct {
	inLoop, inSwitch, noContract bool
	// cases is the switch that a case label would join, or nil.
	cases  *tree.Stmt
	region *region
	// These two serve warnings.
	guard      *guard
	switchFlow *switchFlow
}

// region is a statement expression, which no jump may enter.
type region struct{ outer *region }

type label struct {
	index     int32
	isDefined bool
	// isNamed says that a goto has named the label, and isReached that a live one has.
	isNamed, isReached bool
	region             *region
}

type jump struct {
	name   *token.Name
	pos    source.Pos
	region *region
}

func (c *Checker) newStmt(kind tree.StmtKind, pos source.Pos) *tree.Stmt {
	s := c.stmts.New()
	s.Kind, s.Pos, s.NoContract = kind, pos, c.function.noContract
	return s
}

// group makes one statement of several.
func (c *Checker) group(list []*tree.Stmt, pos source.Pos) *tree.Stmt {
	if len(list) == 1 && list[0] != nil {
		return list[0]
	}
	s := c.newStmt(tree.Block, pos)
	s.List = list
	return s
}

// block checks statements in the current scope.
func (c *Checker) block(list []*syntax.Stmt, pos source.Pos) *tree.Stmt {
	checked := c.stmtLists.Make(len(list))
	for i, s := range list {
		checked[i] = c.stmt(s)
	}
	return c.group(checked, pos)
}

func (c *Checker) stmt(s *syntax.Stmt) (checked *tree.Stmt) {
	if s != nil {
		outer := c.function.surroundings
		c.function.noContract = s.NoContract
		c.attempt(func() { checked = c.statement(s) })
		c.function.surroundings = outer
	}
	return checked
}

// statement may leave scopes open and change the surroundings; stmt restores both.
func (c *Checker) statement(s *syntax.Stmt) *tree.Stmt {
	switch s.Kind {
	case syntax.Empty:
		return nil
	case syntax.Expression:
		checked := c.newStmt(tree.Evaluate, s.Pos)
		checked.X = c.discarded(s.X)
		return checked
	case syntax.Declaration:
		return c.group(c.declaration(s.Decl), s.Pos)
	case syntax.Block:
		c.openScope()
		return c.block(s.List, s.Pos)
	case syntax.If:
		return c.ifStmt(s)
	case syntax.For, syntax.Do:
		return c.loop(s)
	case syntax.Switch:
		return c.switchStmt(s)
	case syntax.Case:
		return c.caseStmt(s)
	case syntax.Label:
		return c.labelled(s)
	case syntax.Assemble:
		return c.assembly(s)
	case syntax.Return:
		return c.returnStmt(s)
	}
	return c.jumpStmt(s)
}

func (c *Checker) ifStmt(s *syntax.Stmt) *tree.Stmt {
	c.openScope()
	checked, f := c.newStmt(tree.If, s.Pos), &c.function
	checked.X = c.controlling(s.X)
	ifTrue, ifFalse := c.deadArms(checked.X)
	outer := f.guard
	f.isDead, f.guard = ifTrue, c.guarded(outer, checked.X, true)
	checked.Body = c.stmt(s.Body)
	afterBody := c.assumeDead(ifFalse)
	if s.Else != nil {
		f.guard = c.guarded(outer, checked.X, false)
		checked.Else = c.stmt(s.Else)
	}
	f.isDead = f.isDead && afterBody
	return checked
}

// controlling checks a statement's condition, which may be nil. The statement
// outlives an error in it.
func (c *Checker) controlling(e *syntax.Expr) (x *tree.Expr) {
	if e != nil {
		c.attempt(func() { x = c.condition(c.value(e)) })
		c.warnOfCondition(e)
	}
	return x
}

func (c *Checker) condition(x *tree.Expr) *tree.Expr {
	if !x.Type.IsScalar() {
		c.fail(x.Pos, "a condition must have a scalar type, not '%v'", x.Type)
	}
	return x
}

func (c *Checker) loop(s *syntax.Stmt) *tree.Stmt {
	c.openScope()
	init, loop := c.stmt(s.Init), c.newStmt(tree.For, s.Pos)
	if s.Kind == syntax.Do {
		loop.Kind = tree.Do
	}
	c.function.inLoop = true // as in clang, also for a statement expression in the condition
	loop.X = c.controlling(s.X)
	f, outer := &c.function, c.function.exits
	ifTrue, ifFalse := c.deadArms(loop.X)
	if s.Kind == syntax.For {
		f.isDead = ifTrue
	}
	c.attempt(func() {
		if loop.Unroll = c.unrollHint(s.Unroll); s.Y != nil {
			loop.Y = c.discarded(s.Y)
		}
	})
	if s.Kind == syntax.For && loop.X != nil {
		f.guard = c.guarded(f.guard, loop.X, true)
		f.guard.step = loop.Y
	}
	f.exits = exits{}
	loop.Body = c.stmt(s.Body)
	f.isDead, f.exits = !f.breaks && (ifFalse || s.Kind == syntax.Do && f.isDead && !f.continues), outer
	if init == nil {
		return loop
	}
	return c.group(c.stmtLists.Copy([]*tree.Stmt{init, loop}), s.Pos)
}

func (c *Checker) unrollHint(hint *syntax.Unroll) int32 {
	switch {
	case hint == nil:
		return 0
	case hint.Never:
		return 1
	case hint.Count == nil:
		return ir.UnrollFully
	}
	count := c.constantInt(hint.Count, "")
	if isNegative(count) {
		c.fail(hint.Count.Pos, "an unroll count cannot be negative")
	}
	return int32(min(max(count.Bits, 1), math.MaxInt32))
}

func (c *Checker) switchStmt(s *syntax.Stmt) *tree.Stmt {
	checked := c.newStmt(tree.Switch, s.Pos)
	c.openScope()
	on := c.value(s.X)
	if !on.Type.IsInteger() {
		c.fail(s.X.Pos, "a switch needs an integer, not '%v'", on.Type)
	}
	if isComparison(operatorOf(unparen(s.X))) {
		c.log.Warnf(source.SwitchOnBool, s.Pos, "the switch is on a truth value")
	}
	checked.X = c.folded(c.promote(on))
	f, outerBreaks := &c.function, c.function.breaks
	f.inSwitch, f.cases, f.breaks = true, checked, false
	f.switchFlow = &switchFlow{isLive: !c.assumeDead(true), mayMiss: true}
	checked.Body = c.stmt(s.Body)
	f.isDead, f.breaks = f.isDead && !f.breaks && (!f.switchFlow.isLive || !f.switchFlow.mayMiss), outerBreaks
	c.checkCases(checked.Cases, checked.X.Type)
	return checked
}

func (c *Checker) checkCases(cases []tree.Case, t types.Type) {
	order := func(bits uint64) uint64 { return orderOf(bits, t) }
	slices.SortStableFunc(cases, func(a, b tree.Case) int {
		return cmp.Or(cmp.Compare(boolBits(a.IsDefault), boolBits(b.IsDefault)), cmp.Compare(order(a.First), order(b.First)))
	})
	for i := 1; i < len(cases); i++ {
		if before, this := cases[i-1], cases[i]; before.IsDefault {
			c.log.Errorf(this.Pos, "multiple default labels in one switch")
		} else if !this.IsDefault && order(this.First) <= order(before.Last) {
			c.log.Errorf(max(this.Pos, before.Pos), "duplicate case value")
		}
	}
}

// orderOf maps the integers of a type to unsigned ones in the same order.
func orderOf(bits uint64, t types.Type) uint64 { return bits ^ boolBits(t.Kind.IsSigned())<<63 }

func (c *Checker) caseStmt(s *syntax.Stmt) *tree.Stmt {
	checked := c.newStmt(tree.Labelled, s.Pos)
	checked.Label = c.newLabel()
	c.attempt(func() {
		owner := c.function.cases
		if owner == nil {
			c.fail(s.Pos, "a case or default label is not in a switch")
		}
		entry, t := tree.Case{IsDefault: s.X == nil, Label: checked.Label, Pos: s.Pos}, owner.X.Type
		if s.X != nil {
			entry.First = c.convert(c.constantInt(s.X, ""), t).Bits
			entry.Last = entry.First
		}
		if s.Y != nil {
			entry.Last = c.convert(c.constantInt(s.Y, ""), t).Bits
		}
		if orderOf(entry.First, t) <= orderOf(entry.Last, t) {
			owner.Cases = append(owner.Cases, entry)
			c.enterCase(entry, owner.X, s.X != nil && unparen(s.X).Kind == syntax.Ident)
		}
	})
	checked.Body = c.stmt(s.Body)
	return checked
}

func (c *Checker) labelCount() int {
	if c.function.Function == nil {
		return 0
	}
	return c.function.Labels
}

func (c *Checker) newLabel() int32 {
	c.function.Labels++
	return int32(c.function.Labels - 1)
}

func (c *Checker) label(name *token.Name) *label {
	if c.function.labels == nil {
		c.function.labels = map[*token.Name]*label{}
	}
	if c.function.labels[name] == nil {
		c.function.labels[name] = &label{index: c.newLabel()}
	}
	return c.function.labels[name]
}

func (c *Checker) labelled(s *syntax.Stmt) *tree.Stmt {
	l, checked := c.label(s.Name), c.newStmt(tree.Labelled, s.Pos)
	if l.isDefined {
		c.log.Errorf(s.Pos, "redefinition of label '%s'", s.Name.Text)
	}
	l.isDefined, l.region = true, c.function.region
	c.function.isDead = c.function.isDead && !l.isReached
	if s.Body != nil && s.Body.Kind != syntax.Empty && c.log.MayWant(source.UnusedLabel) { // an empty one may be an attribute
		c.function.defined = append(c.function.defined, jump{name: s.Name, pos: s.Pos})
	}
	checked.Label, checked.Body = l.index, c.stmt(s.Body)
	return checked
}

func (c *Checker) jumpStmt(s *syntax.Stmt) *tree.Stmt {
	f, isLive := &c.function, !c.assumeDead(true)
	f.breaks, f.continues = f.breaks || isLive && s.Kind == syntax.Break, f.continues || isLive && s.Kind == syntax.Continue
	switch {
	case s.Kind == syntax.Goto:
		checked, l := c.newStmt(tree.Goto, s.Pos), c.label(s.Name)
		checked.Label, l.isNamed, l.isReached = l.index, true, l.isReached || isLive
		c.function.gotos = append(c.function.gotos, jump{s.Name, s.Pos, c.function.region})
		return checked
	case s.Kind == syntax.Break && (c.function.inLoop || c.function.inSwitch):
		return c.newStmt(tree.Break, s.Pos)
	case s.Kind == syntax.Break:
		c.fail(s.Pos, "'break' is not in a loop or a switch")
	case !c.function.inLoop:
		c.fail(s.Pos, "'continue' is not in a loop")
	}
	return c.newStmt(tree.Continue, s.Pos)
}

func (c *Checker) checkGotos() {
	for _, jump := range c.function.gotos {
		l, from := c.function.labels[jump.name], jump.region
		for from != l.region && from != nil {
			from = from.outer
		}
		if !l.isDefined {
			c.log.Errorf(jump.pos, "use of undeclared label '%s'", jump.name.Text)
		} else if from != l.region {
			c.log.Errorf(jump.pos, "cannot jump into a statement expression")
		}
	}
}

func (c *Checker) returnStmt(s *syntax.Stmt) *tree.Stmt {
	checked, result := c.newStmt(tree.Return, s.Pos), c.function.Type.Elem
	c.function.hasReturn = true
	c.noteReturn()
	defer c.assumeDead(true)
	if s.X != nil {
		checked.X = c.value(s.X)
	}
	if c.function.infersResult && s.X != nil {
		result = c.resultType(checked.X.Type.Plain(), s.Pos)
		c.function.Type.Elem = result
	}
	switch c.function.infersResult = false; {
	case s.X == nil && result.Kind != types.Void:
		c.fail(s.Pos, "non-void function '%s' should return a value", c.function.name)
	case s.X == nil:
	case result.Kind != types.Void:
		c.warnOfReturn(s.X, checked.X)
		checked.X = c.assigned(checked.X, result)
	case checked.X.Type.Kind != types.Void:
		c.fail(s.Pos, "void function '%s' should not return a value", c.function.name)
	}
	return checked
}

// statementExpr checks GNU C's ({ ... }), whose value is that of its last statement.
func (c *Checker) statementExpr(e *syntax.Expr) *tree.Expr {
	if c.function.Function == nil {
		c.fail(e.Pos, "a statement expression is not allowed at file scope")
	}
	outer, list := c.function.surroundings, e.Body.List
	defer func() { c.function.surroundings = outer }()
	c.function.cases, c.function.region = nil, &region{outer.region}
	x := c.node(tree.Statements, types.Scalar(types.Void), e.Pos, nil, nil)
	c.openScope()
	if effects, result := splitResult(list); result != nil {
		x.Body, x.X = c.block(effects, e.Pos), c.value(result)
		x.Type = x.X.Type.Plain()
	} else {
		x.Body = c.block(list, e.Pos)
	}
	c.closeScope()
	return x
}

// splitResult takes the expression off the last statement that is not empty, and leaves its labels.
func splitResult(list []*syntax.Stmt) (effects []*syntax.Stmt, result *syntax.Expr) {
	for len(list) > 0 && list[len(list)-1].Kind == syntax.Empty {
		list = list[:len(list)-1]
	}
	if len(list) == 0 {
		return nil, nil
	}
	effects, last := slices.Clone(list[:len(list)-1]), list[len(list)-1]
	for ; last.Kind == syntax.Label; last = last.Body {
		effects = append(effects, &syntax.Stmt{Kind: syntax.Label, Pos: last.Pos, Name: last.Name})
	}
	if last.Kind != syntax.Expression {
		return nil, nil
	}
	return effects, last.X
}
