package parse

import (
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
)

// pragmas is the state that pragmas have set for the current token.
type pragmas struct {
	noContract bool
	// doubles says that cl_khr_fp64 is enabled, and hadDoubles that it was at the previous token.
	doubles, hadDoubles bool
	// unroll waits for the next statement.
	unroll *syntax.Unroll
	pack   int64
	packs  []int64
}

// pragma obeys the pragma that starts at the current token, and stops at its end.
func (p *Parser) pragma() {
	previous, braces, hadDoubles := p.previous, p.braces, p.hadDoubles
	p.nest()
	p.advance()
	switch name := p.token; name.String() {
	case "unroll":
		p.advance()
		hint := &syntax.Unroll{}
		if p.token.Kind != token.PragmaEnd {
			p.log.Attempt(func() { hint.Count = p.conditional() })
		}
		p.unroll = hint
	case "nounroll":
		p.unroll = &syntax.Unroll{Never: true}
	case "pack":
		p.packPragma()
	case "FP_CONTRACT":
		p.advance()
		p.noContract = p.token.Is("OFF")
	case "EXTENSION":
		p.extensionPragma()
	}
	for p.token.Kind != token.PragmaEnd && p.token.Kind != token.EOF {
		p.token = p.read()
	}
	p.nesting--
	p.previous, p.braces, p.hadDoubles = previous, braces, hadDoubles
}

// extensionPragma reads: EXTENSION name : behaviour. It has little to do, since
// what a device supports is usable without it.
func (p *Parser) extensionPragma() {
	p.advance()
	switch name := p.token; {
	case !p.accept(token.Ident) || !p.accept(token.Colon) || !p.token.Is("enable") && !p.token.Is("disable"):
		p.log.Warnf(p.token.Pos, "expected 'name : enable' or 'name : disable'; the pragma is ignored")
	case !name.Is("all") && !p.config.HasExtension(name.Name.Text):
		p.log.Warnf(name.Pos, "unknown or unsupported OpenCL extension '%s'; the pragma is ignored", name)
	case name.Is("all") || name.Is("cl_khr_fp64"):
		p.doubles = p.token.Is("enable")
	}
}

// packPragma reads: pack(), pack(n), pack(push), pack(push, n) or pack(pop).
func (p *Parser) packPragma() {
	p.advance()
	if p.accept(token.LParen) && p.token.Kind == token.RParen {
		p.pack = 0
	}
	for ; p.token.Kind == token.Ident || p.token.Kind == token.Number; p.accept(token.Comma) {
		switch t := p.token; {
		case t.Is("push"):
			p.packs = append(p.packs, p.pack)
		case t.Is("pop") && len(p.packs) > 0:
			p.pack, p.packs = p.packs[len(p.packs)-1], p.packs[:len(p.packs)-1]
		case t.Kind == token.Number:
			if n, err := token.ParseInteger(t.Name.Text); err == nil && n.Value <= 16 && n.Value&(n.Value-1) == 0 {
				p.pack = int64(n.Value)
			} else {
				p.log.Warnf(t.Pos, "#pragma pack takes 1, 2, 4, 8 or 16")
			}
		}
		p.advance()
	}
}
