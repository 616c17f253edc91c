package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks every variable and function, and that they refer only to each other.
func (m *Module) Verify() error {
	members := make(map[any]bool, len(m.Variables)+len(m.Functions))
	for _, variable := range m.Variables {
		members[variable] = true
	}
	for _, f := range m.Functions {
		members[f] = true
	}
	for _, variable := range m.Variables {
		if variable.Space == Private {
			return fmt.Errorf("variable %s: a module lists no private variable", variable.Name)
		}
		if err := variable.verify(members); err != nil {
			return err
		}
	}
	for _, f := range m.Functions {
		if err := f.verify(members); err != nil {
			return err
		}
	}
	return nil
}

func (v *Variable) verify(members map[any]bool) error {
	if v.Layout == nil || v.Space >= Generic || v.Layout.Size < int64(len(v.Data)) || v.Align < 0 || v.Align&(v.Align-1) != 0 {
		return fmt.Errorf("variable %s: bad space, size or alignment", v.Name)
	}
	for _, r := range v.Pointers {
		if r.Offset < 0 || r.Offset > v.Layout.Size-8 || !members[r.Target] {
			return fmt.Errorf("variable %s: bad pointer at offset %d", v.Name, r.Offset)
		}
	}
	return nil
}

// Verify checks a swept function's edges, types and dominance, and describes the first fault.
func (f *Function) Verify() error { return f.verify(nil) }

type verifier struct {
	*Function
	members  map[any]bool // of the module; nil if that is unknown
	privates map[*Variable]bool
	blocks   []*Block // by ID
	defined  []*Value // by ID
	place    []int32  // by value ID: 0 for a phi, or else 1 + the index in Values
	dom      *DomTree
}

func (f *Function) verify(members map[any]bool) error {
	c := verifier{
		Function: f, members: members, privates: make(map[*Variable]bool, len(f.Privates)),
		blocks: make([]*Block, f.numBlocks), defined: make([]*Value, f.numValues), place: make([]int32, f.numValues),
	}
	for _, check := range []func() error{c.signature, c.definitions, c.edges, c.uses} {
		if err := check(); err != nil {
			return fmt.Errorf("function %s: %w", f.Name, err)
		}
		if len(f.Blocks) == 0 {
			break
		}
	}
	return nil
}

func (c *verifier) signature() error {
	for i, param := range c.Params {
		if param.Op != OpParam || int(param.Index) != i || !param.Type.valid() || param.Type == Void {
			return fmt.Errorf("parameter %d is malformed", i)
		}
	}
	for _, private := range c.Privates {
		if private.Space != Private {
			return fmt.Errorf("variable %s is not private", private.Name)
		}
		if err := private.verify(nil); err != nil {
			return err
		}
		c.privates[private] = true
	}
	switch {
	case !c.Result.valid():
		return errors.New("the result's type is malformed")
	case len(c.Pointees) != 0 && len(c.Pointees) != len(c.Params):
		return errors.New("pointees and parameters differ in number")
	case c.Kernel != nil && len(c.Params) != 0 && len(c.Params) != len(c.Kernel.Args):
		return errors.New("arguments and parameters differ in number")
	case len(c.Blocks) > 0 && len(c.Entry().Preds) > 0:
		return errors.New("the entry has a predecessor")
	}
	return nil
}

func (c *verifier) definitions() error {
	for _, b := range c.Blocks {
		if b.Func != c.Function || b.ID >= c.numBlocks || c.blocks[b.ID] != nil {
			return fmt.Errorf("%v is listed twice or is another function's", b)
		}
		c.blocks[b.ID] = b
		index := -len(b.Phis)
		for v := range b.All {
			index++
			switch {
			case v.Op == OpInvalid || v.Op >= NumOps || v.Op.IsLeaf() || (v.Op == OpPhi) != (index <= 0):
				return fmt.Errorf("%v: %%%d is removed, a leaf or a misplaced phi", b, v.ID)
			case v.Block != b || v.ID >= c.numValues || c.defined[v.ID] != nil:
				return fmt.Errorf("%v: %%%d is listed twice or names another block", b, v.ID)
			}
			c.defined[v.ID], c.place[v.ID] = v, int32(max(index, 0))
		}
	}
	return nil
}

func (c *verifier) edges() error {
	type edge struct{ from, to *Block }
	edges := make(map[edge]bool, 2*len(c.Blocks))
	for _, b := range c.Blocks {
		if !c.exitFits(b) {
			return fmt.Errorf("%v: its control, cases or successors do not suit its exit", b)
		}
		for _, succ := range b.Succs {
			if succ.ID >= c.numBlocks || c.blocks[succ.ID] != succ || edges[edge{b, succ}] {
				return fmt.Errorf("%v: successor %v is repeated or not in the function", b, succ)
			}
			edges[edge{b, succ}] = true
		}
	}
	for _, b := range c.Blocks {
		for _, pred := range b.Preds {
			if !edges[edge{pred, b}] {
				return fmt.Errorf("%v: predecessor %v is repeated or does not lead here", b, pred)
			}
			delete(edges, edge{pred, b})
		}
	}
	for _, b := range c.Blocks {
		for _, succ := range b.Succs {
			if edges[edge{b, succ}] {
				return fmt.Errorf("%v: predecessor %v is missing", succ, b)
			}
		}
	}
	return nil
}

