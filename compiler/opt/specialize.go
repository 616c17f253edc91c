// Package opt is the optimiser: a pass in each file, and the one pipeline, which
// Specialize runs.
//
// A pass takes a swept function, leaves it swept, and reports whether it changed
// it. The exported ones serve back ends too: they accept any graph, irreducible
// or not, and vectors of any width. Passes may reorder Function.Blocks and drop
// unreachable ones. None copies an operation that converges, except by unrolling
// a loop whose iterations it can count.
package opt

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// Config is what Specialize needs to know beside the kernel.
type Config struct {
	Target  *target.Target
	Variant target.Variant
	// Segment gives the offset of each variable that lies in the program's target.Segment.
	Segment map[*ir.Variable]int64
	// Verify checks the IR after every pass.
	Verify bool
}

// Specialize turns a kernel of a linked module, which it only reads, into one
// optimised function for a back end. The function has:
//
//   - no calls, parameters, OpWorkItem, copies or fills, no variable of the
//     segment, and no images unless they are textures;
//   - generic pointers only where their space is not known;
//   - reducible control flow, with Blocks in reverse postorder;
//   - no vectors but loads that OpExtract reads and stores of an OpBuild, which
//     have 2 or 4 lanes, or up to 16 bytes of narrow ones;
//   - addresses that have an index or an offset but not both, the offset last.
func Specialize(kernel *ir.Function, config Config) (*ir.Function, error) {
	p := &pipeline{Config: config, inlined: map[*ir.Function]*ir.Function{}}
	f := p.inline(kernel)
	for _, stage := range []func(*ir.Function){p.lower, p.shapeControl, p.unroll, p.optimize, p.finish} {
		if p.err != nil {
			break
		}
		stage(f)
		f.Renumber()
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
}

type pass = func(*ir.Function) bool

type pipeline struct {
	Config
	// inlined holds each callee with its own calls inlined, or nil while that is under way.
	inlined map[*ir.Function]*ir.Function
	err     error
}

// run reports whether any of the passes changed the function.
func (p *pipeline) run(f *ir.Function, passes ...pass) (changed bool) {
	for _, pass := range passes {
		if p.err != nil {
			return false
		}
		if changed = pass(f) || changed; !p.Verify || p.err != nil {
			continue
		}
		if err := f.Verify(); err != nil {
			p.err = fmt.Errorf("after %s: %w", runtime.FuncForPC(reflect.ValueOf(pass).Pointer()).Name(), err)
		}
	}
	return changed
}

// leavesTradesToVendor says that Intel's compiler is to trade size for speed, as
// it does for its own front end: only it knows the registers and the SIMD width.
func (p *pipeline) leavesTradesToVendor() bool { return p.Target.ISA == target.SPIRV }

// maxRounds bounds every repetition of passes, and so the compile time.
const maxRounds = 8

// clean promotes and simplifies until no more variables come free.
func (p *pipeline) clean(f *ir.Function) bool {
	p.run(f, promoteAll, scalarize)
	for range maxRounds {
		// Pointers that were kept in variables can be followed only now.
		if p.run(f, resolveSpaces, Simplify, loadBeforeChoosing, RemoveDead, SimplifyCFG); !p.run(f, promoteAll) {
			break
		}
	}
	return true
}

func (p *pipeline) tidy(f *ir.Function) bool { return p.run(f, combine, RemoveDead, SimplifyCFG) }

// lower fuses products before the variant has any say, so that a kernel rounds in
// the same way whichever of its variants a launch gets.
func (p *pipeline) lower(f *ir.Function) {
	p.run(f, p.lowerParameters, p.lowerImages, p.clean, fusing(ir.Contract), p.lowerWorkItems)
	if p.run(f, p.applyFormats, p.applyWords, findTables) {
		p.clean(f)
	}
	p.run(f, RemoveDead, MakeReducible)
}

// shapeControl flattens small conditions first, so that each loop has one test to rotate.
func (p *pipeline) shapeControl(f *ir.Function) {
	if len(f.Blocks) > 1 {
		p.run(f, lowerSmallSwitches, convertBranches)
		if p.run(f, threadJumps) {
			p.run(f, Simplify, RemoveDead, SimplifyCFG, convertBranches)
		}
		p.run(f, SimplifyCFG, rotateLoops)
	}
	p.tidy(f)
}

// unroll goes through a nest one level at a time, since each makes constants for the next.
func (p *pipeline) unroll(f *ir.Function) {
	changed := false
	for round := 0; round < maxRounds && p.run(f, p.unrollFully); round++ {
		f.Renumber()
		changed = p.clean(f)
	}
	if p.run(f, p.peelFirstTrips, lowerBulk, p.selectFromSmallArrays) {
		changed = p.clean(f)
	}
	// A loop's counter has a range only once its step has the flags that the last round proved.
	if p.run(f, convertBranches, narrowPhis) || changed || hasLoops(f) {
		p.tidy(f)
	}
}

// hasLoops needs f.Blocks in reverse postorder.
func hasLoops(f *ir.Function) bool {
	seen := make([]bool, f.NumBlocks())
	return slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool {
		seen[b.ID] = true
		return slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return seen[succ.ID] })
	})
}

func (p *pipeline) optimize(f *ir.Function) {
	loops := hasLoops(f)
	p.run(f, growOverrunLocals)
	if p.run(f, p.splitAddresses, reassociate) {
		p.run(f, Simplify, RemoveDead)
	}
	p.run(f, markInvariantLoads)
	changed := p.run(f, EliminateLoads)
	if loops && p.run(f, loadThroughPhis, p.chooseIndices) {
		changed = true
	}
	if loops && p.run(f, hoistWithLoads) {
		changed = true
	}
	for round := 0; loops && round < maxRounds && p.run(f, keepInRegisters); round++ {
		p.run(f, hoistWithLoads, EliminateLoads)
		changed = true
	}
	if p.run(f, eliminateStores, promoteAll) || changed {
		if p.run(f, p.tidy, convertBranches); p.run(f, EliminateLoads) {
			p.run(f, Simplify)
		}
	}
	if loops && p.run(f, removeEmptyLoops, p.stepPointers, RemoveDead, p.unrollPartly) {
		p.run(f, p.tidy, p.splitAddresses, Simplify, EliminateLoads, HoistInvariants)
	}
}

// finish makes the choices that would hide things from the passes before it.
func (p *pipeline) finish(f *ir.Function) {
	if !p.leavesTradesToVendor() && p.run(f, expandDivisions) {
		p.run(f, combine, HoistInvariants)
	}
	if p.Target.ISA.IsCPU() { // a GPU hides latency with other threads
		p.run(f, shortenChains)
	}
	p.run(f, NumberValues, RemoveDead, fusing(ir.Contract|ir.Unsafe))
	// Only now that the roundings are settled, so that every tuning gives the same results.
	if p.Variant.Tuning.Unroll && p.run(f, p.unrollSmallLoops) {
		p.run(f, SimplifyCFG, p.splitAddresses, Simplify, NumberValues, EliminateLoads, HoistInvariants, RemoveDead)
	}
	p.run(f, p.lowerSegment, p.exposeAsGeneric, p.alignLocals, p.mergeAccesses)
	p.run(f, SimplifyCFG, placeOffsets, RemoveDead)
}
