package spirv

import (
	"strconv"
	"strings"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// intrinsic writes an instruction, or calls a function of Intel's compiler, as ir.Assembly describes.
func (e *emitter) intrinsic(v *ir.Value) id {
	if v.Op == ir.OpOutput {
		return e.emit(spv.OpCompositeExtract, e.typeOf(v), e.vectors[v.Args[0]], uint32(v.Index))
	}
	a := v.Assembly
	operands, types := e.intrinsicOperands(v)
	op := spv.OpFunctionCall
	if number, err := strconv.ParseUint(a.Text, 10, 16); err == nil {
		op = spv.Op(number)
		e.enable(op)
	}
	if v.Type == ir.Void {
		e.code.add(op, operands...)
		return 0
	}
	t := v.Type.Vector(len(a.Outputs))
	if op == spv.OpFunctionCall {
		operands = append([]id{e.importFunction(a.Text, e.valueType(t), types)}, operands...)
	}
	result := e.emit(op, e.valueType(t), operands...)
	if !t.IsVector() {
		return result
	}
	e.vectors[v] = result
	return e.emit(spv.OpCompositeExtract, e.typeOf(v), result, 0)
}

// intrinsicOperands joins inputs into vectors. It gives the types of those that are numbers.
func (e *emitter) intrinsicOperands(v *ir.Value) (operands []uint32, types []id) {
	constraints := strings.Split(v.Assembly.Constraints, ",")[len(v.Assembly.Outputs):]
	for i := 0; i < len(v.Args); i++ {
		switch arg := v.Args[i]; {
		case constraints[i] == "n":
			operands = append(operands, uint32(arg.Bits))
		case arg.Type.IsPointer() && v.Type == ir.Void:
			operands = append(operands, e.pointerTo(v.Args[len(v.Args)-1].Type, arg))
		case arg.Type.IsPointer():
			operands = append(operands, e.pointerTo(v.Type, arg))
		default:
			lanes := []id{e.operand(arg)}
			for ; i+1 < len(v.Args) && constraints[i+1] == "v"; i++ {
				lanes = append(lanes, e.operand(v.Args[i+1]))
			}
			whole, t := lanes[0], e.valueType(arg.Type.Vector(len(lanes)))
			if len(lanes) > 1 {
				whole = e.emit(spv.OpCompositeConstruct, t, lanes...)
			}
			operands, types = append(operands, whole), append(types, t)
		}
	}
	return operands, types
}

// enable declares what an intrinsic's instruction needs.
func (m *module) enable(op spv.Op) {
	switch op {
	case spv.OpSubgroupBlockReadINTEL, spv.OpSubgroupBlockWriteINTEL:
		m.extend("SPV_INTEL_subgroups")
		m.require(spv.CapabilitySubgroupBufferBlockIOINTEL)
	case spv.OpSubgroupShuffleDownINTEL, spv.OpSubgroupShuffleUpINTEL:
		m.extend("SPV_INTEL_subgroups")
		m.require(spv.CapabilitySubgroupShuffleINTEL)
	default:
		m.require(spv.CapabilityGroups)
	}
}

func (m *module) importFunction(symbol string, result id, parameters []id) id {
	key := "import " + symbol
	if m.declared[key] == 0 {
		function := m.newID()
		m.declared[key] = function
		m.require(spv.CapabilityLinkage)
		m.decorate(function, append(appendText([]uint32{spv.DecorationLinkageAttributes}, symbol), spv.LinkageTypeImport)...)
		signature := m.declare(spv.OpTypeFunction, append([]id{result}, parameters...)...)
		m.imports.add(spv.OpFunction, result, function, spv.FunctionControlNone, signature)
		for _, t := range parameters {
			m.imports.add(spv.OpFunctionParameter, t, m.newID())
		}
		m.imports.add(spv.OpFunctionEnd)
	}
	return m.declared[key]
}
