// Package simd turns a kernel for one work-item into a function that runs whole
// work-groups, with work-items as the lanes of vectors. It knows no instruction set.
//
// The lanes that run together are a gang. The steps are:
//
//   - rows.go may give each work-item the work of several rows;
//   - plan.go, spin.go, axis.go and width.go choose how gangs cover a group, and their width;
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
	z := &vectorizer{Machine: m, target: t, verify: verify}
	p := z.plan(kernel, variant)
	memory := prepare(kernel, p, t, variant)
	z.run(kernel, "preparing", opt.NumberValues, confineVectors, opt.RemoveDead, opt.CanonicalizeLoops, opt.CloseLoops)
	if z.failure != nil {
		return nil, z.failure
	}
	g := newGraph(kernel)
	n := newNest(kernel.Name, p, memory)
	newWidener(n, g, findShapes(g, p), memory).linearize()
	z.Func, z.LocalBytes = n.close(), memory.localBytes
	z.finish(n)
	return &z.Result, z.failure
}

type vectorizer struct {
	Machine
	Result
	target  *target.Target
	verify  bool
	failure error
}

func (z *vectorizer) run(f *ir.Function, step string, passes ...func(*ir.Function) bool) {
	for _, pass := range passes {
		pass(f)
	}
	if z.verify && z.failure == nil {
		if err := f.Verify(); err != nil {
			z.failure = fmt.Errorf("after %s: %w", step, err)
		}
	}
}

// plan makes the choices, and the changes to the kernel that follow from them.
func (z *vectorizer) plan(kernel *ir.Function, variant target.Variant) *plan {
	z.run(kernel, "lowering", opt.PromoteHalf, opt.LowerSwitches, confineVectors, opt.MakeReducible, isolateEnds, opt.CanonicalizeLoops)
	p, asked := makePlan(needsOf(kernel, z.target), variant.GroupSize, z.Machine), variant.Tuning
	rows := p.joinableRows(kernel)
	if rows > 1 && asked.Rows {
		if p.joinRows(kernel, rows) {
			variant.GroupSize[1] /= uint32(rows)
		}
		z.run(kernel, "joining rows", confineVectors, isolateEnds, opt.CanonicalizeLoops)
		p = makePlan(p.needs, variant.GroupSize, z.Machine)
	}
	var survey *shapes
	survey, z.BetterAxis = p.chooseAxis(kernel, z.Machine)
	z.Divergent, z.Rivals = survey.conditions(), p.chooseWidth(survey, z.Machine, asked)
	if rows > 1 && !asked.Rows && p.axis == 0 {
		z.Rivals = p.offerJoinedRows(z.Rivals, survey, asked)
	}
	if p.width == 1 {
		z.run(kernel, "widening counters", widenCounters)
	} else {
		addWholeGangVersions(survey, p)
	}
	if p.waits && p.pauses() {
		z.run(kernel, "adding yields", addYields)
	}
	return p
}

// finish optimises the widened function, and splits it at barriers.
func (z *vectorizer) finish(n *nest) {
	f := z.Func
	z.run(f, "widening", (*ir.Function).RemoveUnreachable, opt.Promote, opt.Simplify, opt.RemoveDead)
	if n.plan.width == 1 && n.packScalars(z.Lanes) {
		z.run(f, "packing", opt.RemoveDead)
	}
	z.Legalize(f)
	z.run(f, "legalising", opt.NumberValues, opt.HoistInvariants, opt.NumberValues, opt.RemoveDead)
	z.run(f, "sinking", sinkIntoColdBlocks, opt.RemoveDead, sinkLaneArithmetic)
	if n.plan.pauses() {
		n.splitAtBarriers()
		z.run(f, "splitting at barriers", opt.Promote)
	}
	z.run(f, "cleaning up", opt.RemoveDead, opt.SimplifyCFG, opt.LowerSwitches)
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
