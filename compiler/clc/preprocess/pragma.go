package preprocess

import (
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// pragma reads a pragma's line. It obeys those that concern the preprocessor,
// drops unknown ones, and returns the tokens of those that concern the parser.
func (p *Preprocessor) pragma(at token.Token, l *lexer) []token.Token {
	first := l.next()
	switch first.String() {
	case "once":
		if p.file.origin != nil {
			p.file.origin.once = true
		}
	case "message":
		p.log.Warnf(source.PragmaMessage, first.Pos, "%s", strings.TrimSpace(l.restOfLine()))
	case "push_macro", "pop_macro":
		p.saveMacro(first, l)
	case "OPENCL", "STDC":
		return p.forward(at, l.next(), l, token.NoExpand)
	case "GCC", "clang":
		return p.vendorPragma(at, l)
	case "unroll", "nounroll", "pack", "options", "align", "ms_struct":
		return p.forward(at, first, l, 0)
	}
	return nil
}

// vendorPragma is pragma for what follows GCC or clang.
func (p *Preprocessor) vendorPragma(at token.Token, l *lexer) []token.Token {
	switch name := l.next(); name.String() {
	case "error":
		p.log.Errorf(name.Pos, "%s", l.next())
	case "warning":
		p.log.Warnf(source.PragmaMessage, name.Pos, "%s", l.next())
	case "diagnostic":
		p.diagnosticPragma(at, l)
	case "system_header":
		p.file.file.IsSystem = p.file.origin != nil
	case "unroll", "nounroll", "loop", "fp", "attribute":
		return p.forward(at, name, l, 0)
	}
	return nil
}

// diagnosticPragma reads: "push" | "pop" | ("ignored" | "warning" | "error") string
func (p *Preprocessor) diagnosticPragma(at token.Token, l *lexer) {
	action, operand := l.next(), l.next()
	if action.Is("pop") {
		at.Pos = p.file.pos() // in a macro, only after its arguments
	}
	p.log.Pragma(at.Pos, action.String(), strings.TrimPrefix(strings.Trim(operand.String(), `"`), "-W"))
}

// forward returns a pragma from its name on, and gives flags to its operands.
func (p *Preprocessor) forward(at, name token.Token, l *lexer, flags token.Flags) []token.Token {
	name.Flags |= token.NoExpand
	tokens := append(p.buffer(), token.Token{Kind: token.Pragma, Pos: at.Pos})
	for t := name; t.Kind != token.EOF; t = l.next() {
		t.Flags |= flags
		tokens = append(tokens, t)
		p.checkHeld(t.Pos, len(tokens))
	}
	return append(tokens, token.Token{Kind: token.PragmaEnd, Pos: l.pos()})
}

func (p *Preprocessor) saveMacro(action token.Token, l *lexer) {
	open, operand := l.next(), l.next()
	if open.Kind != token.LParen || operand.Kind != token.StringLiteral {
		p.log.Errorf(action.Pos, "#pragma %s needs a string in parentheses", action)
		return
	}
	name := p.names.Intern(unwrap(operand.Name.Text))
	if p.pushedMacros == nil {
		p.pushedMacros = map[*token.Name][]*macro{}
	}
	if saved := p.pushedMacros[name]; action.Is("push_macro") {
		p.pushedMacros[name] = append(saved, p.lookup(name))
	} else if len(saved) > 0 {
		p.bind(name, saved[len(saved)-1])
		p.pushedMacros[name] = saved[:len(saved)-1]
	}
}

// pragmaOperator obeys the _Pragma that was just read.
func (p *Preprocessor) pragmaOperator(at token.Token) {
	open, operand, end := p.expanded(), p.expanded(), p.expanded()
	if open.Kind == token.LParen && operand.Kind == token.StringLiteral && end.Kind == token.RParen {
		if text, err := token.Unquote(operand.Name.Text, false); err == nil {
			p.spend(at.Pos, len(text))
			l := p.lexerFor(text, at.Pos)
			p.pushFrame(p.pragma(at, &l), nil)
			return
		}
	}
	p.log.Errorf(at.Pos, "_Pragma needs a string literal in parentheses")
}

// unwrap drops the quotes around a name, in which backslashes have no meaning.
func unwrap(quoted string) string { return quoted[1 : len(quoted)-1] }
