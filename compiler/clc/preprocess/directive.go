package preprocess

import (
	"strconv"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// condition is an #if whose #endif is still to come.
type condition struct {
	pos            source.Pos
	taken, sawElse bool
}

// directive obeys the line whose # was just read.
func (p *Preprocessor) directive() {
	file := p.file
	file.inDirective = true
	t := file.next()
	var pragma []token.Token
	switch name := t.String(); {
	case t.Kind == token.EOF:
	case t.Kind == token.Number:
		p.unread = t
		p.line()
	case name == "define":
		p.define(&file.lexer)
	case name == "undef":
		p.undefine(&file.lexer)
		p.endDirective(name)
	case name == "include" || name == "include_next" || name == "import":
		p.include(t)
	case name == "line":
		p.line()
	case name == "error":
		p.log.Errorf(t.Pos, "#error %s", strings.TrimSpace(file.restOfLine()))
	case name == "warning":
		p.log.Warnf(source.WarningDirective, t.Pos, "#warning %s", strings.TrimSpace(file.restOfLine()))
	case name == "pragma":
		pragma = p.pragma(t, &file.lexer)
	case name == "ident" || name == "sccs":
	case opensCondition(name) || continuesCondition(name):
		for !p.conditional(t) {
			t = p.skipGroup()
		}
	default:
		p.log.Errorf(t.Pos, "invalid preprocessing directive")
	}
	p.dropLine(file)
	file.inDirective = false
	if pragma != nil {
		p.pushFrame(pragma, nil)
	}
}

func (p *Preprocessor) endDirective(name string) {
	if t := p.file.next(); t.Kind != token.EOF {
		p.log.Warnf(source.ExtraTokens, t.Pos, "extra tokens at the end of #%s", name)
	}
}

// dropLine drops the rest of a directive, expanded or not.
func (p *Preprocessor) dropLine(file *openFile) {
	p.unread = token.Token{}
	for len(p.frames) > 0 {
		p.popFrame()
	}
	file.skipLine()
}

func opensCondition(name string) bool { return name == "if" || name == "ifdef" || name == "ifndef" }

func continuesCondition(name string) bool {
	return name == "elif" || name == "elifdef" || name == "elifndef" || name == "else" || name == "endif"
}

// conditional obeys a directive from #if to #endif, and reports whether the
// lines after it count.
func (p *Preprocessor) conditional(t token.Token) bool {
	name, file := t.String(), p.file
	switch {
	case t.Kind == token.EOF:
		return true
	case opensCondition(name):
		file.conditions = append(file.conditions, condition{pos: t.Pos})
	case len(file.conditions) == 0:
		p.log.Errorf(t.Pos, "#%s without #if", name)
		return true
	case name == "endif":
		file.conditions = file.conditions[:len(file.conditions)-1]
		p.endDirective(name)
		return true
	}
	open := &file.conditions[len(file.conditions)-1]
	if open.sawElse {
		p.log.Errorf(t.Pos, "#%s after #else", name)
	}
	open.sawElse = name == "else"
	if open.taken {
		return false
	}
	open.taken = p.test(name)
	return open.taken
}

func (p *Preprocessor) test(directive string) bool {
	switch directive {
	case "else":
		return true
	case "if", "elif":
		return p.evaluate()
	}
	name := p.macroName(&p.file.lexer).Name
	p.endDirective(directive)
	return name != nil && (p.lookup(name) == nil) == strings.HasSuffix(directive, "ndef")
}

// skipGroup skips lines and returns the name of the directive that ends them, or EOF.
func (p *Preprocessor) skipGroup() token.Token {
	file := p.file
	p.dropLine(file)
	file.isQuiet = true
	defer func() { file.isQuiet = false }()
	for depth := 0; file.at < len(file.text); file.skipLine() {
		file.at++
		file.skipSpace()
		if !file.skipPrefix("#") && !file.skipPrefix("%:") {
			continue
		}
		switch t := file.next(); {
		case opensCondition(t.String()):
			depth++
		case depth == 0 && continuesCondition(t.String()):
			return t
		case t.Is("endif"):
			depth--
		}
	}
	return token.Token{}
}

// line obeys #line, or a line marker that another preprocessor left.
func (p *Preprocessor) line() {
	t := p.expanded()
	number, err := strconv.ParseUint(t.String(), 10, 31)
	if err != nil {
		p.log.Errorf(t.Pos, "#line needs a positive integer")
		return
	}
	name := p.log.Files.Position(t.Pos).Name
	if t = p.expanded(); t.Kind == token.StringLiteral {
		name, err = token.Unquote(t.Name.Text, false)
	}
	if err != nil || t.Kind != token.StringLiteral && t.Kind != token.EOF {
		p.log.Errorf(t.Pos, "invalid file name in #line")
		return
	}
	p.dropLine(p.file)
	p.file.file.Renumber(p.file.pos(), int(number), name)
}
