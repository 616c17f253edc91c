// Package simd turns a kernel for one work-item into a function that runs whole
// work-groups, with work-items as the lanes of vectors. It knows no instruction set.
//
// The lanes that run together are a gang. The steps are:
//
//   - plan.go, axis.go and width.go choose how gangs cover a group, and their width;
//   - bounds.go copies code for gangs that pass a bounds check whole;
//   - prepare.go and private.go express ids and memory in terms of the lane;
//   - order.go, divergence.go and shape.go find which values and branches differ
//     between lanes;
//   - nest.go writes the loops over groups and gangs, and inside them
//     linearize.go and widen.go write the kernel, with masks in place of
//     divergent branches;
//   - flat.go spares element-wise work on source vectors its transpositions;
//   - pack.go finds vectors within a work-item, if the gang is just one;
//   - sink.go moves what only some paths need into those paths;
//   - barrier.go cuts the kernel into regions that each gang runs in turn.
package simd

import (
	"fmt"

	"gocl/compiler/ir"
	"gocl/compiler/opt"
	"gocl/target"
)

// Machine is what the vectoriser needs to know of the processor.
type Machine struct {
	// Lanes is the number of 32-bit lanes in a register, and Registers the number of those.
	Lanes, Registers int
	// Legalize rewrites the operations that the processor lacks. What it writes
	// is merged and hoisted afterwards, but not simplified.
	Legalize func(*ir.Function)
}

// The parameters of a vectorised function, in the order of target/cpu.go.
const (
	ParamArguments = iota
	ParamLocal
	ParamFirstX
	ParamEndX
	ParamY
	ParamZ
)

// Result is a vectorised kernel.
type Result struct {
	// Func reads the argument block with OpArgument and names only Private and
	// Constant variables. It has no barriers, switches, or atomics but load,
	// store, exchange, compare-exchange and add. An access's mask is never empty.
	Func *ir.Function
	// Divergent lists the conditions on which the lanes of a gang may part.
	Divergent []ir.Pos
	// Rivals, BetterAxis and LocalBytes are for the target.Image.
	Rivals     []target.Tuning
	BetterAxis int
	LocalBytes int
}

// Vectorize consumes a kernel that opt.Specialize made. With verify, it checks
// the IR after each step.
func Vectorize(kernel *ir.Function, t *target.Target, variant target.Variant, m Machine, verify bool) (*Result, error) {
	var failure error
	run := func(f *ir.Function, name string, passes ...func(*ir.Function) bool) {
		for _, pass := range passes {
			pass(f)
		}
		if verify && failure == nil {
			if err := f.Verify(); err != nil {
				failure = fmt.Errorf("after %s: %w", name, err)
			}
		}
	}

	run(kernel, "lowering", opt.PromoteHalf, opt.LowerSwitches, confineVectors, opt.MakeReducible, isolateEnds, opt.CanonicalizeLoops)
	p := makePlan(kernel, t, variant, m)
	survey, betterAxis := p.chooseAxis(kernel, m)
	divergent := survey.conditions()
	rivals := p.chooseWidth(survey, m, variant.Tuning)
	if p.width > 1 {
		addWholeGangVersions(survey, p)
	} else {
		run(kernel, "widening counters", widenCounters)
	}
	memory := prepare(kernel, p, t)
	run(kernel, "preparing", opt.NumberValues, confineVectors, opt.RemoveDead, opt.CanonicalizeLoops, opt.CloseLoops)
	if failure != nil {
		return nil, failure
	}

	g := newGraph(kernel)
	n := newNest(kernel.Name, p, memory)
	newWidener(n, g, findShapes(g, p), memory).linearize()
	f := n.close()

	run(f, "widening", (*ir.Function).RemoveUnreachable, opt.Promote, opt.Simplify, opt.RemoveDead)
	if p.width == 1 && n.packScalars(m.Lanes) {
		run(f, "packing", opt.RemoveDead)
	}
	m.Legalize(f)
	run(f, "legalising", opt.NumberValues, opt.HoistInvariants, opt.NumberValues, opt.RemoveDead)
	run(f, "sinking", sinkIntoColdBlocks, opt.RemoveDead, sinkLaneArithmetic)
	if p.pauses() {
		n.splitAtBarriers()
		run(f, "splitting at barriers", opt.Promote)
	}
	run(f, "cleaning up", opt.RemoveDead, opt.SimplifyCFG, opt.LowerSwitches)
	return &Result{Func: f, Divergent: divergent, Rivals: rivals, BetterAxis: betterAxis, LocalBytes: memory.localBytes}, failure
}

// variable is a value that may be set many times, until opt.Promote makes it SSA.
type variable struct{ address *ir.Value }

func newVariable(f *ir.Function, t ir.Type) variable {
	return variable{f.NewPrivate("", &ir.Layout{Size: max(int64(t.Size()), 1), Align: 1, Type: t})}
}

func (x variable) typ() ir.Type { return x.address.Variable.Layout.Type }

func (x variable) get(b *ir.Builder) *ir.Value { return b.Load(x.typ(), x.address, 1) }

func (x variable) set(b *ir.Builder, v *ir.Value) { b.Store(x.address, v, 1) }

// frameAlign suits the widest register.
const frameAlign = 64

// newFrameMemory returns the address of some bytes of stack.
func newFrameMemory(f *ir.Function, name string, size int64) *ir.Value {
	address := f.NewPrivate(name, ir.ArrayOf(ir.LayoutOf(ir.I8), size))
	address.Variable.Align = frameAlign
	return address
}
