package opt

import (
	"cmp"
	"slices"

	"gocl/compiler/ir"
)

// Where a back end takes no calls, a copy of a large callee for each of many calls can
// take seconds to compile. So in a function that would be huge, such calls jump
// to one call, after which a switch leads each back to where it came from.
//
// That costs speed: the callee's arguments are no longer constants, and what they
// point to may stay in memory. Hence the high threshold.
const (
	maxCopiedSize = 1 << 16
	minSharedSize = 1 << 11
)

// callGroup is the calls that one function makes of another.
type callGroup []*ir.Value

// saving is the number of values that sharing spares.
func (g callGroup) saving() int { return (len(g) - 1) * g[0].Callee.NumValues() }

// shareCalls takes the function's size with all its calls inlined.
func shareCalls(f *ir.Function, total int) (changed bool) {
	if total <= maxCopiedSize {
		return false
	}
	groups := groupCalls(f)
	// Work-items that came from different places meet in the shared call, and may part again after it.
	if converges(f) {
		return false
	}
	slices.SortStableFunc(groups, func(a, b callGroup) int { return cmp.Compare(b.saving(), a.saving()) })
	for _, g := range groups {
		if total > maxCopiedSize && len(g) > 1 && g[0].Callee.NumValues() >= minSharedSize && g.passesPlainValues() {
			total, changed = total-g.saving(), true
			g.share(f)
		}
	}
	if changed {
		f.Sweep()
		restoreDominance(f)
	}
	return changed
}

func groupCalls(f *ir.Function) (groups []callGroup) {
	index := map[*ir.Function]int{}
	for v := range eachValue(f.Blocks) {
		if !isCall(v) {
			continue
		}
		if _, known := index[v.Callee]; !known {
			index[v.Callee], groups = len(groups), append(groups, nil)
		}
		groups[index[v.Callee]] = append(groups[index[v.Callee]], v)
	}
	return groups
}

func converges(f *ir.Function) bool {
	return slices.ContainsFunc(f.Reachable(), func(g *ir.Function) bool {
		return holdsAny(g.Blocks, func(v *ir.Value) bool { return v.Op.Converges() && !isCall(v) })
	})
}

// passesPlainValues rules out a choice among images, each of whose uses must lead to an argument of the kernel.
func (g callGroup) passesPlainValues() bool {
	for i, arg := range g[0].Args {
		if arg.Type == ir.Image && !g.agreesOn(i) {
			return false
		}
	}
	return true
}

// agreesOn reports whether an argument is the same leaf, or the same place in one, in every call.
func (g callGroup) agreesOn(i int) bool {
	base, offset := ir.SplitOffset(g[0].Args[i])
	return base.Op.IsLeaf() && !slices.ContainsFunc(g, func(call *ir.Value) bool {
		otherBase, otherOffset := ir.SplitOffset(call.Args[i])
		return otherBase != base || otherOffset != offset
	})
}

// share leaves values that no longer dominate their uses.
func (g callGroup) share(f *ir.Function) {
	hub := f.NewBlock()
	b, origin := ir.At(hub), hub.NewPhi(ir.I32)
	b.Pos = g[0].Pos
	args := make([]*ir.Value, len(g[0].Args))
	for i, arg := range g[0].Args {
		if g.agreesOn(i) {
			args[i] = b.Offset(ir.SplitOffset(arg))
			continue
		}
		args[i] = hub.NewPhi(arg.Type)
		for _, call := range g {
			args[i].Args = append(args[i].Args, call.Args[i])
		}
	}
	shared := b.Call(g[0].Callee, args...)
	hub.Exit, hub.Control = ir.Switch, origin
	for i, call := range g {
		before := call.Block
		after := before.SplitAt(slices.Index(before.Values, call))
		ir.At(before).Jump(hub)
		origin.Args = append(origin.Args, f.Int(ir.I32, int64(i)))
		hub.AddEdge(after)
		hub.Cases = append(hub.Cases, ir.Case{Bits: uint64(i), Succ: i})
		if call.Type == ir.Void {
			call.Remove()
		} else {
			call.ReplaceWith(after.NewPhi(call.Type, shared)) // a copy, which the next call leaves alone
		}
	}
}
