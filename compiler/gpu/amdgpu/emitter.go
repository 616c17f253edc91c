package amdgpu

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gocl/compiler/gpu"
	"gocl/compiler/ir"
)

// emitter writes the instructions of a kernel, and first of its callees.
//
// Where our IR gives any value, LLVM's gives poison or has no meaning at all.
// So no-wrap and finite flags are dropped, and such results are frozen.
type emitter struct {
	privateSpace int
	generation   int
	code         []byte
	names        []string // by value ID
	temporaries  int
	callees      map[*ir.Function]string // their symbols
	variables    map[*ir.Variable]string
	intrinsics   map[string]bool // their declarations
	// tuples holds the typed results of assembly with several outputs.
	tuples map[*ir.Value]string
	// nullBit is shortNull, or zero for the sake of inline assembly.
	nullBit uint64
	err     error
}

func (e *emitter) emit(format string, args ...any) {
	e.code = append(fmt.Appendf(append(e.code, "  "...), format, args...), '\n')
}

// define writes an instruction and returns the name of its result.
func (e *emitter) define(format string, args ...any) string {
	e.temporaries++
	name := "%t" + strconv.Itoa(e.temporaries)
	e.emit("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// intrinsic calls one of LLVM's, whose result has the type of its operands.
// Each extra is a further, constant argument.
func (e *emitter) intrinsic(flags, name string, t ir.Type, operands []*ir.Value, extras ...string) string {
	var arguments, parameters []string
	for _, operand := range operands {
		arguments = append(arguments, e.typed(operand))
	}
	arguments = append(arguments, extras...)
	for _, argument := range arguments {
		parameter, _, _ := strings.Cut(argument, " ")
		parameters = append(parameters, parameter)
	}
	function := fmt.Sprintf("%s @llvm.%s.%v", e.typeName(t), name, t)
	e.intrinsics["declare "+function+"("+strings.Join(parameters, ", ")+")\n"] = true
	return e.define("call %s%s(%s)", flags, function, strings.Join(arguments, ", "))
}

func (e *emitter) typeName(t ir.Type) string {
	switch {
	case t.IsPointer():
		space := [...]int{ir.Private: e.privateSpace, ir.Global: 1, ir.Constant: 1, ir.Local: 3, ir.Generic: 0}[t.Space]
		return "ptr addrspace(" + strconv.Itoa(space) + ")"
	case t.IsFloat():
		return [...]string{"half", "float", "double"}[t.Kind-ir.KindF16]
	}
	return "i" + strconv.Itoa(t.Bits())
}

// name returns a scalar as an operand; for a constant vector, one of its lanes.
func (e *emitter) name(v *ir.Value) string {
	switch t := v.Type; {
	case v.Op == ir.OpVariable:
		return e.variables[v.Variable]
	case !gpu.IsLiteral(v):
		return e.names[v.ID]
	case t.Kind == ir.KindF16:
		return fmt.Sprintf("0xH%04X", v.Bits)
	case t.Kind == ir.KindF32 && math.IsNaN(v.Float()):
		return fmt.Sprintf("bitcast (i32 %d to float)", v.Bits) // as a double, it might lose its payload
	case t.IsFloat():
		return fmt.Sprintf("0x%016X", math.Float64bits(v.Float()))
	case t.IsPointer():
		return e.pointerConstant(t, v.Bits)
	}
	return strconv.FormatInt(v.Signed(), 10)
}

func (e *emitter) typed(v *ir.Value) string { return e.typeName(v.Type) + " " + e.name(v) }

func (e *emitter) freeze(t ir.Type, name string) string {
	return e.define("freeze %s %s", e.typeName(t), name)
}

func (e *emitter) choose(condition string, t ir.Type, ifTrue, ifFalse string) string {
	return e.define("select i1 %s, %s %s, %[2]s %[4]s", condition, e.typeName(t), ifTrue, ifFalse)
}

// value writes the instructions for one value, and returns its name if it has one.
func (e *emitter) value(v *ir.Value) string {
	switch op := v.Op; {
	case op == ir.OpBuild: // its users read its operands
		return ""
	case op == ir.OpLoad:
		return e.load(v)
	case op == ir.OpCall:
		return e.call(v)
	case v.Type.IsVector():
		return e.unsupported(v)
	case op.Is(ir.IntegerOp):
		return e.integer(v)
	case op.Is(ir.FloatOp | ir.Approximation):
		return e.float(v)
	case op.IsComparison():
		return e.compare(v)
	case op.IsConversion():
		return e.convert(v)
	case op == ir.OpSelect:
		return e.choose(e.name(v.Args[0]), v.Type, e.name(v.Args[1]), e.name(v.Args[2]))
	case v.Assembly != nil:
		return e.assembly(v)
	case op == ir.OpOutput:
		return e.output(v.Args[0], v.Index)
	case op == ir.OpExtract:
		return e.lane(v.Args[0], int(v.Index))
	case op.Is(ir.MemoryOp), op == ir.OpArgument, op == ir.OpLocalArgument:
		return e.memory(v)
	}
	return e.group(v)
}

func (e *emitter) unsupported(v *ir.Value) string {
	if e.err == nil {
		e.err = fmt.Errorf("%v of type %v was not lowered", v.Op, v.Type)
	}
	return ""
}

func (e *emitter) compare(v *ir.Value) string {
	x, predicate := v.Args[0], v.Op
	if gpu.IsShortPointer(x.Type) && (predicate == ir.OpLtU || predicate == ir.OpLeU) {
		predicate = predicate.Twin() // so that a loop may step below address zero
	}
	return e.define("%s %s, %s", mnemonics[predicate], e.typed(x), e.name(v.Args[1]))
}

func (e *emitter) group(v *ir.Value) string {
	switch v.Op {
	case ir.OpLocalID:
		return e.define("call i32 @gocl.local_id(i32 %d)", v.Index)
	case ir.OpLaunchGroup:
		return e.define("call i32 @gocl.group_id(i32 %d)", v.Index)
	case ir.OpSubGroupLane:
		return e.define("call i32 @gocl.lane()")
	case ir.OpBarrier:
		e.barrier("barrier", max(v.Scope, ir.ScopeWorkGroup))
		return ""
	case ir.OpSubGroupBarrier:
		e.barrier("sub_group_barrier", max(v.Scope, ir.ScopeSubGroup))
		return ""
	case ir.OpBallot:
		return e.define("call i64 @gocl.ballot(%s)", e.typed(v.Args[0]))
	case ir.OpClock:
		return e.clock()
	case ir.OpShuffle:
		return e.shuffle(v.Args[0], v.Args[1])
	}
	return e.unsupported(v)
}

// clock reads the device's real-time counter, since that of cycles has only 20 bits on some families.
func (e *emitter) clock() string {
	if e.generation < 11 {
		e.intrinsics["declare i64 @llvm.amdgcn.s.memrealtime()\n"] = true
		return e.define("call i64 @llvm.amdgcn.s.memrealtime()")
	}
	const getRealTime = 0x83
	e.intrinsics["declare i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32)\n"] = true
	return e.define("call i64 @llvm.amdgcn.s.sendmsg.rtn.i64(i32 %d)", getRealTime)
}

func (e *emitter) barrier(function string, scope ir.Scope) {
	e.fence(ir.OrderRelease, scope)
	e.emit("call void @gocl.%s()", function)
	e.fence(ir.OrderAcquire, scope)
}

func (e *emitter) shuffle(x, lane *ir.Value) string {
	word := func(name string) string { return e.define("call i32 @gocl.shuffle(i32 %s, %s)", name, e.typed(lane)) }
	if x.Type == ir.I32 {
		return word(e.name(x))
	}
	words := e.define("bitcast %s to <2 x i32>", e.typed(x))
	for i := range 2 {
		taken := word(e.define("extractelement <2 x i32> %s, i32 %d", words, i))
		words = e.define("insertelement <2 x i32> %s, i32 %s, i32 %d", words, taken, i)
	}
	return e.define("bitcast <2 x i32> %s to i64", words)
}
