package ptx

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"gocl/compiler/ir"
	"gocl/target"
)

const (
	dynamicName = "dynamic"
	// maxStaticShared is all that the driver allows outside dynamic shared memory.
	maxStaticShared = 48 << 10
)

// placement is a variable's address. Symbols are numbered, so that no name from
// the source reaches the driver's parser.
type placement struct {
	symbol string
	offset int64
}

// declarations is the text that declares a kernel's variables.
type declarations struct {
	module, entry []byte
	localBytes    int64
}

// usedVariables lists the variables in the order of their first use.
func usedVariables(f *ir.Function) (variables []*ir.Variable, localArguments bool) {
	seen := make([]bool, f.NumValues())
	note := func(v *ir.Value) {
		if v != nil && v.Op == ir.OpVariable && !seen[v.ID] {
			seen[v.ID], variables = true, append(variables, v.Variable)
		}
	}
	for _, b := range f.Blocks {
		for v := range b.All {
			localArguments = localArguments || v.Op == ir.OpLocalArgument
			for _, arg := range v.Args {
				note(arg)
			}
		}
	}
	return variables, localArguments
}

func (e *emitter) declareVariables(f *ir.Function) (*declarations, error) {
	variables, usesDynamic := usedVariables(f)
	d := &declarations{}
	e.variables = make(map[*ir.Variable]placement, len(variables))
	for _, variable := range variables {
		if variable.Space == ir.Local {
			d.localBytes = target.AlignUp(d.localBytes, variable.Align)
			e.variables[variable] = placement{dynamicName, d.localBytes}
			d.localBytes += max(variable.Layout.Size, 1)
		}
	}
	d.localBytes = target.AlignUp(d.localBytes, target.LocalAlign)
	// Static variables tell the driver what cannot alias, and how many groups fit.
	static := d.localBytes <= maxStaticShared
	if !static {
		usesDynamic, e.dynamicStart = true, d.localBytes
	}

	dynamicAlign := int64(target.LocalAlign)
	for i, variable := range variables {
		symbol := "v" + strconv.Itoa(i)
		switch {
		case variable.Space == ir.Local && !static:
			dynamicAlign = max(dynamicAlign, variable.Align)
			continue
		case variable.Space == ir.Local || variable.Space == ir.Private:
			d.entry = fmt.Appendf(d.entry, "%s .align %d .b8 %s[%d];\n",
				stateSpace(variable.Space), variable.Align, symbol, max(variable.Layout.Size, 1))
		case variable.Space == ir.Constant && len(variable.Pointers) == 0:
			d.module = appendConstant(d.module, symbol, variable)
		default:
			return nil, fmt.Errorf("ptx: variable %s belongs in the program's segment", variable.Name)
		}
		e.variables[variable] = placement{symbol: symbol}
	}
	if usesDynamic {
		d.module = fmt.Appendf(d.module, ".extern .shared .align %d .b8 %s[];\n", dynamicAlign, dynamicName)
	}
	return d, nil
}

// appendConstant puts a table in global memory: the constant bank would
// serialise a warp whose threads read different entries.
func appendConstant(text []byte, symbol string, variable *ir.Variable) []byte {
	text = fmt.Appendf(text, ".global .align %d .b32 %s[%d]", max(variable.Align, 4), symbol, max(variable.Layout.Size+3, 4)/4)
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
