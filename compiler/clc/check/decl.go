package check

import (
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// declaration returns the statements that create the private variables that it declares.
func (c *Checker) declaration(decl *syntax.Decl) (stmts []*tree.Stmt) {
	var base types.Type
	valid := c.attempt(func() {
		switch {
		case decl.Assertion != nil:
			c.assertion(decl)
		case decl.Storage == token.Auto || decl.Storage == token.Register:
			c.fail(decl.Pos, "OpenCL C does not support the '%v' storage class", decl.Storage)
		case decl.Basic == token.AutoType && len(decl.Declarators) > 0: // each has its own type
		default:
			base = c.specified(&decl.Specifiers, len(decl.Declarators) == 0)
			if len(decl.Declarators) == 0 && decl.Tagged == nil {
				c.log.Warnf(source.MissingDeclaration, decl.Pos, "the declaration declares nothing")
			}
		}
	})
	for _, d := range decl.Declarators {
		c.declaring(d.Name, func() {
			if !valid {
				c.log.Abandon()
			}
			if decl.Basic == token.AutoType {
				base = c.infer(decl, d)
			}
			if v := c.declare(decl, d, base); v != nil && v.Space == ir.Private {
				s := c.newStmt(tree.Declare, d.Pos)
				s.Var, stmts = v, append(stmts, s)
			}
		})
	}
	c.inferred.from = nil // the parser reuses its nodes
	return stmts
}

// infer returns the type that __auto_type stands for: that of the initialiser, less the declarator's pointers.
func (c *Checker) infer(decl *syntax.Decl, d *syntax.Declarator) types.Type {
	if d.Init == nil {
		c.fail(d.Pos, "'__auto_type' needs an initialiser")
	}
	c.inferred.from, c.inferred.value = d.Init, c.value(d.Init)
	t := c.inferred.value.Type.Plain()
	for _, step := range d.Steps {
		if step.Op != token.Star || t.Kind != types.Pointer {
			c.fail(d.Pos, "the declarator does not suit the initialiser's type '%v'", c.inferred.value.Type)
		}
		t = t.Elem
	}
	return c.qualify(t, decl.Qualifiers, decl.Pos)
}

func (c *Checker) assertion(decl *syntax.Decl) {
	if c.constantInt(decl.Assertion, "").Bits == 0 {
		c.log.Errorf(decl.Pos, "static assertion failed: %s", decl.Message)
	}
}

// declare returns the variable that a declarator declares, if any.
func (c *Checker) declare(decl *syntax.Decl, d *syntax.Declarator, base types.Type) *tree.Variable {
	if n := len(d.Steps); d.Name.Text == "printf" && n > 0 && d.Steps[n-1].IsVariadic && decl.Body == nil {
		return nil // sources that predate OpenCL C 1.2 declare the built-in
	}
	t := c.derive(base, decl, d)
	switch {
	case d.Init != nil && (decl.Storage == token.Typedef || t.Kind == types.Function):
		c.fail(d.Pos, "only variables can be initialised")
	case decl.Storage == token.Typedef && decl.Body == nil:
		c.declareTypedef(decl, d, t)
	case t.Kind == types.Function:
		c.declareFunction(decl, d, t)
	case decl.Kernel || decl.Inline:
		c.fail(d.Pos, "only functions can be 'kernel' or 'inline'")
	case t.Kind == types.Block:
		return c.declareBlock(decl, d, t)
	case t.Kind == types.Pipe:
		c.fail(d.Pos, "a pipe can only be a parameter")
	default:
		return c.declareVariable(decl, d, t)
	}
	return nil
}

func (c *Checker) declareTypedef(decl *syntax.Decl, d *syntax.Declarator, t types.Type) {
	markTransparent(t, decl.Attributes, d.Attributes)
	if align := c.alignment(decl.Attributes, d.Attributes); align != 0 {
		t = t.Aligned(align)
	}
	if old, _ := c.names.Innermost(d.Name); old == nil || old.typedef.Core == nil || !types.SameQualified(old.typedef, t) {
		c.bind(d.Name, d.Pos, entity{typedef: t})
	}
}

func (c *Checker) declareVariable(decl *syntax.Decl, d *syntax.Declarator, t types.Type) *tree.Variable {
	isLinked := c.function.Function == nil || decl.Storage == token.Extern
	if isLinked || decl.Storage == token.Static {
		t = t.In(c.staticSpace(t, d.Pos))
	} else {
		t = t.In(c.automaticSpace(t, d.Pos))
	}
	c.requireHalf(t, d.Pos)
	v := c.newVariable(d.Name.Text, t, d.Pos)
	v.IsBare, v.MayBeUnused = d.Init == nil && t.Space == ir.Private, mayBeUnused(decl, d)
	if isLinked {
		v = c.link(v, decl, d)
	} else {
		c.bind(d.Name, d.Pos, entity{variable: v})
	}
	switch {
	case t.Kind == types.Image:
		c.fail(d.Pos, "an image can only be a parameter")
	case findAttribute("cleanup", decl.Attributes, d.Attributes) != nil:
		c.fail(d.Pos, "attribute 'cleanup' needs a pointer to a function, which is not allowed")
	case findAttribute("alias", decl.Attributes, d.Attributes) != nil:
		c.fail(d.Pos, "attribute 'alias' is supported only for functions")
	case d.Init != nil && t.Space == ir.Local:
		c.fail(d.Pos, "a local variable cannot have an initialiser")
	case d.Init != nil:
		c.initialise(v, d.Init)
	case decl.Storage == token.Extern:
		return v
	case t.Space == ir.Constant && !c.initialised[v]:
		c.fail(d.Pos, "a variable in the constant address space must be initialised")
	}
	if !v.Type.IsComplete() {
		c.fail(d.Pos, "variable '%s' has incomplete type '%v'", v.Name, t)
	}
	v.Align = max(v.Align, v.Type.Align(), c.alignment(decl.Attributes, d.Attributes))
	return v
}

// newVariable makes an internal variable in the address space of its type.
func (c *Checker) newVariable(name string, t types.Type, pos source.Pos) *tree.Variable {
	v := c.variables.New()
	*v = tree.Variable{Name: name, Pos: pos, Type: t, Align: t.Align(), Space: t.Space}
	if t.Space == ir.Private {
		// A case label later in the switch would pass the declaration.
		v.Owner, v.Slot, v.Varies = c.function.Function, c.newSlot(), t.Volatile || c.function.inSwitch
		c.function.privates = append(c.function.privates, v)
	}
	return v
}

// staticSpace returns the address space of a variable that lasts as long as the program.
func (c *Checker) staticSpace(t types.Type, pos source.Pos) ir.Space {
	switch {
	case t.Innermost().Kind == types.Event:
		c.fail(pos, "an event cannot be a program-scope variable")
	case t.Kind == types.Sampler && (t.HasSpace || !t.Const) && t.Space != ir.Constant:
		c.fail(pos, "a program-scope sampler must be const or in the constant address space")
	case t.Kind == types.Sampler || t.Space == ir.Constant:
		return ir.Constant
	case !c.GlobalVariables:
		c.fail(pos, "a program-scope or static variable must be in the constant address space")
	case t.HasSpace && t.Space != ir.Global:
		c.fail(pos, "a program-scope or static variable must be in the global or constant address space")
	}
	return ir.Global
}

// automaticSpace returns the address space of a function's own variable.
func (c *Checker) automaticSpace(t types.Type, pos source.Pos) ir.Space {
	kind := t.Innermost().Kind
	switch {
	case t.Space == ir.Private:
	case t.Space == ir.Global || t.Space == ir.Generic:
		c.fail(pos, "a function's variable cannot be in the %v address space", t.Space)
	case kind == types.Event || kind == types.Sampler && t.Space == ir.Local:
		c.fail(pos, "type '%v' cannot be in the %v address space", t, t.Space)
	case c.Library:
	case c.function.Kernel == nil:
		c.fail(pos, "only a kernel can declare a variable in the %v address space", t.Space)
	case c.names.Depth() > 1:
		c.fail(pos, "a variable in the %v address space must be in the kernel's outermost scope", t.Space)
	}
	return t.Space
}

// link joins a declaration of a variable to the earlier ones, and returns their common variable.
func (c *Checker) link(v *tree.Variable, decl *syntax.Decl, d *syntax.Declarator) *tree.Variable {
	linkage := linkageOf(decl, d, decl.Storage != token.Extern || d.Init != nil)
	e := c.linkedEntity(d)
	switch old := e.variable; {
	case e.functions != nil:
		c.fail(d.Pos, "redefinition of '%s' as a different kind of symbol", v.Name)
	case old == nil:
		e.variable, v.Linkage = v, linkage
		c.Unit.Variables = append(c.Unit.Variables, v)
	case !types.SameQualified(old.Type, v.Type):
		c.fail(d.Pos, "redefinition of '%s' with a different type: '%v' and '%v'", v.Name, v.Type, old.Type)
	case linkage == ir.Internal && old.Linkage != ir.Internal:
		c.fail(d.Pos, "static declaration of '%s' follows one that is not", v.Name)
	case d.Init != nil && c.initialised[old]:
		c.fail(d.Pos, "redefinition of '%s'", v.Name)
	default:
		if old.Linkage == ir.Imported {
			old.Linkage = linkage
		}
		if !old.Type.IsComplete() {
			old.Type = v.Type
		}
	}
	if d.Init != nil {
		if c.initialised == nil {
			c.initialised = map[*tree.Variable]bool{}
		}
		c.initialised[e.variable] = true
	}
	return e.variable
}

// linkedEntity binds a name to its entity with linkage, which is empty at first.
func (c *Checker) linkedEntity(d *syntax.Declarator) *entity {
	e := *c.linked.At(d.Name)
	if old, _ := c.names.Innermost(d.Name); old != nil && old != e {
		c.fail(d.Pos, "redefinition of '%s' as a different kind of symbol", d.Name.Text)
	}
	if e == nil {
		e = c.entities.New()
		*c.linked.At(d.Name) = e
	}
	c.names.Bind(d.Name, e)
	return e
}

// linkageOf makes a plain inline definition weak. C99 would have it define no
// symbol at all, which programs do not expect.
func linkageOf(decl *syntax.Decl, d *syntax.Declarator, defines bool) ir.Linkage {
	switch {
	case decl.Storage == token.Static:
		return ir.Internal
	case !defines:
		return ir.Imported
	case decl.Inline && !decl.Kernel || findAttribute("weak", decl.Attributes, d.Attributes) != nil:
		return ir.Weak
	}
	return ir.Exported
}
