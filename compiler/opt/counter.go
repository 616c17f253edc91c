package opt

import "gocl/compiler/ir"

// counter is a phi that takes equal steps towards a bound, at which its loop ends.
type counter struct {
	phi, step, bound *ir.Value
	// continues holds the outcomes, of comparing the counter with the bound, that stay in the loop.
	continues outcomes
	signed    bool
}

// counterOf looks at the test in a canonical loop's latch, which may come before or after the step.
func counterOf(loop *ir.Loop) (c counter, ok bool) {
	latch := loop.Latches[0]
	stay, test := stayingSide(loop, latch), latch.Control
	if stay < 0 || !test.Op.Is(ir.IntegerComparison) || test.Args[0].Type.Bits() < 32 {
		return c, false
	}
	tested := test.Args[0]
	if c.bound, c.continues, c.signed = test.Args[1], outcomesOf(test.Op), isSignedComparison(test.Op); stay == 1 {
		c.continues ^= anyOutcome
	}
	if isInvariant(loop, tested) {
		tested, c.bound, c.continues = c.bound, tested, c.continues.mirrored()
	}
	for _, c.phi = range loop.Header.Phis {
		if next := c.phi.Args[loop.Header.PredIndex(latch)]; tested == next || tested == c.phi {
			if c.step = constantStride(c.phi, next); next.Op == ir.OpAdd {
				c.step = stepOf(c.phi, next)
			}
			if c.step != nil {
				return c, isInvariant(loop, c.step) && isInvariant(loop, c.bound) && c.continues != same
			}
		}
	}
	return c, false
}

// constantStride returns the constant by which next lies beyond a pointer, or nil.
func constantStride(pointer, next *ir.Value) *ir.Value {
	if base, offset := ir.SplitOffset(next); base == pointer && offset != 0 {
		return pointer.Block.Func.Int(ir.I64, offset)
	}
	return nil
}

// hasStepsLeft returns a function that tests, at b's place when it is called, whether a
// value of the counter is more than so many steps short of the bound. What does not
// depend on that value is computed at once. A step that is huge, or that leads away
// from the bound, never passes.
func (c counter) hasStepsLeft(b *ir.Builder, steps int) func(value *ir.Value) *ir.Value {
	const maxStep = 1 << 24
	t, step := c.step.Type, c.step
	number := func(v *ir.Value) *ir.Value { return reinterpret(b, t, v) }
	falls := c.continues&less == 0 || c.continues == less|greater && step.IsConst() && step.Signed() < 0
	if falls {
		step = b.Binary(ir.OpSub, b.Int(t, 0), step)
	}
	bound, span, modest := number(c.bound), b.BinaryInt(ir.OpMul, step, int64(steps)), b.BinaryInt(ir.OpLtU, step, maxStep)
	// ahead orders two operands in the direction in which the counter moves.
	ahead := func(op ir.Op, x, y *ir.Value) *ir.Value {
		if falls {
			return b.Binary(op, y, x)
		}
		return b.Binary(op, x, y)
	}
	if c.continues == less|greater {
		span = b.Select(modest, span, b.Int(t, -1))
		return func(value *ir.Value) *ir.Value {
			return b.Binary(ir.OpLtU, span, ahead(ir.OpSub, bound, number(value)))
		}
	}
	// The limit is the bound less the span, or else the type's first value, which nothing comes before.
	first, before, later, earlier := int64(0), ir.OpLtU, ir.OpMaxU, ir.OpMinU
	if c.signed {
		first, before, later, earlier = minSigned(t), ir.OpLtS, ir.OpMaxS, ir.OpMinS
	}
	if falls {
		first, later, span = ^first, earlier, b.Binary(ir.OpSub, b.Int(t, 0), span)
	}
	limit := b.Binary(ir.OpSub, b.Binary(later, bound, b.BinaryInt(ir.OpAdd, span, first)), span)
	limit = b.Select(modest, limit, b.Int(t, first))
	return func(value *ir.Value) *ir.Value { return ahead(before, number(value), limit) }
}
