package preprocess

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// lexer cuts one text into preprocessing tokens.
type lexer struct {
	names *token.Names
	log   *source.Log
	text  string
	at    int
	// base is the position of the text's start or, if the text is in no file,
	// of all its tokens.
	base     source.Pos
	detached bool
	// inDirective makes the end of the line the end of the input.
	inDirective bool
	// isQuiet is set in lines that a condition skips.
	isQuiet, sawNull bool
	flags            token.Flags
}

func (l *lexer) pos() source.Pos {
	if l.detached {
		return l.base
	}
	return l.base + source.Pos(l.at)
}

// peek returns the byte so far ahead, or a line feed past the end.
func (l *lexer) peek(ahead int) byte {
	if l.at+ahead < len(l.text) {
		return l.text[l.at+ahead]
	}
	return '\n'
}

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 || c == '_' || c == '$' || c >= utf8.RuneSelf }

// wideBlank returns the length of the blank beyond ASCII that starts at a place, or zero.
// Text from a web page has no-break spaces, and joined files each bring their byte order mark.
func (l *lexer) wideBlank(at int) int {
	if r, size := utf8.DecodeRuneInString(l.text[at:]); size > 1 && (unicode.IsSpace(r) || r == '\uFEFF') {
		return size
	}
	return 0
}

// continuesWord reports whether a name or a number goes on at a place.
func (l *lexer) continuesWord(at int) bool {
	if at >= len(l.text) {
		return false
	}
	c := l.text[at]
	return (isLetter(c) || isDigit(c)) && (c < utf8.RuneSelf || l.wideBlank(at) == 0)
}

func (l *lexer) next() token.Token {
	l.skipSpace()
	t := token.Token{Pos: l.pos(), Flags: l.flags}
	start, c := l.at, l.peek(0)
	if c == '\n' {
		return t
	}
	l.flags = 0
	switch {
	case c == '"' || c == '\'':
		t.Kind = l.quoted()
	case c == 'L' && (l.peek(1) == '\'' || l.peek(1) == '"'):
		l.at++
		t.Kind = l.quoted()
	case isLetter(c) || l.universalLetter() != "":
		t.Kind, t.Name = token.Ident, l.names.Intern(l.name())
		return t
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		t.Kind = token.Number
		l.skipNumber()
	default:
		if t.Kind = l.punctuator(); t.Kind != token.Stray {
			return t
		}
	}
	t.Name = l.names.Intern(l.text[start:l.at])
	return t
}

// name reads an identifier, in which a universal name is the character that it stands for.
func (l *lexer) name() string {
	var spelt []byte
	for {
		start, end := l.at, l.at
		for l.continuesWord(end) {
			end++
		}
		l.at = end
		switch letter := l.universalLetter(); {
		case letter != "":
			_, length := token.UniversalName(l.text[end+1:])
			spelt, l.at = append(append(spelt, l.text[start:end]...), letter...), end+1+length
		case spelt == nil:
			return l.text[start:end]
		default:
			return string(spelt) + l.text[start:end]
		}
	}
}

// universalLetter returns the letter beyond ASCII that a universal name ahead stands for, if any.
func (l *lexer) universalLetter() string {
	if l.peek(0) == '\\' {
		if r, _ := token.UniversalName(l.text[l.at+1:]); r >= utf8.RuneSelf && !unicode.IsSpace(r) {
			return string(r)
		}
	}
	return ""
}

// skipSpace skips blanks and comments, and outside a directive the ends of lines.
func (l *lexer) skipSpace() {
	for l.at < len(l.text) {
		switch l.text[l.at] {
		case ' ', '\t', '\v', '\f', 0x1a: // DOS editors end a file with 0x1a
			l.at++
		case 0:
			if !l.sawNull && !l.isQuiet {
				l.log.Warnf(source.NullCharacter, l.pos(), "null characters are ignored; UTF-16 needs a byte-order mark")
			}
			l.at, l.sawNull = l.at+1, true
		case '\n':
			if l.inDirective {
				return
			}
			l.at++
			l.flags |= token.StartsLine
		case '/':
			if !l.skipComment() {
				return
			}
		default:
			if l.text[l.at] < utf8.RuneSelf || l.wideBlank(l.at) == 0 {
				return
			}
			l.at += l.wideBlank(l.at)
		}
		l.flags |= token.AfterSpace
	}
}