func (c *verifier) exitFits(b *Block) bool {
	control := Void
	if b.Control != nil {
		control = b.Control.Type
	}
	if b.Exit != Switch && len(b.Cases) > 0 {
		return false
	}
	switch b.Exit {
	case Unreachable:
		return b.Control == nil && len(b.Succs) == 0
	case Jump:
		return b.Control == nil && len(b.Succs) == 1
	case Branch:
		return control == Bool && len(b.Succs) == 2
	case Switch:
		return (control == I32 || control == I64) && len(b.Succs) > 0 && casesFit(b)
	}
	return b.Exit == Return && control == c.Result && len(b.Succs) == 0
}

// casesFit checks that the cases differ and that every successor is some case's, or the default.
func casesFit(b *Block) bool {
	seen, used := make(map[uint64]bool, len(b.Cases)), make([]bool, len(b.Succs))
	for _, c := range b.Cases {
		if seen[c.Bits] || c.Bits > b.Control.Type.Mask() || c.Succ < 0 || c.Succ >= len(b.Succs) {
			return false
		}
		seen[c.Bits], used[c.Succ] = true, true
	}
	return !slices.Contains(used[1:], false)
}

func (c *verifier) uses() error {
	c.dom = c.Dominators()
	for _, b := range c.Blocks {
		for v := range b.All {
			if problem := c.value(v); problem != "" {
				return fmt.Errorf("%v: %s: %s", b, v.Definition(), problem)
			}
		}
		if b.Control != nil {
			if problem := c.operand(b.Control, b, atExit); problem != "" {
				return fmt.Errorf("%v: control %v %s", b, b.Control, problem)
			}
		}
	}
	return nil
}

// atExit is a place after all of a block's values.
const atExit = 1<<31 - 1

func (c *verifier) value(v *Value) (problem string) {
	want := v.Op.Operands()
	if v.Op == OpPhi {
		want = len(v.Block.Preds)
	}
	if want != variadic && len(v.Args) != want {
		return fmt.Sprintf("wants %d operands", want)
	}
	for i, arg := range v.Args {
		b, place := v.Block, c.place[v.ID]
		if v.Op == OpPhi {
			b, place = b.Preds[i], atExit
		}
		if problem := c.operand(arg, b, place); problem != "" {
			return fmt.Sprintf("operand %v %s", arg, problem)
		}
	}
	switch {
	case v.Op == OpCall && (v.Callee == nil || c.members != nil && !c.members[v.Callee]):
		return "the callee is not in the module"
	case v.Op.Is(Access) && !v.isWholeVariableAccess() && (v.Align <= 0 || v.Align&(v.Align-1) != 0):
		return "the alignment is no power of two"
	case !v.Type.valid() || !v.wellTyped():
		return fmt.Sprintf("its attributes or the types %v do not suit the operation", operandTypes(v))
	}
	return ""
}

func operandTypes(v *Value) []Type {
	types := make([]Type, len(v.Args))
	for i, arg := range v.Args {
		types[i] = arg.Type
	}
	return types
}

// operand checks a use at a place in a block.
func (c *verifier) operand(v *Value, b *Block, place int32) (problem string) {
	switch {
	case v == nil || v.Op == OpInvalid:
		return "is removed"
	case !v.Type.valid() || v.Type == Void:
		return "has no type"
	case v.Op.IsLeaf():
		return c.leafOperand(v)
	case v.ID >= c.numValues || c.defined[v.ID] != v:
		return "is in none of the function's blocks"
	case !c.dom.Reachable(b):
		return ""
	case v.Block == b && c.place[v.ID] >= place || !c.dom.Dominates(v.Block, b):
		return "does not dominate its use"
	}
	return ""
}

func (c *verifier) leafOperand(v *Value) (problem string) {
	switch {
	case v.Op == OpParam:
		if int(v.Index) >= len(c.Params) || c.Params[v.Index] != v {
			return "is another function's"
		}
	case c.leaves[leafKey{v.Op, v.Type, v.Bits, v.Variable}] != v:
		return "is another function's, or was changed in place"
	case v.Op != OpVariable:
	case v.Variable.Space == Private && !c.privates[v.Variable]:
		return "is not among the private variables"
	case v.Variable.Space != Private && c.members != nil && !c.members[v.Variable]:
		return "is not in the module"
	}
	return ""
}
