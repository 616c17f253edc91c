package check

import (
	"math"
	"math/bits"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// assigned is assignable, for a conversion that the source leaves implicit.
func (c *Checker) assigned(x *tree.Expr, t types.Type) *tree.Expr {
	c.warnOfConversion(x, t)
	return c.assignable(x, t)
}

// warnOfConversion looks for a constant that an implicit conversion changes.
func (c *Checker) warnOfConversion(x *tree.Expr, to types.Type) {
	from := x.Type
	if x.Op != tree.Const || from.Core == to.Core || !from.IsArithmetic() || !to.IsArithmetic() || to.Kind == types.Bool {
		return
	}
	converted := foldConvert(from, to, x.Bits)
	switch {
	case from.Kind.IsInt() && to.Kind.IsInt():
		// Masks and hexadecimal digits mean their bits, whatever the sign.
		changesSign := x.Literal == tree.Decimal && from.Kind.IsSigned() && converted != x.Bits
		if significantBits(x) > 8*to.Size() || changesSign {
			c.warnIfLive(source.ConstantConversion, x.Pos, "implicit conversion from '%v' to '%v' changes %v to %v",
				from, to.Plain(), numberOf(from, x.Bits), numberOf(to, converted))
		}
	case x.Literal == tree.NoLiteral || to.Kind == types.Half:
	case from.Kind.IsFloat() && to.Kind.IsInt() && foldConvert(to, from, converted) != x.Bits:
		c.warnIfLive(source.LiteralConversion, x.Pos, "implicit conversion from '%v' to '%v' changes %v to %v",
			from, to.Plain(), numberOf(from, x.Bits), numberOf(to, converted))
	case from.Kind.IsInt() && !isNegative(x) && bits.Len64(x.Bits)-bits.TrailingZeros64(x.Bits) > significandBits[to.Kind]:
		c.warnIfLive(source.IntToFloat, x.Pos, "implicit conversion from '%v' to '%v' changes %d to %.0f", from, to.Plain(), x.Bits, floatOf(to, converted))
	}
}

var significandBits = [...]int{types.Float: 24, types.Double: 53}

func significantBits(x *tree.Expr) int64 {
	if isNegative(x) {
		return int64(bits.Len64(^x.Bits)) + 1
	}
	return int64(bits.Len64(x.Bits))
}

// numberOf returns a constant in a form to print.
func numberOf(t types.Type, bits uint64) any {
	switch {
	case t.Kind == types.Double:
		return floatOf(t, bits)
	case t.Kind.IsFloat():
		return float32(floatOf(t, bits))
	case t.Kind.IsSigned():
		return int64(bits)
	}
	return bits
}

func (c *Checker) warnOfRange(e *syntax.Expr, value float64) {
	if math.IsInf(value, 0) {
		c.log.Warnf(source.LiteralRange, e.Pos, "%s is too large for its type, and becomes infinite", e.Name.Text)
	}
}

func (c *Checker) warnOfPointers(x *tree.Expr, to types.Type) {
	w := source.IncompatiblePointers
	if a, b := x.Type.Elem, to.Elem; a.IsInteger() && b.IsInteger() && a.Size() == b.Size() && a.Kind != types.Bool && b.Kind != types.Bool {
		if w = source.PointerSign; a.Const && !b.Const || a.Volatile && !b.Volatile {
			w = source.DiscardedQualifiers
		}
	}
	c.log.Warnf(w, x.Pos, "incompatible pointer types: converting '%v' to '%v'", x.Type, to.Plain())
}

func (c *Checker) warnOfCast(pos source.Pos, x *tree.Expr, to types.Type) {
	switch from := x.Type; {
	case from.Kind == types.Pointer && to.IsInteger() && to.Kind != types.Bool && to.Size() < from.Size() && from.Elem.Space == ir.Global:
		c.log.Warnf(source.PointerToInt, pos, "cast from '%v' to the smaller type '%v'", from, to)
	case to.Kind == types.Pointer && from.IsInteger() && from.Kind != types.Bool && from.Size() < to.Size() && to.Elem.Space == ir.Global &&
		x.Op == tree.Var:
		c.log.Warnf(source.IntToPointer, pos, "cast to '%v' from the smaller type '%v'", to, from.Plain())
	}
}

func (c *Checker) warnOfReturn(e *syntax.Expr, x *tree.Expr) {
	c.warnOfBounds(e, x)
	if e = unparen(e); x.Op != tree.AddressOf || e.Kind != syntax.Ident && e.Op != token.And {
		return
	}
	for x = x.X; x.Op == tree.Member || x.Op == tree.Element; {
		x = x.X
	}
	if x.Op == tree.Var && x.Var.Space == ir.Private && c.function.Type.Elem.Kind == types.Pointer {
		c.log.Warnf(source.ReturnsStackAddress, e.Pos, "the address of '%s' is returned, but the variable ends with the function", x.Var.Name)
	}
}