func (l *lexer) skipPrefix(prefix string) bool {
	found := strings.HasPrefix(l.text[l.at:], prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

// skipComment skips the comment that starts at the slash ahead, if one does.
func (l *lexer) skipComment() bool {
	switch l.peek(1) {
	case '/':
		l.at += len(l.restOfLine())
	case '*':
		length := strings.Index(l.text[l.at+2:], "*/")
		if length < 0 {
			l.log.Fatalf(l.pos(), "unterminated /* comment")
		}
		if nested := strings.Index(l.text[l.at+2:l.at+2+length], "/*"); nested >= 0 && !l.isQuiet && !l.detached {
			l.log.Warnf(source.Comment, l.pos()+source.Pos(2+nested), "'/*' within a comment")
		}
		l.at += length + len("/**/")
	default:
		return false
	}
	return true
}

func (l *lexer) restOfLine() string {
	line, _, _ := strings.Cut(l.text[l.at:], "\n")
	return line
}

// skipLine moves to the end of the line, without making tokens of it.
func (l *lexer) skipLine() {
	for l.at < len(l.text) {
		switch l.text[l.at] {
		case '\n':
			return
		case '"', '\'':
			l.quoted()
		case '/':
			if !l.skipComment() {
				l.at++
			}
		default:
			l.at++
		}
	}
}

func (l *lexer) skipNumber() {
	for l.at++; ; l.at++ {
		c, before := l.peek(0), l.text[l.at-1]|0x20
		isExponentSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !l.continuesWord(l.at) && c != '.' && !isExponentSign {
			return
		}
	}
}

// quoted reads a literal. One that its line does not close is Stray.
func (l *lexer) quoted() token.Kind {
	quote := l.peek(0)
	for l.at++; l.peek(0) != '\n'; l.at++ {
		switch c := l.peek(0); {
		case c == '\\' && l.peek(1) != '\n':
			l.at++
		case c == quote && quote == '"':
			l.at++
			return token.StringLiteral
		case c == quote:
			l.at++
			return token.CharLiteral
		}
	}
	return token.Stray
}

var singles = [128]token.Kind{
	'(': token.LParen, ')': token.RParen, '[': token.LBracket, ']': token.RBracket, '{': token.LBrace, '}': token.RBrace,
	'.': token.Dot, ',': token.Comma, ';': token.Semicolon, ':': token.Colon, '?': token.Question, '#': token.Hash,
	'!': token.Not, '~': token.Tilde, '<': token.Lt, '>': token.Gt, '=': token.Assign, '+': token.Plus, '-': token.Minus,
	'*': token.Star, '/': token.Slash, '%': token.Percent, '&': token.And, '|': token.Or, '^': token.Xor,
}

func (l *lexer) punctuator() token.Kind {
	kind := singles[l.peek(0)]
	l.at++
	switch {
	case kind == token.EOF:
		return token.Stray
	case kind == token.Dot && l.skipPrefix(".."):
		return token.Ellipsis
	case kind == token.Percent && l.skipPrefix(":%:"):
		return token.HashHash
	}
	for {
		longer := extend(kind, l.peek(0))
		if longer == token.EOF {
			return kind
		}
		kind = longer
		l.at++
	}
}

// extend returns the punctuator or digraph that c makes of a shorter one, or EOF.
func extend(kind token.Kind, c byte) token.Kind {
	if c == '=' && kind >= token.Plus && kind <= token.Shr {
		return kind.WithAssignment()
	}
	if c < '#' || c > '>' && c != '|' {
		return token.EOF
	}
	for _, longer := range extensions[kind] {
		if longer.last == c {
			return longer.kind
		}
	}
	return token.EOF
}

var extensions = [token.Break][]struct {
	last byte
	kind token.Kind
}{
	token.Plus:    {{'+', token.Inc}},
	token.Minus:   {{'-', token.Dec}, {'>', token.Arrow}},
	token.And:     {{'&', token.AndAnd}},
	token.Or:      {{'|', token.OrOr}},
	token.Assign:  {{'=', token.Eq}},
	token.Not:     {{'=', token.Ne}},
	token.Hash:    {{'#', token.HashHash}},
	token.Lt:      {{'=', token.Le}, {'<', token.Shl}, {':', token.LBracket}, {'%', token.LBrace}},
	token.Gt:      {{'=', token.Ge}, {'>', token.Shr}},
	token.Colon:   {{'>', token.RBracket}},
	token.Percent: {{'>', token.RBrace}, {':', token.Hash}},
}
