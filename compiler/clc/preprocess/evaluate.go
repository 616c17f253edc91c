package preprocess

import (
	"gocl/compiler/clc/token"
)

// number is a value in an #if, where every integer has 64 bits.
type number struct {
	bits     uint64
	unsigned bool
}

func truth(holds bool) number {
	if holds {
		return number{bits: 1}
	}
	return number{}
}

// evaluator computes the expression of an #if. Its methods take whether the
// operand's value matters, since 0 && 1/0 is valid.
type evaluator struct {
	*Preprocessor
	token  token.Token
	failed bool
}

func (p *Preprocessor) evaluate() bool {
	e := evaluator{Preprocessor: p}
	e.advance()
	value := e.conditional(true)
	if e.token.Kind != token.EOF {
		e.fail("expected an operator in the preprocessor expression")
	}
	return value.bits != 0 && !e.failed
}

func (e *evaluator) advance() { e.token = e.expanded() }

func (e *evaluator) fail(message string) {
	if !e.failed {
		e.log.Errorf(e.token.Pos, "%s", message)
	}
	e.failed = true
}

func (e *evaluator) expect(kind token.Kind) {
	if e.token.Kind != kind {
		e.fail("expected '" + kind.String() + "' in the preprocessor expression")
	}
	e.advance()
}

func (e *evaluator) conditional(live bool) number {
	value := e.binary(1, live)
	if e.token.Kind != token.Question {
		return value
	}
	e.nest(e.token.Pos)
	e.advance()
	yes := e.conditional(live && value.bits != 0)
	e.expect(token.Colon)
	no := e.conditional(live && value.bits == 0)
	e.nesting--
	if value.bits != 0 {
		no.bits = yes.bits
	}
	return number{no.bits, yes.unsigned || no.unsigned}
}

func (e *evaluator) binary(precedence int, live bool) number {
	x := e.unary(live)
	for op := e.token.Kind; op.Precedence() >= precedence; op = e.token.Kind {
		e.advance()
		decided := op == token.AndAnd && x.bits == 0 || op == token.OrOr && x.bits != 0
		y := e.binary(op.Precedence()+1, live && !decided)
		if (op == token.Slash || op == token.Percent) && y.bits == 0 {
			if y.bits = 1; live {
				e.fail("division by zero in the preprocessor expression")
			}
		}
		x = apply(op, x, y)
	}
	return x
}

func apply(op token.Kind, x, y number) number {
	unsigned := x.unsigned || y.unsigned && op != token.Shl && op != token.Shr
	switch op {
	case token.AndAnd:
		return truth(x.bits != 0 && y.bits != 0)
	case token.OrOr:
		return truth(x.bits != 0 || y.bits != 0)
	case token.Eq, token.Ne, token.Lt, token.Le, token.Gt, token.Ge:
		if unsigned {
			return truth(token.Compare(op, x.bits, y.bits))
		}
		return truth(token.Compare(op, int64(x.bits), int64(y.bits)))
	}
	return number{token.Apply(op, x.bits, y.bits, !unsigned), unsigned}
}

func (e *evaluator) unary(live bool) (value number) {
	t := e.token
	e.nest(t.Pos)
	switch t.Kind {
	case token.Plus, token.Minus, token.Tilde, token.Not:
		e.advance()
		value = prefix(t.Kind, e.unary(live))
	case token.LParen:
		e.advance()
		value = e.conditional(live)
		e.expect(token.RParen)
	default:
		value = e.primary()
		e.advance()
	}
	e.nesting--
	return value
}

func prefix(op token.Kind, x number) number {
	switch op {
	case token.Minus:
		x.bits = -x.bits
	case token.Tilde:
		x.bits = ^x.bits
	case token.Not:
		return truth(x.bits == 0)
	}
	return x
}

func (e *evaluator) primary() number {
	switch t := e.token; {
	case t.Is("defined"):
		inParentheses := e.accept(token.LParen)
		if name := e.raw(); name.Kind == token.Ident && (!inParentheses || e.accept(token.RParen)) {
			return truth(e.lookup(name.Name) != nil)
		}
		e.fail("'defined' needs a macro name")
	case t.Kind == token.Ident:
		return truth(t.Is("true"))
	case t.Kind == token.CharLiteral:
		value, err := token.ParseChar(t.Name.Text)
		if err != nil {
			e.fail(err.Error())
		}
		return number{bits: uint64(value)}
	case t.Kind == token.Number:
		literal, err := token.ParseInteger(t.Name.Text)
		if err != nil {
			e.fail(err.Error())
		}
		return number{literal.Value, literal.Unsigned || int64(literal.Value) < 0}
	default:
		e.fail("expected a value in the preprocessor expression")
	}
	return number{}
}
