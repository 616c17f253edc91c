package parse

import (
	"slices"

	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
)

// atParameterNames reports whether a list of parameters starts as those of K&R C do, with a name alone.
func (p *Parser) atParameterNames() bool {
	return p.token.Kind == token.Ident && !p.startsType(p.token) && (p.peek().Kind == token.Comma || p.peek().Kind == token.RParen)
}

// parameterNames: name {"," name} ")"
func (p *Parser) parameterNames() []*syntax.Decl {
	start := p.decls.startList()
	for more := true; more; more = p.accept(token.Comma) {
		decl, d := p.decls.New(), p.declarators.New()
		decl.Pos, d.Pos = p.token.Pos, p.token.Pos
		d.Name, decl.Declarators = p.identifier(), []*syntax.Declarator{d}
		p.decls.add(decl)
	}
	p.expect(token.RParen)
	return p.decls.endList(start)
}

// parameterTypes: {declaration}, between a list of names and the body. It makes a prototype of them.
func (p *Parser) parameterTypes(step *syntax.Step) {
	for p.startsType(p.token) {
		decl := p.specifiers()
		for more := true; more; more = p.accept(token.Comma) {
			d := p.namedDeclarator()
			i := slices.IndexFunc(step.Params, func(param *syntax.Decl) bool { return param.Declarators[0].Name == d.Name && !param.HasType() })
			if i < 0 {
				p.log.Failf(d.Pos, "'%s' is not a parameter, or has a type already", d.Name.Text)
			}
			step.Params[i].Specifiers, step.Params[i].Declarators[0] = decl.Specifiers, d
		}
		p.endStatement()
	}
	step.HasOnlyNames = p.token.Kind != token.LBrace
}
