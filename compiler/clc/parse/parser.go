// Package parse turns tokens into syntax, by recursive descent. Of meaning it
// knows only what the grammar needs: which names are types.
package parse

import (
	"gocl/compiler/clc/slab"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
)

// maxNesting bounds the parser's recursion.
const maxNesting = 10_000

// Config is the parser's environment.
type Config struct {
	// Next yields the preprocessed tokens.
	Next func() token.Token
	// IsType reports whether a name that the source has not declared is a type.
	IsType func(*token.Name) bool
	// HasExtension reports whether #pragma OPENCL EXTENSION may name one.
	HasExtension func(name string) bool
}

// Parser reads a translation unit, a declaration at a time.
type Parser struct {
	config Config
	log    *source.Log

	token token.Token
	// ahead is the token after that, if peek read it.
	ahead    token.Token
	hasAhead bool
	previous token.Token
	// braces counts those that are open before the current token.
	braces, nesting int
	stringBytes     int

	// isType tells typedef names from other declared names.
	isType token.Scopes[bool]
	// labels gives those that __label__ declares a name of their own.
	labels token.Scopes[*token.Name]
	pragmas

	exprs       nodes[syntax.Expr]
	stmts       nodes[syntax.Stmt]
	decls       nodes[syntax.Decl]
	declarators nodes[syntax.Declarator]
}

// nodes allocates nodes and lists of them. A list grows on a stack, then is copied out.
type nodes[T any] struct {
	slab.Slab[T]
	lists slab.Slab[*T]
	stack []*T
}

func (n *nodes[T]) startList() int { return len(n.stack) }

func (n *nodes[T]) add(node *T) { n.stack = append(n.stack, node) }

func (n *nodes[T]) endList(start int) []*T {
	list := n.lists.Copy(n.stack[start:])
	n.stack = n.stack[:start]
	return list
}

func (n *nodes[T]) reset() {
	n.Reset()
	n.lists.Reset()
}

// New returns a parser at the start of a translation unit.
func New(log *source.Log, config Config) *Parser {
	p := &Parser{config: config, log: log}
	p.advance()
	return p
}

// Next returns the next external declaration, or nil after the last. Its nodes
// are overwritten by the call after.
func (p *Parser) Next() (decl *syntax.Decl) {
	p.exprs.reset()
	p.stmts.reset()
	p.decls.reset()
	p.declarators.reset()
	for decl == nil && p.token.Kind != token.EOF {
		p.unroll = nil
		if !p.accept(token.Semicolon) {
			p.recovering(func() { decl = p.declaration() })
		}
	}
	if decl != nil {
		decl.EnablesDoubles = p.hadDoubles
	}
	return decl
}

func (p *Parser) advance() {
	p.previous, p.hadDoubles = p.token, p.doubles
	switch p.token.Kind {
	case token.LBrace:
		p.braces++
	case token.RBrace:
		p.braces = max(p.braces-1, 0)
	}
	for p.token = p.read(); p.token.Kind == token.Pragma; p.token = p.read() {
		p.pragma()
	}
}

func (p *Parser) read() token.Token {
	if p.hasAhead {
		p.hasAhead = false
		return p.ahead
	}
	t := p.config.Next()
	if t.Kind == token.Ident {
		t.Kind = t.Name.Keyword
	}
	return t
}

// peek returns the token after the current one.
func (p *Parser) peek() token.Token {
	p.ahead = p.read()
	p.hasAhead = true
	return p.ahead
}

func (p *Parser) accept(kind token.Kind) bool {
	found := p.token.Kind == kind
	if found {
		p.advance()
	}
	return found
}

// skipExtension skips __extension__, which only silences warnings that are never given.
func (p *Parser) skipExtension() {
	for p.token.Kind == token.Extension {
		p.advance()
	}
}

func (p *Parser) expect(kind token.Kind) {
	if !p.accept(kind) {
		p.expected("'" + kind.String() + "'")
	}
}

// endStatement expects a semicolon. If only that is missing from a line, parsing goes on.
func (p *Parser) endStatement() {
	if p.token.Kind != token.Semicolon && (p.token.Flags&token.StartsLine != 0 || p.token.Kind == token.RBrace) {
		p.log.Errorf(p.previous.Pos, "expected ';' after '%s'", p.previous)
		return
	}
	p.expect(token.Semicolon)
}

func (p *Parser) identifier() *token.Name {
	if !p.accept(token.Ident) {
		p.expected("an identifier")
	}
	return p.previous.Name
}

func (p *Parser) fail(format string, args ...any) { p.log.Failf(p.token.Pos, format, args...) }

func (p *Parser) expected(what string) {
	switch t := p.token; {
	case t.Kind == token.EOF:
		p.log.Fatalf(p.previous.Pos, "expected %s at the end of the input", what)
	case t.Kind == token.Stray && len(t.Name.Text) > 1:
		p.fail("missing terminating quote")
	case t.Kind == token.Stray:
		p.fail("expected %s before %+q", what, t.Name.Text[0])
	case t.Kind == token.Asm:
		p.fail("inline assembly is not supported")
	}
	p.fail("expected %s before '%s'", what, p.token)
}

// recovering calls parse. After a syntax error it skips the rest of the statement or declaration.
func (p *Parser) recovering(parse func()) {
	braces, nesting, scopes, blocks := p.braces, p.nesting, p.isType.Depth(), p.labels.Depth()
	exprs, stmts, decls, declarators := p.exprs.startList(), p.stmts.startList(), p.decls.startList(), p.declarators.startList()
	if p.log.Attempt(parse) {
		return
	}
	p.nesting = nesting
	for p.labels.Depth() > blocks {
		p.labels.Close()
	}
	for p.isType.Depth() > scopes {
		p.isType.Close()
	}
	p.exprs.endList(exprs)
	p.stmts.endList(stmts)
	p.decls.endList(decls)
	p.declarators.endList(declarators)
	for p.token.Kind != token.EOF && (p.token.Kind != token.RBrace || p.braces > braces || braces == 0) {
		p.advance()
		if last := p.previous.Kind; p.braces <= braces && (last == token.Semicolon || last == token.RBrace) {
			return
		}
	}
}

func (p *Parser) nest() {
	if p.nesting++; p.nesting > maxNesting {
		p.log.Fatalf(p.token.Pos, "the limit of %d levels of nesting is exceeded", maxNesting)
	}
}

// startsType reports whether a token can start declaration specifiers.
func (p *Parser) startsType(t token.Token) bool {
	if t.Kind != token.Ident {
		return t.Kind.IsSpecifier()
	}
	if isType, declared := p.isType.Lookup(t.Name); declared {
		return isType
	}
	return p.config.IsType(t.Name)
}
