package ir

import (
	"slices"
	"strconv"
	"strings"

	"gocl/target"
)

// Assembly is the code of an OpAssembly or an OpMemoryAssembly. It never changes,
// so copies of a value share it. Its operands are numbered with the outputs first.
//
// Text and Constraints have LLVM's syntax, which one back end then passes on as it is.
//
// For SPIR-V there are only intrinsics, which the built-in library writes. Text is an opcode in decimal,
// or the symbol of a function to import. The outputs are the lanes of the result. An input's constraint
// is "r" to start an operand, "v" for a further lane of that, or "n" for a literal.
type Assembly struct {
	ISA target.ISA
	// Text has ${n} for operand n, ${:uid} for a number that differs in each copy, and $$ for a dollar.
	Text string
	// Constraints has one for each output ("=r"), for each input ("r", or "0" to share
	// that output's register) and for each clobbered register ("~{vcc}"), between commas.
	Constraints string
	// Outputs are scalars. The first is the operation's own result, and OpOutput reads the others.
	Outputs []Type
	// IsIntrinsic says that Text is no code, but names a function of the vendor's compiler.
	IsIntrinsic bool
	// SeesGroups says that the code may notice which work-items share its group or sub-group.
	SeesGroups bool
}

// Constraint returns the constraint of an operand.
func (a *Assembly) Constraint(operand int) string { return strings.Split(a.Constraints, ",")[operand] }

// IsImmediate reports whether a constraint asks for a constant.
func IsImmediate(constraint string) bool {
	return slices.Contains([]string{"n", "i", "I", "J", "A", "B", "C", "DA", "DB"}, constraint)
}

// Result returns the type of the operation itself.
func (a *Assembly) Result() Type {
	if len(a.Outputs) == 0 {
		return Void
	}
	return a.Outputs[0]
}

func (v *Value) wellTypedAssembly() bool {
	if v.Op == OpOutput {
		a := v.Args[0].Assembly
		return a != nil && v.Block == v.Args[0].Block && v.Index > 0 && int(v.Index) < len(a.Outputs) && v.Type == a.Outputs[v.Index]
	}
	a := v.Assembly
	return a != nil && v.Type == a.Result() && strings.Count(a.Constraints, ",")+1 >= len(a.Outputs)+len(v.Args) &&
		!slices.ContainsFunc(a.Outputs, func(t Type) bool { return !t.isNumber() || t.IsVector() }) &&
		!slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Type.IsVector() })
}

func (op Op) holdsAssembly() bool { return op == OpAssembly || op == OpMemoryAssembly }

// assemblyISAs gives the instruction sets their names in both the text and the serial form.
var assemblyISAs = [...]string{target.PTX: "ptx", target.SPIRV: "spirv", target.AMDGPU: "amdgpu"}

func (c *codec) assembly(pointer **Assembly) {
	w, a := &c.wire, record(c, pointer)
	isa := assemblyISAs[a.ISA]
	texts(w, &isa, &a.Text, &a.Constraints)
	list(w, &a.Outputs, w.typ)
	w.bools(&a.IsIntrinsic, &a.SeesGroups)
	if !c.reading {
		return
	}
	index := slices.Index(assemblyISAs[:], isa)
	if index <= 0 {
		c.refuse("%q is no kind of assembly", isa)
	}
	a.ISA = target.ISA(index)
}

// assembly writes (ptx "text" "constraints" outputs... [intrinsic] [groups]).
func (p *printer) assembly(a *Assembly) {
	p.printf(" (%s %q %q", assemblyISAs[a.ISA], a.Text, a.Constraints)
	for _, t := range a.Outputs {
		p.printf(" %v", t)
	}
	if a.IsIntrinsic {
		p.printf(" intrinsic")
	}
	if a.SeesGroups {
		p.printf(" groups")
	}
	p.printf(")")
}

func (p *parser) assembly() *Assembly {
	quoted := func() string {
		text, err := strconv.Unquote(p.token)
		if err != nil {
			p.fail("found %q, expected a string", p.token)
		}
		p.next()
		return text
	}
	p.expect("(")
	a := &Assembly{ISA: target.ISA(p.oneOf(assemblyISAs[:])), Text: quoted(), Constraints: quoted()}
	for !p.accept(")") {
		switch {
		case p.accept("intrinsic"):
			a.IsIntrinsic = true
		case p.accept("groups"):
			a.SeesGroups = true
		default:
			a.Outputs = append(a.Outputs, p.typ())
		}
	}
	return a
}
