// Package lower turns a checked tree into IR. It reports no errors.
//
// A variable that keeps its first value becomes that value. Any other is a
// private variable with loads and stores, which the optimiser promotes.
package lower

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
	"gocl/internal/wire"
	"gocl/target"
)

// Config holds the options that change the IR.
type Config struct {
	// Maths goes on floating-point operations and on calls of built-ins, less the
	// flags that do not apply to each.
	Maths ir.Flags
	// WholeProgram drops the functions and constants that no kernel reaches.
	WholeProgram bool
	Detail       Detail
}

// module lowers one translation unit.
type module struct {
	Config
	out     ir.Module
	files   *source.Set
	layouts types.Layouts

	functions map[*tree.Function]*ir.Function
	builtins  map[string]*ir.Function
	variables map[*tree.Variable]*ir.Variable
	// These two hold what is declared for code that may prove unreachable.
	unlistedFunctions map[*ir.Function]*tree.Function
	unlistedVariables map[*ir.Variable]*tree.Variable
	// pending holds the listed functions whose bodies are still to be lowered.
	pending []*tree.Function
	// strings holds the variable for each string literal.
	strings map[string]*ir.Variable
	// names counts the internal variables of each name.
	names map[string]int

	fileIndex map[string]uint16
	line      lineCache
}

// lineCache is the last line that was resolved, since most positions share one.
type lineCache struct {
	start, end source.Pos
	name       string
	pos        ir.Pos
}

// Unit lowers a translation unit that has no errors.
func Unit(unit *tree.Unit, files *source.Set, config Config) *ir.Module {
	m := &module{
		Config: config, files: files, layouts: types.Layouts{},
		functions: map[*tree.Function]*ir.Function{}, builtins: map[string]*ir.Function{},
		variables:         map[*tree.Variable]*ir.Variable{},
		unlistedFunctions: map[*ir.Function]*tree.Function{}, unlistedVariables: map[*ir.Variable]*tree.Variable{},
		strings: map[string]*ir.Variable{}, names: map[string]int{}, fileIndex: map[string]uint16{},
	}
	for _, f := range unit.Functions {
		if f.Body != nil && (f.Kernel != nil || !config.WholeProgram && f.Linkage != ir.Internal) {
			m.listFunction(m.function(f))
		}
	}
	for _, v := range unit.Variables {
		// The host may reach a global variable that no kernel does.
		if v.Linkage != ir.Internal && v.Linkage != ir.Imported && (v.Space == ir.Global || !config.WholeProgram) {
			m.listVariable(m.variable(v))
		}
	}
	for ; len(m.pending) > 0; m.pending = m.pending[1:] {
		if from := m.pending[0]; from.Body != nil {
			m.define(m.functions[from], from)
			m.listUsed(m.functions[from])
		}
	}
	if config.Detail >= Annotated {
		m.out.Texts = files.Texts(m.out.Files)
	}
	return new(m.out)
}

// function returns the declaration of a function, which the module does not list yet.
func (m *module) function(from *tree.Function) *ir.Function {
	f := m.functions[from]
	switch {
	case f != nil:
		return f
	case from.Builtin == nil:
		f = m.signature(from)
	case m.builtins[from.Name] != nil:
		return m.builtins[from.Name]
	default:
		f = from.Builtin.Declaration()
		m.builtins[from.Name] = f
	}
	m.functions[from], m.unlistedFunctions[f] = f, from
	return f
}

// passed returns the type in which a value is passed; an aggregate's is a pointer to it.
func passed(t types.Type) ir.Type {
	if t.Kind.IsAggregate() {
		return ir.Pointer(ir.Private)
	}
	return t.IR()
}

func (m *module) signature(from *tree.Function) *ir.Function {
	result, declared := from.Type.Elem.IR(), from.Type.Params
	if from.Type.Elem.Kind.IsAggregate() {
		result, declared = ir.Void, append([]types.Type{from.Type.Elem}, declared...)
	}
	params, pointees := make([]ir.Type, len(declared)), make([]*ir.Layout, len(declared))
	for i, t := range declared {
		if params[i] = passed(t); t.Kind == types.Pointer && t.Elem.IsComplete() {
			pointees[i] = m.layouts.Of(t.Elem)
		} else if t.Kind.IsAggregate() {
			pointees[i] = m.layouts.Of(t)
		}
	}
	// Names are cloned so that the module does not keep the whole source alive.
	f := ir.NewFunction(strings.Clone(from.Name), result, params...)
	f.Linkage, f.Pos, f.Pointees = ir.Imported, m.position(from.Pos), pointees
	if from.Body != nil {
		f.Linkage, f.Kernel, f.Hints = from.Linkage, from.Kernel, from.Hints
	}
	return f
}

