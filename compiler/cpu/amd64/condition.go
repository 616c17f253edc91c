package amd64

import (
	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
)

// condition is a Bool that an instruction computes into the flags for itself,
// since the allocator keeps no flags between instructions.
type condition struct {
	uses []use
	test func(e *emitter, u []x86.Operand) x86.Cond
}

func (c condition) not() condition {
	return condition{c.uses, func(e *emitter, u []x86.Operand) x86.Cond { return c.test(e, u).Not() }}
}

// condition tests a scalar Bool. One from another block stays a register, which
// is cheaper to keep than its operands.
func (l *lowering) condition(v *ir.Value) condition {
	if v.Block == l.Block {
		if c := l.fusedCondition(v); c.test != nil {
			return c
		}
	}
	return condition{[]use{anywhere(l.scalar(v))}, func(e *emitter, u []x86.Operand) x86.Cond {
		e.compareWith(4, u[0], 0)
		return x86.NotEqual
	}}
}

func (l *lowering) fusedCondition(v *ir.Value) condition {
	switch {
	case v.Op == ir.OpAny || v.Op == ir.OpAll:
		if complement := l.complementOf(v.Args[0]); complement != nil {
			return l.maskTest(complement, v.Op == ir.OpAny).not()
		}
		return l.maskTest(l.PartsOf(v.Args[0]), v.Op == ir.OpAll)
	case v.Op.Is(ir.IntegerComparison):
		return l.comparison(v.Op, v.Args[0], v.Args[1])
	case v.Op.IsComparison():
		return l.maskTest(parts{l.forms[v.ID].spread}, false)
	case v.Op == ir.OpXor && v.Args[1].IsInt(1):
		return l.condition(v.Args[0]).not()
	}
	return condition{}
}

var integerConditions = map[ir.Op]struct{ straight, swapped x86.Cond }{
	ir.OpEq: {x86.Equal, x86.Equal}, ir.OpNe: {x86.NotEqual, x86.NotEqual},
	ir.OpLtS: {x86.Less, x86.Greater}, ir.OpLeS: {x86.LessEqual, x86.GreaterEqual},
	ir.OpLtU: {x86.Below, x86.Above}, ir.OpLeU: {x86.BelowEqual, x86.AboveEqual},
}

func (l *lowering) comparison(op ir.Op, x, y *ir.Value) condition {
	size, holds := laneBytes(x.Type), integerConditions[op]
	if x.IsConst() {
		x, y, holds.straight, holds.swapped = y, x, holds.swapped, holds.straight
	}
	if n, ok := immediate(y); ok {
		return condition{[]use{anywhere(l.scalar(x))}, func(e *emitter, u []x86.Operand) x86.Cond {
			e.compareWith(size, u[0], n)
			return holds.straight
		}}
	}
	return condition{[]use{anywhere(l.scalar(x)), anywhere(l.scalar(y))}, func(e *emitter, u []x86.Operand) x86.Cond {
		if u[0].Memory {
			e.Op(x86.CMP, size, u[1].Base, u[0])
			return holds.swapped
		}
		e.Op(x86.CMP, size, u[0].Base, u[1])
		return holds.straight
	}}
}

func (e *emitter) compareWith(size int, x x86.Operand, n int32) {
	if n == 0 && !x.Memory {
		e.Op(x86.TEST, size, x.Base, x)
		return
	}
	e.OpImm(x86.CMP, size, x, n)
}

func (l *lowering) materialize(c condition) virtual {
	return l.pure(general, func(e *emitter, d []x86.Reg, u []x86.Operand) {
		e.Set(c.test(e, u), x86.RAX)
		e.Op(x86.MOVZXB, 4, d[0], x86.R(x86.RAX))
	}, c.uses...)
}

// maskTest holds if all the lanes of a mask are active, or else if any is.
func (l *lowering) maskTest(mask parts, all bool) condition {
	combine := ir.OpOr
	if all {
		combine = ir.OpAnd
	}
	if halves := l.unjoined(mask); halves != nil {
		mask = halves
	}
	for len(mask) > 1 {
		mask = l.EachPart(len(mask)/2, func(i int) virtual { return l.logic(combine, mask[2*i], mask[2*i+1]) })
	}
	return condition{[]use{inRegister(mask[0])}, func(e *emitter, u []x86.Operand) x86.Cond { return e.testMask(u[0].Base, all) }}
}

func (e *emitter) testMask(mask x86.Reg, all bool) x86.Cond {
	switch {
	case e.avx512:
		e.rm(x86.KORTESTW, mask, x86.R(mask))
		if all {
			return x86.Below // the carry flag
		}
	case all:
		e.readMask(x86.RAX, mask)
		e.compareWith(4, x86.R(x86.RAX), 0xff)
		return x86.Equal
	default:
		e.readMask(x86.RAX, mask)
		e.compareWith(4, x86.R(x86.RAX), 0)
	}
	return x86.NotEqual
}

// readMask copies one part of a mask to a general register, a bit for each lane.
func (e *emitter) readMask(to, mask x86.Reg) {
	op := x86.VMOVMSKPS
	if e.avx512 {
		op = x86.KMOVWToGeneral
	}
	e.rm(op, to, x86.R(mask))
}

func (l *lowering) maskBits(mask parts) virtual {
	uses := make([]use, len(mask))
	for i, part := range mask {
		uses[i] = inRegister(part)
	}
	return l.pure(general, func(e *emitter, d []x86.Reg, u []x86.Operand) {
		e.readMask(d[0], u[0].Base)
		for i := 1; i < len(u); i++ {
			e.readMask(x86.RAX, u[i].Base)
			e.Shift(x86.SHL, 8, x86.RAX, uint8(i*e.lanes()))
			e.Op(x86.OR, 8, d[0], x86.R(x86.RAX))
		}
	}, uses...)
}
