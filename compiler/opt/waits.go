package opt

import (
	"slices"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
)

// maxPollerSize bounds a function that is inlined so that the use of its polls can be seen.
const maxPollerSize = 500

// WaitFinder says which functions of a linked module have a loop that waits for another
// work-item or the host. It shows analysis.WaitingLoops a copy of each function that polls,
// with variables promoted and the small functions that poll inlined. Other functions cost it one look.
type WaitFinder map[*ir.Function]*poller

type poller struct {
	source *ir.Function
	polls  bool
	waits  bool
	// plain is the simplified copy, once it is needed.
	plain *ir.Function
}

// Waits covers a function and all that it calls.
func (w WaitFinder) Waits(f *ir.Function) bool { return w.survey(f).waits }

func (w WaitFinder) survey(f *ir.Function) *poller {
	if p := w[f]; p != nil {
		return p
	}
	p := &poller{source: f}
	w[f] = p
	for v := range ir.Operations(f.Blocks) {
		p.polls = w.polls(v) || p.polls
		p.waits = p.waits || isCall(v) && w.Waits(v.Callee)
	}
	if p.polls && !p.waits && w.pollsInACycle(f) {
		dom := w.plain(p).Dominators()
		p.waits = len(analysis.WaitingLoops(dom, dom.Loops(), func(callee *ir.Function) bool { return w[callee].polls })) > 0
	}
	return p
}

func (w WaitFinder) polls(v *ir.Value) bool {
	return analysis.IsPoll(v) || v.Op == ir.OpFence || isCall(v) && w.survey(v.Callee).polls
}

func (w WaitFinder) pollsInACycle(f *ir.Function) bool {
	forest := f.Dominators().Loops()
	return forest.Irreducible || slices.ContainsFunc(forest.Loops, func(l *ir.Loop) bool { return l.Parent == nil && ir.Holds(l.Blocks, w.polls) })
}

func (w WaitFinder) plain(p *poller) *ir.Function {
	if p.plain != nil {
		return p.plain
	}
	f, inlined := p.source.Clone(), map[*ir.Value]bool{}
	for v := range ir.Operations(f.Blocks) {
		if isCall(v) && w[v.Callee].polls && size(w.plain(w[v.Callee]).Blocks) <= maxPollerSize {
			v.Callee, inlined[v] = w[v.Callee].plain, true
		}
	}
	inlineSome(f, func(v *ir.Value) bool { return inlined[v] })
	// Twice, since pointers that were kept in variables can be followed only then.
	for range 2 {
		for _, pass := range []func(*ir.Function) bool{promoteAll, resolveSpaces, Simplify, RemoveDead, SimplifyCFG} {
			pass(f)
		}
	}
	MakeReducible(f)
	p.plain = f
	return f
}
