package ptx

import (
	"gocl/compiler/gpu"
	"gocl/compiler/ir"
)

// A Local or Private pointer is a 32-bit address in its own state space, where
// zero may be a real address. As an integer, and in memory, it is that address
// plus shortPointerBias. Null, which is zero there, thus differs from every real
// pointer, at no cost to accesses.
//
// Global addresses are the same as generic ones, and Constant memory is global.
const shortPointerBias = 1 << 30

func stateSpace(s ir.Space) string {
	return [...]string{ir.Private: ".local", ir.Global: ".global", ir.Constant: ".global", ir.Local: ".shared", ir.Generic: ""}[s]
}

func fitsWord(n int64) bool { return n == int64(int32(n)) }

// splitAddress returns a register, and a constant to add to it.
func (e *emitter) splitAddress(v *ir.Value) (base string, offset int64) {
	switch {
	case v.Op == ir.OpVariable:
		return e.variables[v.Variable].register, e.variables[v.Variable].offset
	case gpu.IsLiteral(v):
		return e.register(v), 0
	}
	return e.results[v.ID].register, e.results[v.ID].offset
}

func (e *emitter) address(v *ir.Value) result {
	base, offset := e.splitAddress(v.Args[0])
	offset += v.Offset
	if gpu.IsShortPointer(v.Type) {
		if len(v.Args) > 1 {
			base = e.define(word, "mad.lo.s32", e.lowWord(v.Args[1]), number(int32(v.Scale)), base)
		}
		return result{register: base, offset: int64(int32(offset))}
	}
	if len(v.Args) > 1 {
		base = e.addScaled(base, v.Args[1], v.Scale)
	}
	// An access takes 32 bits of offset, and adds those of its lanes.
	if offset < -1<<30 || offset > 1<<30 {
		return result{register: e.define(long, "add.s64", base, number(offset))}
	}
	return result{register: base, offset: offset}
}

// addScaled leaves the fusing to the driver, which makes worse code of a mad.wide.
func (e *emitter) addScaled(base string, index *ir.Value, scale int64) string {
	return e.define(long, "add.s64", base, e.scaled(index, scale))
}

func (e *emitter) scaled(index *ir.Value, scale int64) string {
	if scale == 1 {
		return e.operand(index)
	}
	for _, s := range [...]signedness{signed, unsigned} {
		if narrow, ok := extensionOfWord(index, s); ok && fitsWord(scale) && (s == signed || scale >= 0) {
			return e.define(long, "mul.wide"+s.suffix(32), e.operand(narrow), number(scale))
		}
	}
	return e.define(long, "mul.lo.s64", e.operand(index), number(scale))
}

func (e *emitter) castSpace(x *ir.Value, to ir.Space) string {
	pointer, shortNull := e.register(x), number(-e.bias)
	var cast, fromNull, toNull string
	switch {
	case gpu.IsShortPointer(x.Type):
		cast = e.define(long, "cvta"+stateSpace(x.Type.Space)+".u64", e.define(long, "cvt.u64.u32", pointer))
		fromNull, toNull = shortNull, "0"
	case gpu.IsShortPointer(ir.Pointer(to)):
		cast = e.define(word, "cvt.u32.u64", e.define(long, "cvta.to"+stateSpace(to)+".u64", pointer))
		fromNull, toNull = "0", shortNull
	default:
		return pointer
	}
	if gpu.NamesObject(x) {
		return cast
	}
	c := classOf(ir.Pointer(to))
	return e.define(c, "selp"+c.suffix(), toNull, cast, e.define(predicate, "setp.eq"+signed.of(x.Type), pointer, fromNull))
}

func (e *emitter) localArgument(v *ir.Value) string {
	start := e.define(word, "add.s32", e.define(word, "mov.u32", dynamicName), number(e.dynamicStart))
	return e.define(word, "add.s32", start, e.argument(ir.I32, v.Offset))
}
