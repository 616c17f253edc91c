package amd64

import (
	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
)

// Halves lie in 32-bit lanes like other narrow numbers, but memory and the conversions have them
// packed into half a register. So that form is kept too, and the lanes die if nothing needs them.

// packedHalves returns the packed form of a value's parts, or nil.
func (l *lowering) packedHalves(v *ir.Value) parts {
	if v.Block != l.Block {
		return nil
	}
	return l.forms[v.ID].halves
}

func (l *lowering) loadHalves(v *ir.Value, a address) {
	if v.Type.Kind != ir.KindF16 || v.HasEffect() {
		return
	}
	l.forms[v.ID].halves = l.EachPart(l.partCount(v.Type), func(i int) virtual {
		return l.loadBytes(a.plus(i*l.bytes/2), l.bytes/2)
	})
}

// storeHalves reports whether the value has a packed form.
func (l *lowering) storeHalves(value *ir.Value, a address) bool {
	if !value.Type.IsVector() {
		return false
	}
	return l.storeParts(l.packedHalves(value), a, l.bytes/2)
}

func (l *lowering) convertHalves(v *ir.Value) parts {
	source := v.Args[0]
	x, packed := l.lanesOf(source), l.packedHalves(source)
	return l.EachPart(len(x), func(i int) virtual {
		if v.Type.Kind == ir.KindF16 {
			half := l.pure(vector, func(e *emitter, d []x86.Reg, u []x86.Operand) {
				e.rvm(x86.VCVTPS2PH, u[0].Base, 0, x86.R(d[0]), 0)
			}, inRegister(x[i]))
			l.forms[v.ID].halves = append(l.forms[v.ID].halves, half)
			return l.unary(x86.VPMOVZXWD, half)
		}
		if packed != nil {
			return l.unary(x86.VCVTPH2PS, packed[i])
		}
		return l.unary(x86.VCVTPH2PS, l.apart(vector, func(e *emitter, d []x86.Reg, u []x86.Operand) {
			e.packWords(d[0], u[0].Base)
		}, inRegister(x[i])))
	})
}
