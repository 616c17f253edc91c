package check

import (
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// alias is a function whose attribute names another as its definition.
type alias struct {
	*tree.Function
	target string
}

func (c *Checker) declareAlias(f *tree.Function, a *syntax.Attribute) {
	if len(a.Args) != 1 || a.Args[0].Kind != syntax.Literal || a.Args[0].Op != token.StringLiteral {
		c.fail(a.Pos, "attribute 'alias' takes a string")
	}
	c.aliases = append(c.aliases, alias{f, a.Args[0].Name.Text})
}

// defineAliases waits for the end of the unit, since a target may follow its alias.
func (c *Checker) defineAliases() {
	if len(c.aliases) == 0 {
		return
	}
	byName := map[string]*tree.Function{}
	for _, f := range c.Unit.Functions {
		byName[f.Name] = f
	}
	for _, a := range c.aliases {
		switch target := byName[a.target]; {
		case a.Body != nil:
			c.log.Errorf(a.Pos, "redefinition of '%s'", a.Name)
		case target == nil || target.Body == nil || !types.Same(target.Type, a.Type):
			c.log.Errorf(a.Pos, "an alias needs a definition of '%s' with its own type", a.target)
		default:
			a.Params, a.Body, a.Slots, a.Labels = target.Params, target.Body, target.Slots, target.Labels
		}
	}
}
