package check

import (
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/tree"
	"gocl/compiler/ir"
)

// maxAlign bounds the aligned attribute, whose default is that of clang and of the host's compiler.
const maxAlign, defaultAlign = 1 << 16, 16

// findAttribute returns the first attribute with a name, or nil.
func findAttribute(name string, lists ...[]syntax.Attribute) *syntax.Attribute {
	for _, list := range lists {
		for i := range list {
			if list[i].Name == name {
				return &list[i]
			}
		}
	}
	return nil
}

// attributeInts returns an attribute's operands, which must be so many positive integers.
func (c *Checker) attributeInts(a *syntax.Attribute, count int) []int64 {
	if len(a.Args) != count {
		c.fail(a.Pos, "attribute '%s' takes %d argument(s)", a.Name, count)
	}
	values := make([]int64, count)
	for i, arg := range a.Args {
		if values[i] = int64(c.constantInt(arg, "").Bits); values[i] <= 0 || values[i] >= 1<<31 {
			c.fail(arg.Pos, "attribute '%s' needs a positive integer", a.Name)
		}
	}
	return values
}

// alignment returns the strictest of the aligned attributes, or zero.
func (c *Checker) alignment(lists ...[]syntax.Attribute) (strictest int64) {
	for _, list := range lists {
		for i := range list {
			if a := &list[i]; a.Name == "aligned" {
				strictest = max(strictest, c.alignmentOf(a))
			}
		}
	}
	return strictest
}

func (c *Checker) alignmentOf(a *syntax.Attribute) int64 {
	switch {
	case len(a.Args) == 0:
		return defaultAlign
	case a.Args[0].Kind == syntax.TypeName:
		return c.typeOf(a.Args[0]).Align()
	}
	if a.IsKeyword && c.constantInt(a.Args[0], "").Bits == 0 {
		return 0
	}
	align := c.attributeInts(a, 1)[0]
	if align&(align-1) != 0 || align > maxAlign {
		c.fail(a.Pos, "an alignment must be a power of 2, up to %d", maxAlign)
	}
	return align
}

// constantInt returns the Const that an integer constant expression is. An empty
// complaint stands for the usual one.
func (c *Checker) constantInt(e *syntax.Expr, complaint string) *tree.Expr {
	x := c.folded(c.value(e))
	if !x.Type.IsInteger() || x.Op != tree.Const && complaint == "" {
		c.fail(e.Pos, "expression is not an integer constant expression")
	}
	if x.Op != tree.Const {
		c.fail(e.Pos, "%s", complaint)
	}
	return x
}

func hasAttribute(name string, decl *syntax.Decl, d *syntax.Declarator) bool {
	return findAttribute(name, decl.Attributes, d.Attributes) != nil
}

func mayBeUnused(decl *syntax.Decl, d *syntax.Declarator) bool {
	return hasAttribute("unused", decl, d) || hasAttribute("used", decl, d)
}

// functionAttributes adds what one declaration says of a function.
func functionAttributes(f *tree.Function, decl *syntax.Decl, d *syntax.Declarator) {
	f.NeverReturns = f.NeverReturns || hasAttribute("noreturn", decl, d)
	f.MayBeUnused = f.MayBeUnused || decl.Inline || mayBeUnused(decl, d)
	if hasAttribute("noinline", decl, d) {
		f.Hints |= ir.NoInline
	} else if hasAttribute("always_inline", decl, d) {
		f.Hints |= ir.AlwaysInline
	}
}
