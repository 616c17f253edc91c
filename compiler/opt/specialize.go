// Package opt is the optimiser: a pass in each file, and in pipeline.go their order.
//
// A pass takes a swept function, leaves it swept, and reports whether it changed
// it. The exported ones serve back ends too: they accept any graph, irreducible
// or not, and vectors of any width. Passes may reorder Function.Blocks and drop
// unreachable ones. None copies an operation that converges, except by unrolling
// a loop whose iterations it can count.
package opt

import (
	"gocl/compiler/ir"
	"gocl/compiler/pass"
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
	p := newPipeline(config)
	p.kernel = kernel.Kernel
	f := p.inline(kernel)
	p.Run(p.optimizing(), f)
	if err := p.Finish(f.Name); err != nil {
		return nil, err
	}
	return f, nil
}

// pipeline is what passes know beside their function.
type pipeline struct {
	*pass.Runner
	target.Profile
	Config
	kernel *target.Kernel
	// inlined holds each callee with its own calls inlined, or nil while that is under way.
	inlined map[*ir.Function]*ir.Function
}

func newPipeline(config Config) *pipeline {
	p := &pipeline{Runner: pass.NewRunner(), Profile: config.Target.Profile(), Config: config, inlined: map[*ir.Function]*ir.Function{}}
	p.Runner.Verify = p.Runner.Verify || config.Verify
	return p
}