func (m *module) listFunction(f *ir.Function) {
	if from := m.unlistedFunctions[f]; from != nil {
		delete(m.unlistedFunctions, f)
		m.out.Functions, m.pending = append(m.out.Functions, f), append(m.pending, from)
	}
}

// variable returns a variable that is not private, which the module does not list yet.
func (m *module) variable(from *tree.Variable) *ir.Variable {
	if v := m.variables[from]; v != nil {
		return v
	}
	isString := from.Name == "" && from.Space == ir.Constant && from.Type.Kind == types.Array &&
		from.Type.Elem.Size() == 1 && from.Align == 1 && int64(len(from.Data)) == from.Type.Size()
	if isString && m.strings[string(from.Data)] != nil {
		return m.strings[string(from.Data)]
	}
	layout := m.layouts.Of(from.Type)
	if size := int64(len(from.Data)); size > layout.Size {
		layout = ir.ArrayOf(ir.LayoutOf(ir.I8), target.AlignUp(size, layout.Align))
	}
	v := &ir.Variable{
		Name: strings.Clone(from.Name), Space: from.Space, Layout: layout, Align: max(from.Align, layout.Align),
		Linkage: from.Linkage, Data: from.Data,
	}
	if from.Linkage == ir.Internal {
		v.Name = cmp.Or(from.Name, "literal") + "." + strconv.Itoa(m.names[from.Name])
		m.names[from.Name]++
	}
	if m.Detail >= Inspected && from.Name != "" {
		v.Declaration = wire.Append(nil, &target.Declaration{Name: from.Name, Types: describe(from.Type)})
	}
	if isString {
		m.strings[string(from.Data)] = v
	}
	m.variables[from], m.unlistedVariables[v] = v, from
	return v
}

// listVariable also lists the variables that v points to.
func (m *module) listVariable(v *ir.Variable) {
	for work := []*ir.Variable{v}; len(work) > 0; work = work[1:] {
		v, from := work[0], m.unlistedVariables[work[0]]
		if from == nil {
			continue
		}
		delete(m.unlistedVariables, v)
		m.out.Variables = append(m.out.Variables, v)
		for _, r := range from.Pointers {
			pointee := m.variable(r.Target)
			v.Pointers, work = append(v.Pointers, ir.Relocation{Offset: r.Offset, Target: pointee, Addend: r.Addend}), append(work, pointee)
		}
	}
}

// listUsed lists what a function's reachable code names.
func (m *module) listUsed(f *ir.Function) {
	use := func(v *ir.Value) {
		if v != nil && v.Op == ir.OpVariable && v.Variable.Space != ir.Private {
			m.listVariable(v.Variable)
		}
	}
	for _, b := range f.Blocks {
		for v := range b.All {
			if v.Op == ir.OpCall {
				m.listFunction(v.Callee)
			}
			for _, arg := range v.Args {
				use(arg)
			}
		}
		use(b.Control)
	}
}

func (m *module) position(pos source.Pos) ir.Pos {
	line := &m.line
	if pos == 0 {
		return ir.Pos{}
	}
	if pos < line.start || pos >= line.end {
		at := m.files.Position(pos)
		if at.Name != line.name || line.end == 0 {
			line.name, line.pos.File = at.Name, m.file(at.Name)
		}
		line.start = pos - source.Pos(at.Column-1)
		line.end, line.pos.Line = line.start+source.Pos(len(at.Text)), uint32(at.Line)
	}
	line.pos.Column = uint16(min(pos-line.start+1, math.MaxUint16))
	return line.pos
}

// file returns a name's place in Module.Files. Names past the room in an ir.Pos share the first.
func (m *module) file(name string) uint16 {
	index, known := m.fileIndex[name]
	if !known && len(m.out.Files) <= math.MaxUint16 {
		index = uint16(len(m.out.Files))
		m.fileIndex[name], m.out.Files = index, append(m.out.Files, strings.Clone(name))
	}
	return index
}
