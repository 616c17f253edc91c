package analysis

import "gocl/compiler/ir"

// neededValues says, by ID, which values can change what a function does or
// returns. ofCallee says the same of a callee's parameters.
//
// Generated kernels often fetch their local id and pass it to functions that
// ignore it, as hashcat's do. That must not tie them to the group size asked for.
func neededValues(f *ir.Function, ofCallee func(*ir.Function) []bool) []bool {
	needed := make([]bool, f.NumValues())
	var work []*ir.Value
	need := func(v *ir.Value) {
		if v != nil && !needed[v.ID] {
			needed[v.ID], work = true, append(work, v)
		}
	}
	for _, b := range f.Blocks {
		need(b.Control)
		for _, v := range b.Values {
			if v.HasEffect() {
				need(v)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		for i, arg := range v.Args {
			if v.Op != ir.OpCall || ofCallee(v.Callee)[i] {
				need(arg)
			}
		}
	}
	return needed
}
