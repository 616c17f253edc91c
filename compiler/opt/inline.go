package opt

import (
	"fmt"
	"slices"

	"gocl/compiler/ir"
	"gocl/compiler/pass"
)

const (
	// maxInlinedSize bounds a function's values once its calls are inlined, and so the compiler's memory.
	maxInlinedSize = 1 << 22
	// A callee up to maxRecleanedSize is cleaned again after its calls are inlined.
	// Cleaning larger ones at every level of a call tree costs more than it saves.
	maxRecleanedSize = 2000
)

func isCall(v *ir.Value) bool { return v.Op == ir.OpCall }

// inline returns a copy of a function with all its calls inlined.
func (p *pipeline) inline(source *ir.Function) *ir.Function {
	p.inlined[source] = nil
	f := source.Clone()
	// Calls that constants rule out must go before they grow.
	p.Run(do(promoteAll, Simplify), f)
	total := size(f.Blocks)
	for v := range eachValue(f.Blocks) {
		if !isCall(v) {
			continue
		}
		if v.Callee = p.callee(v.Callee); p.Err() != nil {
			return f
		}
		if total += v.Callee.NumValues(); total > maxInlinedSize {
			p.Fail(fmt.Errorf("function '%s' has more than %d operations once its calls are inlined", f.Name, maxInlinedSize))
			return f
		}
	}
	p.Run(pass.List(pass.New("shareCalls", func(f *ir.Function) bool { return shareCalls(f, total) }), do(inlineCalls)), f)
	return f
}

// callee returns what to copy in place of a call.
func (p *pipeline) callee(source *ir.Function) *ir.Function {
	f, seen := p.inlined[source]
	switch {
	case f != nil:
		return f
	case seen:
		p.Fail(fmt.Errorf("function '%s' is recursive", source.Name))
		return source
	case len(source.Blocks) == 0:
		p.Fail(fmt.Errorf("function '%s' is not defined", source.Name))
		return source
	case len(source.Privates) == 0 && !holdsAny(source.Blocks, isCall):
		f = source // there is little to gain from a cleaned copy
	default:
		if f = p.inline(source); size(f.Blocks) <= maxRecleanedSize {
			p.Run(pass.List(clean, pass.Where(hasBranches, pass.If(do(lowerSmallSwitches, convertBranches), do(Simplify, RemoveDead, SimplifyCFG)))), f)
		}
		f.Renumber()
	}
	p.inlined[source] = f
	return f
}

// inlineCalls needs callees that make no calls.
func inlineCalls(f *ir.Function) bool { return inlineSome(f, isCall) }

func inlineSome(f *ir.Function, chosen func(*ir.Value) bool) (changed bool) {
	for _, block := range f.Blocks {
		first := slices.IndexFunc(block.Values, chosen)
		if first < 0 {
			continue
		}
		end, cold := block.SplitAt(first), block.Cold
		values, b := end.Values, ir.At(block)
		for _, v := range values {
			if chosen(v) {
				inlineCall(b, v, cold)
			} else {
				b.Block.Append(v)
			}
		}
		end.Values, changed = nil, true
		b.Jump(end)
	}
	if changed {
		f.Sweep()
	}
	return changed
}

// staysInMemory selects the variables that all copies of a function share. That is
// always right, as only one call of it runs at a time, and keeps the frame small;
// but the accesses of one copy would keep another's variable from being promoted.
func staysInMemory(v *ir.Variable) bool { return v.Layout.Size > maxPromotedBytes }

// inlineCall ends b's block with a copy of the callee, and moves b to where that returns.
func inlineCall(b *ir.Builder, call *ir.Value, cold bool) {
	body := b.CopyBody(call.Callee, call.Args, staysInMemory)
	b.Jump(body[0])
	var returns []*ir.Block
	var results []*ir.Value
	for _, block := range body {
		if block.Cold = block.Cold || cold; block.Exit == ir.Return {
			returns, results = append(returns, block), append(results, block.Control)
			block.Exit, block.Control = ir.Unreachable, nil
		}
	}
	if len(returns) == 1 {
		b.Block = returns[0]
		call.ReplaceWith(results[0])
		return
	}
	b.Block = b.NewBlock()
	b.Block.Cold = cold
	for _, block := range returns {
		ir.At(block).Jump(b.Block)
	}
	if call.Type != ir.Void {
		call.ReplaceWith(b.Block.NewPhi(call.Type, results...))
	}
}
