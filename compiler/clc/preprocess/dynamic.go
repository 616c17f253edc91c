package preprocess

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gocl/compiler/clc/token"
)

// isDynamic reports whether a name is a macro whose value depends on where it is used.
func isDynamic(name string) bool {
	switch name {
	case "__LINE__", "__FILE__", "__COUNTER__", "__INCLUDE_LEVEL__", "__DATE__", "__TIME__",
		"__TIMESTAMP__", "__BASE_FILE__", "__FILE_NAME__", "__is_identifier",
		"__has_include", "__has_include_next", "__has_builtin", "__has_attribute", "__has_feature", "__has_extension",
		"__has_c_attribute", "__has_declspec_attribute", "__has_warning":
		return true
	}
	return false
}

// dynamic returns the value of such a macro.
func (p *Preprocessor) dynamic(name token.Token) token.Token {
	kind, text := token.Number, "0"
	switch name.Name.Text {
	case "__LINE__":
		text = strconv.Itoa(p.log.Files.Position(name.Pos).Line)
	case "__COUNTER__":
		text = strconv.Itoa(p.counter)
		p.counter++
	case "__INCLUDE_LEVEL__":
		text = strconv.Itoa(p.file.depth)
	case "__FILE__":
		kind, text = token.StringLiteral, quote(p.log.Files.Position(name.Pos).Name)
	case "__FILE_NAME__":
		kind, text = token.StringLiteral, quote(filepath.Base(p.log.Files.Position(name.Pos).Name))
	case "__BASE_FILE__":
		kind, text = token.StringLiteral, quote(p.baseName)
	case "__TIMESTAMP__":
		kind, text = token.StringLiteral, quote(p.now().Format(time.ANSIC))
	case "__DATE__":
		kind, text = token.StringLiteral, p.now().Format(`"Jan _2 2006"`)
	case "__TIME__":
		kind, text = token.StringLiteral, p.now().Format(`"15:04:05"`)
	default:
		if p.query(name) {
			text = "1"
		}
	}
	value := p.literal(kind, text, name.Pos)
	inheritSpace(&value, name)
	return value
}

func quote(text string) string { return `"` + escape(text) + `"` }

func (p *Preprocessor) now() time.Time {
	if p.started.IsZero() {
		p.started = time.Now()
	}
	return p.started
}

// UsesClock reports whether a macro that gives the time was expanded so far.
func (p *Preprocessor) UsesClock() bool { return !p.started.IsZero() }

// query reads the operand of a __has_ macro and answers it.
func (p *Preprocessor) query(name token.Token) (holds bool) {
	p.nest(name.Pos)
	valid := p.accept(token.LParen)
	if valid && strings.HasPrefix(name.Name.Text, "__has_include") {
		var file headerName
		file, valid = p.headerName()
		holds = valid && p.find(file, name.Is("__has_include_next")) != nil
	} else if valid {
		operand := p.raw()
		valid = operand.Kind == token.Ident || operand.Kind == token.StringLiteral && name.Is("__has_warning")
		if name.Is("__is_identifier") {
			holds = valid && operand.Name.Keyword == token.Ident
		} else {
			holds = valid && p.config.Has(strings.TrimPrefix(name.Name.Text, "__has_"), operand.Name.Text)
		}
	}
	if !valid || !p.accept(token.RParen) {
		p.log.Errorf(name.Pos, "'%s' needs one operand in parentheses", name)
	}
	p.nesting--
	return holds
}
