package analysis

import (
	"slices"

	"gocl/compiler/ir"
)

// writtenParams says, for each parameter, whether memory may be written through
// it, given the same for callees.
//
// It marks the pointers that are written through, or that go where they cannot
// be followed, and then whatever those derive from. The IR is not optimised yet,
// so pointers are followed through private variables that are only loaded and
// stored whole.
func writtenParams(f *ir.Function, ofCallee func(*ir.Function) []bool) []bool {
	written := make([]bool, len(f.Params))
	if !slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Type.IsPointer() }) {
		return written
	}
	w := writeFinder{marked: make([]bool, f.NumValues()), held: map[*ir.Value][]*ir.Value{}}
	for _, b := range f.Blocks {
		for v := range b.All {
			w.visit(v, ofCallee)
		}
		if b.Control != nil {
			w.mark(b.Control)
		}
	}
	w.propagate()
	for i, param := range f.Params {
		written[i] = w.marked[param.ID]
	}
	return written
}

type writeFinder struct {
	// marked is indexed by value. For the address of a private variable it says
	// that the pointers held there are marked.
	marked []bool
	// held lists the pointers stored at the address of each private variable.
	held map[*ir.Value][]*ir.Value
	work []*ir.Value
}

func (w *writeFinder) mark(values ...*ir.Value) {
	for _, v := range values {
		if v.Type.IsPointer() && !w.marked[v.ID] {
			w.marked[v.ID], w.work = true, append(w.work, v)
		}
	}
}

func isPrivateVariable(v *ir.Value) bool {
	return v.Op == ir.OpVariable && v.Variable.Space == ir.Private
}

func (w *writeFinder) visit(v *ir.Value, ofCallee func(*ir.Function) []bool) {
	switch {
	case v.Op == ir.OpStore && isPrivateVariable(v.Args[0]):
		w.held[v.Args[0]] = append(w.held[v.Args[0]], v.Args[1])
		return
	case v.Op == ir.OpLoad && v.Type.IsPointer():
		return
	case v.Op == ir.OpCall:
		for i, written := range ofCallee(v.Callee) {
			if written {
				w.mark(v.Args[i])
			}
		}
	case v.Op == ir.OpMemCopy:
		w.mark(v.Args[0])
	case v.Op.Writes() || v.Op == ir.OpPtrToInt:
		w.mark(v.Args...)
	}
	// Any other use of a variable's address may read a pointer from it unseen.
	for _, arg := range v.Args {
		if isPrivateVariable(arg) {
			w.mark(arg)
		}
	}
}

func (w *writeFinder) propagate() {
	for len(w.work) > 0 {
		v := w.work[len(w.work)-1]
		w.work = w.work[:len(w.work)-1]
		switch {
		case v.Op == ir.OpVariable:
			w.mark(w.held[v]...)
		case v.Op == ir.OpLoad && !isPrivateVariable(v.Args[0]), v.Op == ir.OpCall:
			// Whoever stored or returned this pointer has marked it.
		default:
			w.mark(v.Args...)
		}
	}
}
