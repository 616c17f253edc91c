package parse

import (
	"slices"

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
	packs  []savedPack
	// pushedOverloadable has an entry for each push of #pragma clang attribute.
	pushedOverloadable []bool
}

// savedPack is an entry of the stack of #pragma pack.
type savedPack struct {
	pack  int64
	label *token.Name
}

// pragma obeys the pragma that starts at the current token, and stops at its end.
func (p *Parser) pragma() {
	previous, braces, hadDoubles := p.previous, p.braces, p.hadDoubles
	p.nest()
	p.advance()
	switch name := p.token; name.String() {
	case "unroll":
		p.advance()
		p.unrollCount()
	case "loop", "fp":
		p.clangOptions()
	case "attribute":
		p.attributePragma()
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

// unrollCount reads the count of an unroll pragma, if it has one.
func (p *Parser) unrollCount() {
	hint := &syntax.Unroll{}
	if p.token.Kind != token.PragmaEnd {
		p.log.Attempt(func() { hint.Count = p.conditional() })
	}
	p.unroll = hint
}

// clangOptions reads the {option "(" value ")"} of #pragma clang loop and #pragma clang fp.
func (p *Parser) clangOptions() {
	for p.advance(); p.token.Kind == token.Ident && p.peek().Kind == token.LParen; p.accept(token.RParen) {
		option := p.token
		p.advance()
		if p.advance(); option.Is("unroll_count") {
			p.unrollCount()
			continue
		}
		if option.Is("unroll") {
			p.unroll = &syntax.Unroll{Never: p.token.Is("disable")}
		} else if option.Is("contract") {
			p.noContract = p.token.Is("off")
		}
		if p.token.Kind != token.PragmaEnd {
			p.advance()
		}
	}
}

// attributePragma reads #pragma clang attribute. Of the attributes that it can
// apply, only overloadable has an effect, and that only on functions.
func (p *Parser) attributePragma() {
	for ; p.token.Kind != token.PragmaEnd && p.token.Kind != token.EOF; p.advance() {
		switch last := len(p.pushedOverloadable) - 1; {
		case p.token.Is("push"):
			p.pushedOverloadable = append(p.pushedOverloadable, false)
		case last < 0:
		case p.token.Is("pop"):
			p.pushedOverloadable = p.pushedOverloadable[:last]
		case p.token.Is("overloadable") || p.token.Is("__overloadable__"):
			p.pushedOverloadable[last] = true
		}
	}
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

// packPragma reads: pack(), pack(n), pack(push), pack(push, n) or pack(pop). A label may follow push or pop.
func (p *Parser) packPragma() {
	p.advance()
	if p.accept(token.LParen) && p.token.Kind == token.RParen {
		p.pack = 0
	}
	action, depth := token.Token{}, len(p.packs)
	for ; p.token.Kind == token.Ident || p.token.Kind == token.Number; p.accept(token.Comma) {
		switch t := p.token; {
		case t.Is("push"):
			action, p.packs = t, append(p.packs, savedPack{pack: p.pack})
		case t.Kind == token.Ident && action.Is("push"):
			p.packs[len(p.packs)-1].label = t.Name
		case t.Is("pop") && p.peek().Kind == token.Comma:
			action = t
		case t.Is("pop") || t.Kind == token.Ident && action.Is("pop"):
			p.popPack(t)
		case t.Kind == token.Number:
			if action.Is("pop") && len(p.packs) == depth {
				p.popPack(action)
			}
			if n, err := token.ParseInteger(t.Name.Text); err == nil && n.Value <= 16 && n.Value&(n.Value-1) == 0 {
				p.pack = int64(n.Value)
			} else {
				p.log.Warnf(t.Pos, "#pragma pack takes 1, 2, 4, 8 or 16")
			}
		}
		p.advance()
	}
}

// popPack goes back to before the last push, or the last that has a label.
func (p *Parser) popPack(which token.Token) {
	for i, saved := range slices.Backward(p.packs) {
		if which.Is("pop") || saved.label == which.Name {
			p.pack, p.packs = saved.pack, p.packs[:i]
			return
		}
	}
}
