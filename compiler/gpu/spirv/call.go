package spirv

import (
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// Each function chooses for itself what its pointers point to, so a call casts its
// arguments to the callee's types, and a pointer is returned as one to bytes.

type callee struct {
	id         id
	parameters []id // their types
}

func (e *emitter) resultType(t ir.Type) id {
	switch {
	case t == ir.Void:
		return e.declare(spv.OpTypeVoid)
	case t.IsPointer():
		return e.pointerType(t.Space, e.valueType(ir.I8))
	}
	return e.valueType(t)
}

// cast gives a value, which only for a pointer makes a difference, another type.
func (e *emitter) cast(to, from, value id) id {
	if to == from {
		return value
	}
	return e.emit(spv.OpBitcast, to, value)
}

func (e *emitter) call(v *ir.Value) id {
	c, result := e.callees[v.Callee], e.resultType(v.Type)
	operands := []id{c.id}
	for i, arg := range v.Args {
		operands = append(operands, e.cast(c.parameters[i], e.typeOf(arg), e.operand(arg)))
	}
	call := e.emit(spv.OpFunctionCall, result, operands...)
	if v.Type == ir.Void {
		return 0
	}
	return e.cast(e.typeOf(v), result, call)
}

// ret takes no result where the end of a function cannot be reached.
func (e *emitter) ret(result *ir.Value) {
	switch t := e.f.Result; {
	case t == ir.Void:
		e.code.add(spv.OpReturn)
	case result == nil:
		e.code.add(spv.OpUnreachable)
	default:
		e.code.add(spv.OpReturnValue, e.cast(e.resultType(t), e.typeOf(result), e.operand(result)))
	}
}
