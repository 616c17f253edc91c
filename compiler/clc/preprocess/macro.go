package preprocess

import (
	"slices"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// macro is a macro's definition.
type macro struct {
	body []token.Token
	// params counts the variable arguments as one.
	params                 int
	isFunction, isVariadic bool
	// isDynamic marks __LINE__ and its like, which have no body.
	isDynamic bool
	// active is set while the macro's expansion is being read.
	active bool
}

// macroSlot is what the preprocessor knows of an identifier.
type macroSlot struct {
	macro *macro
	// settled says that the predefined macros need no longer be searched.
	settled bool
}

// lookup returns the macro that a name stands for, or nil.
func (p *Preprocessor) lookup(name *token.Name) *macro {
	if slot := p.macros.At(name); slot.settled {
		return slot.macro
	}
	var m *macro
	if isDynamic(name.Text) {
		m = &macro{isDynamic: true}
	} else if definition, ok := p.config.Predefined(name.Text); ok {
		l := p.lexerFor(definition, 0)
		m = p.parseMacro(&l)
	}
	p.bind(name, m)
	return m
}

func (p *Preprocessor) bind(name *token.Name, m *macro) { *p.macros.At(name) = macroSlot{m, true} }

// Define acts on a -D option: NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
func (p *Preprocessor) Define(option string) {
	name, value, found := strings.Cut(option, "=")
	if !found {
		value = "1"
	}
	p.define(p.commandLine(name + " " + value))
}

// Undefine acts on a -U option.
func (p *Preprocessor) Undefine(name string) { p.undefine(p.commandLine(name)) }

func (p *Preprocessor) commandLine(text string) *lexer {
	p.checkSize(0, len(text))
	l := p.lexerFor(text, p.log.Files.Add("<command line>", &source.Text{Data: text}, 0).Base)
	l.detached = false
	return &l
}

// macroName reads the name in a directive, or returns a token without one.
func (p *Preprocessor) macroName(l *lexer) token.Token {
	t := l.next()
	if t.Kind != token.Ident || t.Is("defined") {
		p.log.Errorf(t.Pos, "macro name must be an identifier")
		t.Name = nil
	}
	return t
}

func (p *Preprocessor) undefine(l *lexer) {
	if t := p.macroName(l); t.Name != nil {
		p.bind(t.Name, nil)
	}
}

func (p *Preprocessor) define(l *lexer) {
	t := p.macroName(l)
	if t.Name == nil {
		return
	}
	m := p.parseMacro(l)
	// Sources often define M_PI or FLT_MAX for themselves, which merits no warning.
	if old := p.macros.At(t.Name).macro; old != nil && m != nil && !old.equal(m) {
		if _, predefined := p.config.Predefined(t.Name.Text); !predefined {
			p.log.Warnf(source.MacroRedefined, t.Pos, "'%s' macro redefined", t)
		}
	}
	p.bind(t.Name, m)
}

func (m *macro) equal(other *macro) bool {
	return m.isFunction == other.isFunction && m.params == other.params &&
		slices.EqualFunc(m.body, other.body, func(a, b token.Token) bool { return a.Kind == b.Kind && a.Name == b.Name })
}

// parseMacro reads what follows a macro's name. It returns nil after an error.
func (p *Preprocessor) parseMacro(l *lexer) *macro {
	m := p.macroSlab.New()
	var params []*token.Name
	if m.isFunction = l.skipPrefix("("); m.isFunction {
		var ok bool
		if params, ok = p.parseParams(l, m); !ok {
			return nil
		}
	}
	m.params = len(params)
	body := p.buffer()
	for t := l.next(); t.Kind != token.EOF; t = l.next() {
		if i := slices.Index(params, t.Name); i >= 0 {
			t.Kind, t.Param = token.MacroParam, uint16(i)
		}
		body = append(body, t)
		p.spend(t.Pos, 1+len(params)/16)
		p.checkHeld(t.Pos, len(body))
	}
	m.body = p.bodySlab.Copy(body)
	p.held += len(body)
	p.release(body)
	if !p.checkBody(m) {
		return nil
	}
	return m
}

func (p *Preprocessor) parseParams(l *lexer, m *macro) (params []*token.Name, ok bool) {
	t := l.next()
	if t.Kind == token.RParen {
		return nil, true
	}
	for len(params) < maxMacroParams {
		switch {
		case t.Kind == token.Ellipsis:
			params = append(params, p.names.Intern("__VA_ARGS__"))
		case t.Kind == token.Ident && !slices.Contains(params, t.Name):
			params, t = append(params, t.Name), l.next()
		default:
			p.log.Errorf(t.Pos, "expected a new macro parameter name")
			return nil, false
		}
		if m.isVariadic = t.Kind == token.Ellipsis; m.isVariadic {
			t = l.next()
		}
		if t.Kind != token.Comma || m.isVariadic {
			if t.Kind != token.RParen {
				p.log.Errorf(t.Pos, "expected ')' in macro parameter list")
			}
			return params, t.Kind == token.RParen
		}
		p.spend(t.Pos, len(params)/16)
		t = l.next()
	}
	p.log.Errorf(t.Pos, "a macro may have at most %d parameters", maxMacroParams)
	return nil, false
}

func (p *Preprocessor) checkBody(m *macro) bool {
	for i, t := range m.body {
		isLast := i == len(m.body)-1
		switch {
		case t.Kind == token.HashHash && (i == 0 || isLast):
			p.log.Errorf(t.Pos, "'##' cannot appear at either end of a macro expansion")
		case t.Kind == token.Hash && m.isFunction && (isLast || m.body[i+1].Kind != token.MacroParam):
			p.log.Errorf(t.Pos, "'#' is not followed by a macro parameter")
		default:
			continue
		}
		return false
	}
	return true
}
