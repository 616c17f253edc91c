package ptx

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
)

// A callee takes its parameters in registers. Its result lies in parameter space, a register's
// width for each lane, since the driver inlines any function that returns several registers.

const (
	// resultName is a function's own result, and answerName that of a call in it.
	resultName, answerName = "result", "answer"
	// callersLanes is a last parameter, for warp operations: the lanes that make the call together.
	callersLanes = "%lanes"
)

type callee struct {
	symbol     string
	takesLanes bool
}

func laneBytes(t ir.Type) int64 {
	if classOf(t) == long {
		return 8
	}
	return 4
}

func declareResult(name string, t ir.Type) string {
	return fmt.Sprintf(".param .align %d .b8 %s[%d]", laneBytes(t), name, laneBytes(t)*int64(t.Lanes))
}

// declareCallee writes a function's heading.
func (e *emitter) declareCallee(f *ir.Function) {
	c := callee{symbol: "f" + number(len(e.callees))}
	c.takesLanes = ir.Holds(f.Blocks, e.isWarpOperation)
	e.callees[f] = c
	var result string
	if f.Result != ir.Void {
		result = "(" + declareResult(resultName, f.Result) + ") "
	}
	var params []string
	for i, param := range f.Params {
		e.results[param.ID].register = "%a" + number(i)
		params = append(params, ".reg "+classOf(param.Type).suffix()+" "+e.results[param.ID].register)
	}
	if c.takesLanes {
		params = append(params, ".reg .b32 "+callersLanes)
	}
	e.functions = fmt.Appendf(e.functions, ".func %s%s(%s)\n", result, c.symbol, strings.Join(params, ","))
}

func (e *emitter) storeResult(t ir.Type, lanes []string) {
	for i, lane := range lanes {
		e.emit("st.param"+classOf(t).suffix(), location(resultName, int64(i)*laneBytes(t)), lane)
	}
}

func (e *emitter) call(v *ir.Value) {
	c := e.callees[v.Callee]
	var args []string
	for _, arg := range v.Args {
		args = append(args, e.register(arg))
	}
	if c.takesLanes {
		args = append(args, e.define(word, "mov.b32", e.active))
	}
	list := "(" + strings.Join(args, ",") + ")"
	if v.Type == ir.Void {
		e.emit("call", c.symbol, list)
		return
	}
	e.code = fmt.Appendf(e.code, "{\n%s;\n", declareResult(answerName, v.Type))
	e.emit("call", "("+answerName+")", c.symbol, list)
	lanes := make([]string, v.Type.Lanes)
	for i := range lanes {
		lanes[i] = e.define(classOf(v.Type), "ld.param"+classOf(v.Type).suffix(), location(answerName, int64(i)*laneBytes(v.Type)))
	}
	e.code = append(e.code, "}\n"...)
	e.results[v.ID] = result{register: lanes[0], lanes: lanes}
}
