package check

import (
	"slices"
	"strings"

	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// overload is one of the program's functions of some name.
type overload struct {
	*tree.Function
	isOverloadable bool
}

// functionState is what the checker knows of the function that it is in.
type functionState struct {
	// Function is nil at file scope.
	*tree.Function
	name     string
	privates []*tree.Variable
	labels   map[*token.Name]*label
	gotos    []jump
	surroundings
	// captures is nil outside a block, and infersResult holds until the first return of one that names no type.
	captures     *captures
	infersResult bool

	// The rest serves warnings.
	flow
	hasReturn  bool
	increments int
	// defined lists the labels that must be used.
	defined  []jump
	barriers []barrier
	returns  *guard
}

// newSlot also serves at file scope, where no expression is ever run.
func (c *Checker) newSlot() int {
	if c.function.Function == nil {
		return 0
	}
	c.function.Slots++
	return c.function.Slots - 1
}

func (c *Checker) declareFunction(decl *syntax.Decl, d *syntax.Declarator, t types.Type) {
	f := c.findOverload(decl, d, t)
	if decl.Body != nil && f.Body != nil {
		c.fail(d.Pos, "redefinition of '%s'", d.Name.Text)
	}
	functionAttributes(f, decl, d)
	aliased := findAttribute("alias", decl.Attributes, d.Attributes)
	if aliased != nil {
		c.declareAlias(f, aliased)
	}
	if linkage := linkageOf(decl, d, decl.Body != nil || aliased != nil); f.Linkage == ir.Imported {
		f.Linkage = linkage
	}
	if decl.Kernel || f.Kernel != nil {
		c.attempt(func() { c.declareKernel(f, decl, d, t) })
	}
	if decl.Body != nil {
		f.Pos = d.Pos
		c.define(f, decl, d, t)
	}
}

// findOverload returns the function that a declaration declares again, or a new one.
func (c *Checker) findOverload(decl *syntax.Decl, d *syntax.Declarator, t types.Type) *tree.Function {
	const maxOverloads = 1000
	e, name := c.linkedEntity(d), d.Name.Text
	isOverloadable := findAttribute("overloadable", decl.Attributes, d.Attributes) != nil
	if e.variable != nil {
		c.fail(d.Pos, "redefinition of '%s' as a different kind of symbol", name)
	}
	for _, old := range e.functions {
		switch {
		case types.Same(old.Type, t) && decl.Storage == token.Static && old.Linkage != ir.Internal:
			c.fail(d.Pos, "static declaration of '%s' follows one that is not", name)
		case types.Same(old.Type, t):
			return old.Function
		case !isOverloadable && !old.isOverloadable || slices.EqualFunc(old.Type.Params, t.Params, types.Same):
			c.fail(d.Pos, "conflicting types for '%s': '%v' and '%v'", name, t, old.Type)
		}
	}
	if len(e.functions) == maxOverloads {
		c.log.Fatalf(d.Pos, "a function exceeds the limit of %d overloads", maxOverloads)
	}
	if isOverloadable && !decl.Kernel {
		name = mangle(name, t)
	}
	f := &tree.Function{Name: name, Pos: d.Pos, Type: t, Linkage: ir.Imported}
	e.functions = append(e.functions, overload{f, isOverloadable})
	c.Unit.Functions = append(c.Unit.Functions, f)
	return f
}

// Finish ends the translation unit. A function that has a built-in's name and type,
// and no definition, is that built-in if it is overloadable or no other unit can define it.
func (c *Checker) Finish(isWholeProgram bool) {
	c.defineAliases()
	if !c.log.IsBroken() {
		c.warnOfFunctions()
	}
	for _, f := range c.Unit.Functions {
		name, _, isOverloadable := strings.Cut(f.Name, overloadMark)
		if !isOverloadable && !isWholeProgram || f.Body != nil {
			continue
		}
		for set, i := c.builtinsNamed(name), 0; i < len(set.overloads); i++ {
			if builtin := set.function(i); types.Same(builtin.Type, f.Type) && !builtin.Builtin.Exact {
				f.Name, f.Linkage, f.Builtin = builtin.Builtin.Symbol(), ir.Builtin, builtin.Builtin
			}
		}
	}
}

const overloadMark = ".."

// mangle names an overload, in a way that no built-in's symbol or identifier can
// match. Saved objects link by it, so it must not change.
func mangle(name string, t types.Type) string {
	return name + overloadMark + strings.NewReplacer(", ", ".", " ", "_", "*", "p", "[", "a", "]", "", "(", "", ")", "").
		Replace(types.List(t.Params))
}

func (c *Checker) define(f *tree.Function, decl *syntax.Decl, d *syntax.Declarator, t types.Type) {
	c.function = functionState{Function: f, name: d.Name.Text, privates: c.function.privates[:0]}
	defer func() { c.function.Function, c.function.isDead = nil, false }()
	c.functionBody(t, d, decl.Body)
}

// functionBody checks the parameters and the statements of the current function.
func (c *Checker) functionBody(t types.Type, d *syntax.Declarator, body *syntax.Stmt) {
	f := c.function.Function
	if t.Elem.Kind != types.Void && !t.Elem.IsComplete() {
		c.fail(d.Pos, "function '%s' returns incomplete type '%v'", c.function.name, t.Elem)
	}
	c.openScope()
	for i, param := range t.Params {
		declared := d.Steps[len(d.Steps)-1].Params[i]
		name := declared.Declarators[0]
		if !param.IsComplete() {
			c.fail(name.Pos, "a parameter has incomplete type '%v'", param)
		}
		v := c.newVariable("", param.In(ir.Private), name.Pos)
		v.IsArrayParameter = len(name.Steps) > 0 && name.Steps[len(name.Steps)-1].Op == token.LBracket
		v.MayBeUnused = mayBeUnused(declared, name)
		if f.Params = append(f.Params, v); name.Name != nil {
			v.Name = name.Name.Text
			c.bind(name.Name, name.Pos, entity{variable: v})
		}
	}
	f.Body = c.block(body.List, body.Pos)
	c.closeScope()
	c.checkGotos()
	if !c.log.IsBroken() && !c.log.NoWarnings {
		c.warnOfEnd(body.End)
		c.warnOfVariables()
		c.warnOfLabels()
		c.warnOfBarriers()
	}
	for _, v := range c.function.privates[len(f.Params):] {
		c.shareTable(v)
		v.Varies = v.Varies || len(c.function.labels) > 0
	}
}

// shareTable moves a private array that never changes to the constant address
// space. No pointer to it exists, and work-items need not fill in a copy each.
func (c *Checker) shareTable(v *tree.Variable) {
	const largest = 1 << 20
	if !v.Varies && v.Type.Kind == types.Array && v.Init != nil && v.Type.Size() <= largest && c.encode(v) == nil {
		v.Space, v.Init = ir.Constant, nil
	}
}
