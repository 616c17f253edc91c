package check

import (
	"slices"
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/ir"
)

// discarded checks an expression whose value is not used.
func (c *Checker) discarded(e *syntax.Expr) *tree.Expr {
	increments, wasDead := c.function.increments, c.function.isDead
	x := c.value(e)
	e = unparen(e)
	if c.function.increments > increments && e.Kind != syntax.Postfix && e.Kind != syntax.Prefix {
		c.warnOfUnsequenced(e)
	}
	switch op := operatorOf(e); {
	case op == token.Assign && e.X.Kind == syntax.Ident:
		x.X.Var.Sets++
	case wasDead || e.InMacro:
	case isComparison(op):
		c.log.Warnf(source.UnusedComparison, e.Pos, "the result of '%v' is unused", op)
	case e.Kind == syntax.Call && !e.X.InMacro && x.Op == tree.Call && isPure(x.Func.Builtin):
		c.log.Warnf(source.UnusedValue, e.X.Pos, "the result of '%s' is unused, and it has no other effect", x.Func.Builtin.Name)
	case op >= token.Plus && op <= token.Shr, e.Kind == syntax.Literal,
		e.Kind == syntax.Prefix && e.Op != token.Inc && e.Op != token.Dec && e.Op != token.Extension && !x.Type.Volatile,
		(e.Kind == syntax.Ident || e.Kind == syntax.Index || e.Kind == syntax.Member) && !x.Type.Volatile:
		c.log.Warnf(source.UnusedValue, e.Pos, "the result of the expression is unused")
	}
	return x
}

// isPure reports whether a built-in is one of those that compute a number from numbers.
func isPure(o *builtins.Overload) bool {
	isOther := func(t builtins.Type) bool { return t.Pointer || t.Kind < builtins.Char || t.Kind > builtins.Double }
	return o != nil && len(o.Params) > 0 && !isOther(o.Result) && !slices.ContainsFunc(o.Params, isOther) &&
		!strings.Contains(o.Name, "group_") && !strings.HasPrefix(o.Name, "amd_") && !strings.HasPrefix(o.Name, "intel_")
}

// noteRead remembers the first read of a variable that nothing has set so far.
func (c *Checker) noteRead(x *tree.Expr) {
	if v := x.Var; v.IsBare && !v.Varies && v.UnsetRead == 0 && !c.function.isDead && x.Type.IsScalar() {
		v.UnsetRead, v.IsReadInLoop = x.Pos, c.function.inLoop
	}
}

// warnOfVariables looks at a function's variables, once it has ended.
func (c *Checker) warnOfVariables() {
	f := &c.function
	for i, v := range f.privates {
		switch isParameter := i < len(f.Params); {
		case v.Name == "" || v.MayBeUnused:
		case v.Uses == 0 && isParameter:
			c.warnOfName(source.UnusedParameter, v.Pos, "unused parameter '%s'", v.Name)
		case v.Uses == 0:
			c.warnOfName(source.UnusedVariable, v.Pos, "unused variable '%s'", v.Name)
		case v.Uses == v.Sets && !isParameter && !v.Type.Volatile:
			c.warnOfName(source.UnusedSetVariable, v.Pos, "variable '%s' is set but not used", v.Name)
		}
		// What is set later may come round again.
		if v.UnsetRead != 0 && (!v.Varies || !v.IsReadInLoop && len(f.labels) == 0) {
			c.warnOfName(source.Uninitialised, v.UnsetRead, "variable '%s' is uninitialised when used here", v.Name)
		}
	}
}

// warnOfName spares a warning that is off the cost of its arguments.
func (c *Checker) warnOfName(w source.Warning, pos source.Pos, format, name string) {
	if c.log.MayWant(w) {
		c.log.Warnf(w, pos, format, name)
	}
}

func (c *Checker) warnOfLabels() {
	for _, l := range c.function.defined {
		if !c.function.labels[l.name].isNamed {
			c.log.Warnf(source.UnusedLabel, l.pos, "unused label '%s'", l.name.Text)
		}
	}
}

func (c *Checker) warnOfFunctions() {
	for _, f := range c.Unit.Functions {
		if f.Linkage == ir.Internal && f.Body != nil && !f.MayBeUnused && len(c.aliases) == 0 {
			name, _, _ := strings.Cut(f.Name, overloadMark)
			c.warnOfName(source.UnusedFunction, f.Pos, "unused function '%s'", name)
		}
	}
}
