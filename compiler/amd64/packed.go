package amd64

import (
	"slices"

	"gocl/compiler/amd64/x86"
	"gocl/compiler/ir"
)

// Where all the way from loads to a store stays in bytes or words, the lanes
// stay packed as they are in memory, and take a quarter or half of the instructions.

// packedOps has the instructions for bytes and for words.
var packedOps = map[ir.Op][2]*x86.VecOp{
	ir.OpAdd: {x86.VPADDB, x86.VPADDW}, ir.OpSub: {x86.VPSUBB, x86.VPSUBW},
	ir.OpAnd: {x86.VPAND, x86.VPAND}, ir.OpOr: {x86.VPOR, x86.VPOR}, ir.OpXor: {x86.VPXOR, x86.VPXOR},
	ir.OpMinU: {x86.VPMINUB, x86.VPMINUW}, ir.OpMaxU: {x86.VPMAXUB, x86.VPMAXUW},
	ir.OpMinS: {x86.VPMINSB, x86.VPMINSW}, ir.OpMaxS: {x86.VPMAXSB, x86.VPMAXSW},
}

// packedShape returns the number of registers that a packed vector takes, and
// the bytes in each; the number is zero for a type that is not packed.
func (l *lowering) packedShape(t ir.Type) (count, bytes int) {
	if !t.IsInt() || t.Bits() >= 32 || t.Size() < 16 {
		return 0, 0
	}
	bytes = min(t.Size(), l.bytes)
	return t.Size() / bytes, bytes
}

func (l *lowering) loadPacked(v *ir.Value, a address) {
	if count, bytes := l.packedShape(v.Type); count > 0 && !v.HasEffect() {
		l.forms[v.ID].packed = l.eachPart(count, func(i int) virtual {
			return l.pure(vector, func(e *emitter, d []x86.Reg, u []x86.Operand) {
				e.Vec(x86.VMOVUPS, x86.Vec{Bytes: bytes, R: d[0], M: e.at(a.plus(i*bytes), u)})
			}, a.uses()...)
		})
	}
}

// storePacked reports whether the value has a packed form.
func (l *lowering) storePacked(value *ir.Value, a address) bool {
	count, bytes := l.packedShape(value.Type)
	if count == 0 {
		return false
	}
	packed := l.packedOf(value, value.Type)
	for i, part := range packed {
		l.effect(func(e *emitter, _ []x86.Reg, u []x86.Operand) {
			e.storeVector(bytes, e.at(a.plus(i*bytes), u), u[0].Base, a.streams)
		}, a.uses(inRegister(part))...)
	}
	return len(packed) > 0
}

// packedOf returns a value, cut to a narrow type, in packed form, or nothing.
func (l *lowering) packedOf(v *ir.Value, t ir.Type) parts {
	count, _ := l.packedShape(t)
	switch {
	case v.IsConst():
		return l.eachPart(count, func(int) virtual { return l.filled(t.Elem().Size(), v.Bits&t.Mask()) })
	case v.Block != l.block || v.Type.Bits() < t.Bits():
		return nil
	case v.Op == ir.OpZExt || v.Op == ir.OpSExt || v.Op == ir.OpTrunc && v.Type == t:
		return l.packedOf(v.Args[0], t)
	case v.Type != t && l.uses[v.ID] > 1:
		return nil // it is not remembered, so it must not be asked for twice
	case v.Type == t && l.forms[v.ID].packed != nil:
		return l.forms[v.ID].packed
	}
	packed := parts{}
	if op, operands := packedForm(v, t); op != nil {
		if x := l.packedOf(operands[0], t); len(x) > 0 {
			for i, y := range l.packedOf(operands[1], t) {
				packed = append(packed, l.binary(op, x[i], y))
			}
		}
	}
	if v.Type == t {
		l.forms[v.ID].packed = packed
	}
	return packed
}

// packedForm returns the instruction that computes v, cut to a narrow type, from two values cut likewise.
func packedForm(v *ir.Value, t ir.Type) (op *x86.VecOp, operands []*ir.Value) {
	size := t.Bits() / 16
	extends := func(v *ir.Value, how ir.Op) bool {
		return !slices.ContainsFunc(v.Args, func(x *ir.Value) bool { return x.Op != how || x.Args[0].Type != t })
	}
	if op = packedOps[v.Op][size]; op == nil || v.Op < ir.OpMinS || v.Type == t {
		return op, v.Args
	}
	// A minimum or a maximum of wider lanes.
	switch inner := v.Args[0]; {
	case v.Op <= ir.OpMinU && v.Args[1].IsInt(int64(t.Mask())) && inner.Op == ir.OpAdd && extends(inner, ir.OpZExt):
		return [2]*x86.VecOp{x86.VPADDUSB, x86.VPADDUSW}[size], inner.Args
	case v.Op == ir.OpMaxS && v.Args[1].IsInt(0) && inner.Op == ir.OpSub && extends(inner, ir.OpZExt):
		return [2]*x86.VecOp{x86.VPSUBUSB, x86.VPSUBUSW}[size], inner.Args
	case extends(v, ir.OpSExt):
		return op, v.Args
	}
	return nil, nil
}
