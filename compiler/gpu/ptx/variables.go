package ptx

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"gocl/compiler/gpu"
	"gocl/compiler/ir"
	"gocl/target"
)

const (
	dynamicName = "dynamic"
	// maxStaticShared is all that the driver allows outside dynamic shared memory.
	maxStaticShared = 48 << 10
)

// declareVariables returns the declarations that go in the function, and takes all addresses.
// Symbols are numbered, so that no name from the source reaches the driver's parser.
func (e *emitter) declareVariables(memory *gpu.Memory) (own []byte) {
	usesDynamic := memory.HasLocalArguments
	e.variables = make(map[*ir.Variable]result, len(memory.Variables))
	// Static variables tell the driver what cannot alias, and how many groups fit.
	static := memory.LocalBytes <= maxStaticShared
	if !static {
		usesDynamic, e.dynamicStart = true, memory.LocalBytes
	}

	var frame string
	if e.frames != nil {
		own = fmt.Appendf(own, ".shared .align %d .b8 frames[%d];\n", frameAlign, e.frames.stride*e.frames.items())
		frame = e.ownFrame("frames")
	}
	dynamicAlign := int64(target.LocalAlign)
	for i, variable := range memory.Variables {
		symbol, offset := "v"+strconv.Itoa(i), int64(0)
		switch {
		case variable.Space == ir.Private && e.frames != nil:
			e.variables[variable.Variable] = result{register: frame, offset: e.frames.offsets[variable.Variable]}
			continue
		case variable.Space == ir.Local && !static:
			symbol, offset, dynamicAlign = dynamicName, variable.LocalOffset, max(dynamicAlign, variable.Align)
		case variable.Space == ir.Constant:
			if e.constants[variable.Variable] == "" {
				e.constants[variable.Variable] = "c" + strconv.Itoa(len(e.constants))
				e.declarations = appendConstant(e.declarations, e.constants[variable.Variable], variable)
			}
			symbol = e.constants[variable.Variable]
		default:
			own = fmt.Appendf(own, "%s .align %d .b8 %s[%d];\n",
				stateSpace(variable.Space), variable.Align, symbol, variable.Size)
		}
		c := classOf(ir.Pointer(variable.Space))
		address := e.define(c, "mov"+c.unsigned(), symbol)
		if variable.Space == ir.Local && e.packing != nil {
			address = e.ownCopy(variable.Variable, address)
		}
		e.variables[variable.Variable] = result{register: address, offset: offset}
	}
	if usesDynamic {
		e.declarations = fmt.Appendf(e.declarations, ".extern .shared .align %d .b8 %s[];\n", dynamicAlign, dynamicName)
	}
	return own
}

// appendConstant puts a table in global memory: the constant bank would
// serialise a warp whose threads read different entries.
func appendConstant(text []byte, symbol string, variable gpu.Variable) []byte {
	text = fmt.Appendf(text, ".global .align %d .b32 %s[%d]", max(variable.Align, 4), symbol, (variable.Size+3)/4)
	if len(variable.Data) == 0 {
		return append(text, ";\n"...)
	}
	text = append(text, "={"...)
	for at := 0; at < len(variable.Data); at += 4 {
		var bytes [4]byte
		copy(bytes[:], variable.Data[at:])
		text = append(strconv.AppendUint(text, uint64(binary.LittleEndian.Uint32(bytes[:])), 10), ',')
	}
	return append(text[:len(text)-1], "};\n"...)
}
