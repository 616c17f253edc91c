package check

import (
	"slices"
	"strconv"
	"strings"

	"gocl/compiler/clc/asm"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// assemblyStmt builds one assembly statement.
type assemblyStmt struct {
	*Checker
	tree.Assembly
	// names and constraints have one for each operand so far.
	names, constraints []string
}

func (c *Checker) assembly(s *syntax.Stmt) *tree.Stmt {
	written := s.Assembly
	if isHint(written) {
		return c.assemblyHint(s)
	}
	if !asm.Supported(c.ISA) {
		c.fail(s.Pos, "inline assembly is not supported on this device")
	}
	if len(written.Outputs) > ir.MaxLanes {
		c.fail(s.Pos, "assembly can have at most %d outputs", ir.MaxLanes)
	}
	a := c.newAssembly()
	for _, output := range written.Outputs {
		a.addOutput(output)
	}
	for _, input := range written.Inputs {
		a.addInput(input)
	}
	text, err := asm.Translate(c.ISA, written.Template, a.names)
	if err != nil {
		c.fail(s.Pos, "%v", err)
	}
	for i, output := range written.Outputs {
		if output.Constraint[0] == '+' {
			a.Inputs, a.constraints = append(a.Inputs, tree.Input{X: a.Outputs[i], Register: a.Code.Outputs[i]}), append(a.constraints, strconv.Itoa(i))
		}
	}
	for _, clobber := range written.Clobbers {
		a.addClobber(clobber, s.Pos)
	}
	effects := asm.EffectsOf(c.ISA, written.Template)
	a.Code.Text, a.Code.SeesGroups = text, effects.SeesGroups
	a.Memory, a.Volatile = a.Memory || effects.Memory, written.Volatile || len(a.Outputs) == 0
	return a.finish(s.Pos)
}

func (c *Checker) newAssembly() *assemblyStmt {
	return &assemblyStmt{Checker: c, Assembly: tree.Assembly{Code: &ir.Assembly{ISA: c.ISA}}}
}

func (a *assemblyStmt) finish(pos source.Pos) *tree.Stmt {
	a.Code.Constraints = strings.Join(a.constraints, ",")
	checked := a.newStmt(tree.Assemble, pos)
	checked.Assembly = &a.Assembly
	return checked
}

// isHint reports whether a statement has no instruction and leaves its operands as they
// are. Programs write that to hold back an optimiser, and every device takes it.
func isHint(a *syntax.Assembly) bool {
	return strings.TrimSpace(a.Template) == "" &&
		!slices.ContainsFunc(a.Outputs, func(o syntax.Operand) bool { return !strings.HasPrefix(o.Constraint, "+") })
}

func (c *Checker) assemblyHint(s *syntax.Stmt) *tree.Stmt {
	var list []*tree.Stmt
	for _, operand := range slices.Concat(s.Assembly.Outputs, s.Assembly.Inputs) {
		evaluate := c.newStmt(tree.Evaluate, operand.Pos)
		evaluate.X, list = c.value(operand.X), append(list, evaluate)
	}
	if asm.Supported(c.ISA) && slices.Contains(s.Assembly.Clobbers, "memory") {
		barrier := c.newAssembly()
		barrier.Volatile = true
		barrier.addClobber("memory", s.Pos)
		list = append(list, barrier.finish(s.Pos))
	}
	return c.group(list, s.Pos)
}

func (a *assemblyStmt) register(x *tree.Expr, constraint string, pos source.Pos) ir.Type {
	if !x.Type.Kind.IsNumber() && x.Type.Kind != types.Pointer || x.Type.Size() > 8 {
		a.fail(pos, "an operand of assembly must be a pointer, a number or a vector of up to 8 bytes, not '%v'", x.Type)
	}
	register, err := asm.Register(a.ISA, constraint, x.Type.IR())
	if err != nil {
		a.fail(pos, "%v", err)
	}
	// What the code does with an address cannot be followed.
	a.Memory = a.Memory || x.Type.Kind == types.Pointer
	return register
}

func (a *assemblyStmt) addOutput(o syntax.Operand) {
	kind := strings.TrimLeft(o.Constraint, "=+&")
	if o.Constraint == "" || o.Constraint[0] != '=' && o.Constraint[0] != '+' || ir.IsImmediate(kind) {
		a.fail(o.Pos, "'%s' is no constraint for an output", o.Constraint)
	}
	place, constraint := a.changeable(a.expr(o.X), o.Pos), "="+kind
	if strings.Contains(o.Constraint, "&") {
		constraint = "=&" + kind
	}
	a.Outputs, a.Code.Outputs = append(a.Outputs, place), append(a.Code.Outputs, a.register(place, kind, o.Pos))
	a.names, a.constraints = append(a.names, o.Name), append(a.constraints, constraint)
}

func (a *assemblyStmt) addInput(o syntax.Operand) {
	input, constraint := tree.Input{X: a.value(o.X)}, strings.TrimPrefix(o.Constraint, "%")
	if output, isTied := a.tiedOutput(constraint); isTied {
		a.register(input.X, strings.TrimLeft(a.constraints[output], "=&"), o.Pos)
		input.Register, constraint = a.Code.Outputs[output], strconv.Itoa(output)
		if input.Register.Size() < int(input.X.Type.Size()) && !input.X.Type.IsInteger() {
			a.fail(o.Pos, "'%v' does not fit in the register of output %d", input.X.Type, output)
		}
	} else if input.Register = a.register(input.X, constraint, o.Pos); input.X.Type.Kind == types.Pointer {
		input.Register = input.X.Type.IR() // so that the code gets the hardware's own address
	}
	a.Inputs, a.names, a.constraints = append(a.Inputs, input), append(a.names, o.Name), append(a.constraints, constraint)
}

// tiedOutput reads a constraint such as "0" or "[name]".
func (a *assemblyStmt) tiedOutput(constraint string) (output int, isTied bool) {
	for i, name := range a.names[:len(a.Outputs)] {
		if constraint == strconv.Itoa(i) || name != "" && constraint == "["+name+"]" {
			return i, true
		}
	}
	return 0, false
}

func (a *assemblyStmt) addClobber(name string, pos source.Pos) {
	if name = strings.TrimPrefix(name, "%"); !asm.IsRegisterName(name) {
		a.fail(pos, "'%s' is no register that assembly can clobber", name)
	}
	a.Memory, a.constraints = a.Memory || name == "memory", append(a.constraints, "~{"+name+"}")
}
