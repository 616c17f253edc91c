package amdgpu

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
)

// assembly writes inline assembly, or the call of an intrinsic, and returns its first output.
func (e *emitter) assembly(v *ir.Value) string {
	a := v.Assembly
	var outputs, parameters, arguments []string
	for _, t := range a.Outputs {
		outputs = append(outputs, e.typeName(t))
	}
	for _, arg := range v.Args {
		parameters, arguments = append(parameters, e.typeName(arg.Type)), append(arguments, e.typed(arg))
	}
	result := "void"
	if len(outputs) == 1 {
		result = outputs[0]
	} else if len(outputs) > 1 {
		result = "{" + strings.Join(outputs, ", ") + "}"
	}
	callee := "@" + a.Text
	if a.IsIntrinsic {
		e.intrinsics["declare "+result+" "+callee+"("+strings.Join(parameters, ", ")+")\n"] = true
	} else {
		callee = "asm " + effect(v) + quoted([]byte(a.Text)) + ", " + quoted([]byte(a.Constraints))
	}
	call := fmt.Sprintf("call %s %s(%s) %s", result, callee, strings.Join(arguments, ", "), callAttributes(v))
	switch len(outputs) {
	case 0:
		e.emit("%s", call)
		return ""
	case 1:
		return e.define("%s", call)
	}
	e.tuples[v] = result + " " + e.define("%s", call)
	return e.output(v, 0)
}

func (e *emitter) output(assembly *ir.Value, index int32) string {
	return e.define("extractvalue %s, %d", e.tuples[assembly], index)
}

func effect(v *ir.Value) string {
	if v.HasEffect() {
		return "sideeffect "
	}
	return ""
}

// callAttributes lets LLVM move and merge assembly that only computes.
func callAttributes(v *ir.Value) string {
	if v.HasEffect() || v.Assembly.IsIntrinsic {
		return "convergent nounwind"
	}
	return "convergent nounwind readnone"
}

// quoted returns bytes as a string of LLVM's.
func quoted(data []byte) string {
	const hexDigits = "0123456789ABCDEF"
	text := append(make([]byte, 0, 3*len(data)+2), '"')
	for _, b := range data {
		if b >= ' ' && b <= '~' && b != '"' && b != '\\' {
			text = append(text, b)
		} else {
			text = append(text, '\\', hexDigits[b>>4], hexDigits[b&15])
		}
	}
	return string(append(text, '"'))
}
