package parse

import (
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
)

// blockLiteral: "^" [specifiers] abstract-declarator block
func (p *Parser) blockLiteral() *syntax.Expr {
	e := p.take(syntax.BlockLiteral, nil)
	e.Type = p.specifiers()
	d := p.declarator()
	if d.Name != nil {
		p.log.Failf(d.Pos, "unexpected name '%s' in a block", d.Name.Text)
	}
	if n := len(d.Steps); n == 0 || d.Steps[n-1].Op != token.LParen {
		d.Steps = append(d.Steps, syntax.Step{Op: token.LParen, Pos: e.Pos})
	}
	e.Type.Declarators = []*syntax.Declarator{d}
	e.Body = p.scopedBody(d.Steps[len(d.Steps)-1].Params)
	return e
}

// atPipe reports whether the current token is the word pipe before a type. Elsewhere that is an ordinary name.
func (p *Parser) atPipe() bool {
	if !p.token.Is("pipe") {
		return false
	}
	_, declared := p.isType.Lookup(p.token.Name)
	return !declared && p.startsType(p.peek())
}
