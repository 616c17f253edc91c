package parse

import (
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
)

// atAssembly tells the keyword asm from a variable of that name.
func (p *Parser) atAssembly() bool {
	return p.token.Kind == token.Asm || p.token.Is("asm") && (p.peek().Kind == token.Volatile || p.peek().Kind == token.LParen)
}

// assembly: "__asm__" {qualifier} "(" strings [":" operands [":" operands [":" strings {"," strings}]]] ")" ";"
func (p *Parser) assembly() *syntax.Assembly {
	a := &syntax.Assembly{}
	for p.advance(); p.token.Kind.IsQualifier() || p.token.Kind == token.Inline; p.advance() {
		a.Volatile = a.Volatile || p.token.Kind == token.Volatile
	}
	if p.token.Kind == token.Goto {
		p.fail("'asm goto' is not supported")
	}
	p.expect(token.LParen)
	a.Template = p.narrowStrings()
	a.Outputs, a.Inputs = p.operands(), p.operands()
	for more := p.accept(token.Colon) && p.token.Kind != token.RParen; more; more = p.accept(token.Comma) {
		a.Clobbers = append(a.Clobbers, p.narrowStrings())
	}
	p.expect(token.RParen)
	p.endStatement()
	return a
}

// operands: [operand {"," operand}], after its colon
//
// operand: ["[" name "]"] strings "(" expression ")"
func (p *Parser) operands() (list []syntax.Operand) {
	for more := p.accept(token.Colon) && p.token.Kind != token.Colon && p.token.Kind != token.RParen; more; more = p.accept(token.Comma) {
		operand := syntax.Operand{Pos: p.token.Pos}
		if p.accept(token.LBracket) {
			operand.Name = p.identifier().Text
			p.expect(token.RBracket)
		}
		operand.Constraint, operand.X = p.narrowStrings(), p.condition()
		list = append(list, operand)
	}
	return list
}
