package spirv

import (
	"gocl/compiler/builtins"
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// SPV_KHR_untyped_pointers has instructions name the type that they access. An untyped
// pointer is one to void here, and its instructions become their typed twins.

func untypedPointerType(storageClass uint32) *typ {
	t := leafType(spv.OpTypePointer, ir.Pointer(spaceOf(storageClass)))
	t.elem = &typ{op: spv.OpTypeVoid, ir: ir.Void}
	return t
}

// pointeeOr returns what a pointer type points to, or accessed if it does not say.
func (t *typ) pointeeOr(accessed *typ) *typ {
	if pointee := t.pointee(); pointee.op != spv.OpTypeVoid {
		return pointee
	}
	return accessed
}

// newOperation takes an instruction's operands, and moves the type of an untyped access chain to base.
func (r *reader) newOperation(in instruction, t *typ, name id) operation {
	o := operation{instruction: in, typ: t, id: name}
	switch in.op {
	case spv.OpUntypedAccessChainKHR, spv.OpUntypedInBoundsAccessChainKHR:
		o.base, o.instruction = r.typeOf(in.word(0)), instruction{spv.OpAccessChain, in.from(1).words}
	case spv.OpUntypedPtrAccessChainKHR, spv.OpUntypedInBoundsPtrAccessChainKHR:
		o.base, o.instruction = r.typeOf(in.word(0)), instruction{spv.OpPtrAccessChain, in.from(1).words}
	}
	return o
}

// baseOf returns the type at which an access chain starts.
func (b *body) baseOf(o operation) *typ {
	if pointee := b.lookUp(o.word(0)).typ.pointee(); o.base == nil {
		return pointee
	}
	return o.base
}

// contentsOf returns a variable's type, and its initialiser if it has one.
func (r *reader) contentsOf(variable instruction) (t *typ, initializer []id) {
	t, rest := r.typeOf(variable.word(0)).pointee(), variable.from(3)
	if variable.op == spv.OpUntypedVariableKHR {
		t, rest = r.typeOf(rest.word(0)), rest.from(1)
	}
	return t, rest.words
}

// pointingTo gives an untyped pointer the type that a built-in takes, and leaves other arguments alone.
func (a argument) pointingTo(t ir.Type) argument {
	if a.typ.Pointer && a.typ.Kind == builtins.Void {
		a.typ = builtinType(t, true).PointerIn(a.typ.Space)
	}
	return a
}

// untypedAsyncCopy copies elements as vectors of the same size.
func (b *body) untypedAsyncCopy(o operation) *ir.Value {
	size := b.integer(o.word(3))
	if size == 0 || size > 128 || size&(size-1) != 0 {
		refuse("%v cannot copy elements of %d bytes", o.op, size)
	}
	element := ir.Int(8 * int(min(size, 8))).Vector(int(max(size/8, 1)))
	return b.asyncCopy(o, b.argument(o.word(1), true).pointingTo(element), b.argument(o.word(2), true).pointingTo(element), o.from(4))
}

// passedByValue returns the type of a parameter that has the attribute ByVal.
func (p parameter) passedByValue() *typ {
	t := p.typ.pointee()
	if t.op == spv.OpTypeVoid { // as llvm-spirv 21 writes it, against the extension's rules
		refuse("the parameter %%%d is passed by value through an untyped pointer; turn SPV_KHR_untyped_pointers off", p.id)
	}
	return t
}
