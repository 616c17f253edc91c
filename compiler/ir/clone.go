package ir

import "slices"

// Cloning only reads its source, so concurrent clones may share it. The source
// must be swept.

// Clone returns a copy of the function with private variables of its own. The
// copy has the same Kernel, callees and other variables.
func (f *Function) Clone() *Function {
	params := make([]Type, len(f.Params))
	for i, param := range f.Params {
		params[i] = param.Type
	}
	clone := NewFunction(f.Name, f.Result, params...)
	clone.Linkage, clone.Pos, clone.Kernel, clone.Pointees = f.Linkage, f.Pos, f.Kernel, slices.Clone(f.Pointees)
	for i, param := range f.Params {
		clone.Params[i].Attributes, clone.Params[i].Pos = param.Attributes, param.Pos
	}
	clone.CopyBody(f, clone.Params, func(*Variable) bool { return false })
	return clone
}

// CopyValue returns a value in no block with v's operation, attributes and operands.
func (f *Function) CopyValue(v *Value) *Value {
	c := f.NewValue(v.Op, v.Type, v.Args...)
	c.Attributes, c.Pos = v.Attributes, v.Pos
	return c
}

// CopyBody adds copies of another function's blocks and private variables, with
// args for its parameters, and returns the new blocks in the source's order.
// A private variable that share selects is not copied, but used as it is.
func (f *Function) CopyBody(source *Function, args []*Value, share func(*Variable) bool) []*Block {
	values, blocks := make([]*Value, source.numValues), make([]*Block, source.numBlocks)
	for i, param := range source.Params {
		values[param.ID] = args[i]
	}
	for _, private := range source.Privates {
		switch address := source.leaves[leafKey{op: OpVariable, typ: Pointer(Private), variable: private}]; {
		case address == nil:
		case !share(private):
			own := *private
			f.Privates, values[address.ID] = append(f.Privates, &own), f.AddressOf(&own)
		case !slices.Contains(f.Privates, private):
			f.Privates = append(f.Privates, private)
		}
	}
	start := len(f.Blocks)
	for _, b := range source.Blocks {
		c := f.NewBlock()
		c.Exit, c.Cold, c.Unroll, c.Cases = b.Exit, b.Cold, b.Unroll, slices.Clone(b.Cases)
		c.Phis, c.Values = f.copyValues(b.Phis, c, values), f.copyValues(b.Values, c, values)
		blocks[b.ID] = c
	}
	operand := func(v *Value) *Value {
		if values[v.ID] == nil && v.Op.IsLeaf() {
			values[v.ID] = f.leaf(leafKey{v.Op, v.Type, v.Bits, v.Variable})
		}
		return values[v.ID]
	}
	for _, b := range source.Blocks {
		c := blocks[b.ID]
		c.Succs, c.Preds = mapBlocks(b.Succs, blocks), mapBlocks(b.Preds, blocks)
		if b.Control != nil {
			c.Control = operand(b.Control)
		}
		for v := range c.All {
			for i, arg := range v.Args {
				v.Args[i] = operand(arg)
			}
		}
	}
	return f.Blocks[start:len(f.Blocks):len(f.Blocks)]
}

func (f *Function) copyValues(source []*Value, into *Block, copies []*Value) []*Value {
	values := make([]*Value, len(source))
	for i, v := range source {
		c := f.CopyValue(v)
		c.Block, values[i], copies[v.ID] = into, c, c
	}
	return values
}

func mapBlocks(source, copies []*Block) []*Block {
	blocks := make([]*Block, len(source))
	for i, b := range source {
		blocks[i] = copies[b.ID]
	}
	return blocks
}

// Relink points the function's calls and variable addresses to what callee and
// variable return for their present targets, in the order of their appearance.
// Private variables stay.
func (f *Function) Relink(callee func(*Function) *Function, variable func(*Variable) *Variable) {
	operand := func(v *Value) *Value {
		if v.Op != OpVariable || v.Variable.Space == Private {
			return v
		}
		return f.AddressOf(variable(v.Variable))
	}
	for _, b := range f.Blocks {
		for v := range b.All {
			if v.Op == OpCall {
				v.Callee = callee(v.Callee)
			}
			for i, arg := range v.Args {
				v.Args[i] = operand(arg)
			}
		}
		if b.Control != nil {
			b.Control = operand(b.Control)
		}
	}
}

// Clone returns a copy that shares only layouts and the bytes of Variable.Data.
// References to anything outside the module stay as they are.
func (m *Module) Clone() *Module {
	clone := &Module{Files: slices.Clone(m.Files)}
	variables, functions := renaming[Variable]{}, renaming[Function]{}
	for _, variable := range m.Variables {
		c := *variable
		c.Pointers = slices.Clone(c.Pointers)
		variables[variable], clone.Variables = &c, append(clone.Variables, &c)
	}
	for _, f := range m.Functions {
		c := f.Clone()
		if f.Kernel != nil {
			kernel := *f.Kernel
			kernel.Args = slices.Clone(kernel.Args)
			c.Kernel = &kernel
		}
		functions[f], clone.Functions = c, append(clone.Functions, c)
	}
	for _, variable := range clone.Variables {
		for i := range variable.Pointers {
			variable.Pointers[i].Target = variables.of(variable.Pointers[i].Target)
		}
	}
	for _, f := range clone.Functions {
		f.Relink(functions.of, variables.of)
	}
	return clone
}

type renaming[T any] map[*T]*T

func (r renaming[T]) of(old *T) *T {
	if renamed := r[old]; renamed != nil {
		return renamed
	}
	return old
}
