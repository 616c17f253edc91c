package check

import (
	"slices"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// overloadSet holds the built-ins of one name.
type overloadSet struct {
	overloads []builtins.Overload
	// functions holds each overload that was a candidate for some call.
	functions []*tree.Function
}

func (c *Checker) builtinsNamed(name string) *overloadSet {
	set := c.overloads[name]
	if set == nil {
		set = &overloadSet{overloads: builtins.Overloads(name, c.Language)}
		set.functions = make([]*tree.Function, len(set.overloads))
		if c.overloads == nil {
			c.overloads = map[string]*overloadSet{}
		}
		c.overloads[name] = set
	}
	return set
}

// function returns one overload, whose Name is set once it is called.
func (s *overloadSet) function(i int) *tree.Function {
	if s.functions[i] == nil {
		s.functions[i] = builtinFunction(&s.overloads[i])
	}
	return s.functions[i]
}

func builtinFunction(o *builtins.Overload) *tree.Function {
	params := make([]types.Type, len(o.Params))
	for i, param := range o.Params {
		params[i] = types.OfBuiltin(param)
	}
	return &tree.Function{Type: types.FunctionOf(types.OfBuiltin(o.Result), params), Linkage: ir.Builtin, Builtin: o}
}

func (c *Checker) call(e *syntax.Expr) *tree.Expr {
	callee := e.X
	for callee.Kind == syntax.Paren {
		callee = callee.X
	}
	if callee.Kind == syntax.Generic {
		callee = c.association(callee)
	}
	if callee.Kind != syntax.Ident {
		return c.callBlock(e)
	}
	name, meaning := callee.Name.Text, c.lookup(callee.Name)
	var own []overload
	switch short, isReserved := intrinsicName(name); {
	case meaning == nil && isReserved:
		return c.intrinsic(short, callee, e.Args)
	case meaning != nil && meaning.variable != nil && meaning.variable.Type.Kind == types.Block:
		return c.callBlock(e)
	case meaning != nil && meaning.functions == nil:
		c.fail(callee.Pos, "'%s' is not a function", name)
	case meaning != nil:
		own = meaning.functions
	case len(c.builtinsNamed(name).overloads) == 0:
		if x := c.callOpaque(callee, e.Args); x != nil {
			return x
		}
		c.failUndeclared(callee)
	}
	args := c.exprLists.Make(len(e.Args))
	for i, arg := range e.Args {
		args[i] = c.value(arg)
		c.warnOfBounds(arg, args[i])
	}
	if name == "printf" && own == nil && len(args) > 0 {
		c.warnOfFormat(e.Args[0], args[1:])
	}
	for _, f := range own {
		f.MayBeUnused = true
	}
	x := c.callNamed(name, own, args, callee.Pos)
	if x.Op == tree.Call {
		c.noteCall(x, name)
	}
	return x
}

func (c *Checker) failUndeclared(callee *syntax.Expr) {
	name := callee.Name.Text
	if len(builtins.Overloads(name, builtins.Language{Version: 300})) > 0 {
		c.fail(callee.Pos, "'%s' needs OpenCL C 2.0 or later; see -cl-std", name)
	}
	c.fail(callee.Pos, "use of undeclared function '%s'", name)
}

// callNamed calls one of the program's own functions, or a built-in of the same name.
func (c *Checker) callNamed(name string, own []overload, args []*tree.Expr, pos source.Pos) *tree.Expr {
	set := c.builtinsNamed(name)
	switch {
	case len(own) == 1 && (len(set.overloads) == 0 || !own[0].isOverloadable && builtins.IsVendorName(name)):
		return c.apply(own[0].Function, args, pos)
	case len(own) > 0 || len(args) == 0:
	case set.overloads[0].Exact && len(args) == 1:
		return c.reinterpret(args[0], types.OfBuiltin(set.overloads[0].Result))
	case set.overloads[0].Variadic:
		return c.apply(c.printfFor(set.overloads[0], args), args, pos)
	}
	f := c.resolve(name, own, set, args, pos)
	if f.Builtin == nil || !f.Builtin.KeepsPointee || args[0].Type.Kind != types.Pointer {
		return c.apply(f, args, pos)
	}
	result := types.PointerTo(args[0].Type.Elem.In(f.Type.Elem.Elem.Space))
	return c.convert(c.apply(f, args, pos), result)
}

// resolve picks the candidate that suits no argument worse than any other does.
func (c *Checker) resolve(name string, own []overload, set *overloadSet, args []*tree.Expr, pos source.Pos) *tree.Function {
	candidates := make([]*tree.Function, 0, 16)
	for _, f := range own {
		candidates = append(candidates, f.Function)
	}
	for i := range set.overloads {
		if mayTake(&set.overloads[i], args) {
			candidates = append(candidates, set.function(i))
		}
	}
	var best *tree.Function
	viable := candidates[:0]
	for _, f := range candidates {
		switch worst := c.worstRank(f, args); {
		case worst == identical:
			return f
		case worst != impossible:
			if viable = append(viable, f); best == nil || c.beats(f, best, args) {
				best = f
			}
		}
	}
	if best != nil && !slices.ContainsFunc(viable, func(f *tree.Function) bool { return f != best && !c.beats(best, f, args) }) {
		return best
	}
	if len(own) == 1 && !own[0].isOverloadable {
		return own[0].Function
	}
	c.failCall(name, len(viable) > 0, args, pos)
	return nil
}

func (c *Checker) failCall(name string, isAmbiguous bool, args []*tree.Expr, pos source.Pos) {
	list := make([]types.Type, len(args))
	for i, arg := range args {
		list[i] = arg.Type
	}
	if isAmbiguous {
		c.fail(pos, "call to '%s(%s)' is ambiguous", name, types.List(list))
	}
	c.fail(pos, "no matching function for call to '%s(%s)'", name, types.List(list))
}

// mayTake cheaply rules out most overloads: a vector converts to nothing else.
func mayTake(o *builtins.Overload, args []*tree.Expr) bool {
	return slices.EqualFunc(o.Params, args, func(param builtins.Type, arg *tree.Expr) bool {
		return !arg.Type.IsVector() || types.Kind(param.Kind) == arg.Type.Kind && int(param.Lanes) == arg.Type.Lanes
	})
}

func (c *Checker) worstRank(f *tree.Function, args []*tree.Expr) (worst rank) {
	if len(f.Type.Params) != len(args) {
		return impossible
	}
	for i, param := range f.Type.Params {
		worst = max(worst, c.rankOf(args[i], param))
	}
	return worst
}

// beats reports whether f is the better candidate. One that needs no warning
// always is, and between equals the program's own wins.
func (c *Checker) beats(f, rival *tree.Function, args []*tree.Expr) bool {
	if warns := c.worstRank(f, args) >= unqualified; warns != (c.worstRank(rival, args) >= unqualified) {
		return !warns
	}
	better := f.Builtin == nil && rival.Builtin != nil
	for i, arg := range args {
		mine, theirs := c.cost(arg, f.Type.Params[i]), c.cost(arg, rival.Type.Params[i])
		if mine > theirs {
			return false
		}
		better = better || mine < theirs
	}
	return better
}

// cost refines a rank: among equals, a pointer that keeps its address space is better.
func (c *Checker) cost(arg *tree.Expr, param types.Type) int {
	cost := 2 * int(c.rankOf(arg, param))
	if arg.Type.Kind == types.Pointer && param.Elem.Space != arg.Type.Elem.Space {
		cost++
	}
	return cost
}

// printfFor promotes the arguments, and returns the overload that takes them.
func (c *Checker) printfFor(o builtins.Overload, args []*tree.Expr) *tree.Function {
	o.Params = slices.Clone(o.Params)
	for i := 1; i < len(args); i++ {
		switch t := args[i].Type; {
		case t.Kind == types.Pointer:
			elem := t.Elem
			if !elem.Kind.IsNumber() || elem.Kind == types.Bool {
				elem.Core = types.Scalar(types.Void).Core
			}
			args[i] = c.convert(args[i], types.PointerTo(elem.Plain().In(elem.Space)))
		case t.Kind == types.Half && !t.IsVector():
			args[i] = c.convert(args[i], types.Scalar(types.Float))
		case t.IsArithmetic() || t.Kind.IsNumber() && types.IsLaneCount(int64(t.Lanes)):
			args[i] = c.promote(args[i])
		default:
			c.fail(args[i].Pos, "printf cannot print type '%v'", t)
		}
		o.Params = append(o.Params, args[i].Type.Builtin())
	}
	return builtinFunction(&o)
}

func (c *Checker) apply(f *tree.Function, args []*tree.Expr, pos source.Pos) *tree.Expr {
	if f.Name == "" {
		f.Name = f.Builtin.Symbol()
	}
	result := f.Type.Elem
	switch {
	case len(args) != len(f.Type.Params):
		c.fail(pos, "'%s' takes %d argument(s), not %d", f.Name, len(f.Type.Params), len(args))
	case result.Kind != types.Void && !result.IsComplete():
		c.fail(pos, "'%s' returns incomplete type '%v'", f.Name, result)
	}
	for i, param := range f.Type.Params {
		args[i] = c.passable(args[i], param)
	}
	x := c.node(tree.Call, result, pos, nil, nil)
	x.Func, x.Args = f, args
	return x
}

// passable converts an argument to its parameter's type.
func (c *Checker) passable(x *tree.Expr, param types.Type) *tree.Expr {
	if param.Kind == types.Record && param.Record.IsTransparent {
		for _, field := range param.Record.Fields {
			if c.rankOf(x, field.Type) <= converted {
				return c.unionOf(param.Plain(), c.assignable(x, field.Type))
			}
		}
	}
	return c.assigned(x, param)
}
