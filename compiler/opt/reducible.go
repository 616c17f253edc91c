package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// MakeReducible gives every cycle one entry. The edges into a cycle that has
// several are led to a dispatch block, which branches on the number of the entry
// that was meant. Nothing is copied, so each barrier stays one barrier.
func MakeReducible(f *ir.Function) (changed bool) {
	c := &cells{f: f}
	for dom := dominators(f); dom.Loops().Irreducible; dom = dominators(f) {
		cycles, cycleOf := irreducibleCycles(f, dom)
		// Every choice is made before the first edge moves.
		entries := make([][]cycleEntry, len(cycles))
		for i, cycle := range cycles {
			entries[i] = entriesOf(dom, cycle, cycleOf)
		}
		for _, ofCycle := range entries {
			dispatch(c, ofCycle)
		}
		changed = true
	}
	// Mending SSA form in each round would make phis for the next round to demote,
	// and their number would grow exponentially with the nesting of cycles.
	if changed {
		restoreDominance(c)
		c.finish()
	}
	return changed
}

// irreducibleCycles returns the strongly connected components of the graph less
// the back edges of natural loops, by Kosaraju's algorithm, and each block's first block.
func irreducibleCycles(f *ir.Function, dom *ir.DomTree) (cycles [][]*ir.Block, cycleOf []*ir.Block) {
	cycleOf = make([]*ir.Block, f.NumBlocks())
	for _, first := range dom.Order {
		if cycleOf[first.ID] != nil {
			continue
		}
		cycleOf[first.ID] = first
		cycle := []*ir.Block{first}
		for i := 0; i < len(cycle); i++ {
			for _, pred := range cycle[i].Preds {
				if cycleOf[pred.ID] == nil && !dom.Dominates(cycle[i], pred) {
					cycleOf[pred.ID], cycle = first, append(cycle, pred)
				}
			}
		}
		if len(cycle) > 1 {
			cycles = append(cycles, cycle)
		}
	}
	return cycles, cycleOf
}

// cycleEntry is a block at which a cycle is entered. Its predecessors outside the
// cycle must dispatch, and so must those inside that come after it.
type cycleEntry struct {
	block          *ir.Block
	outside, later []*ir.Block
}

func entriesOf(dom *ir.DomTree, cycle, cycleOf []*ir.Block) (entries []cycleEntry) {
	for _, b := range cycle {
		entry := cycleEntry{block: b}
		for _, pred := range b.Preds {
			switch {
			case dom.Dominates(b, pred):
			case cycleOf[pred.ID] != cycleOf[b.ID]:
				entry.outside = append(entry.outside, pred)
			case dom.Rank(pred) > dom.Rank(b):
				entry.later = append(entry.later, pred)
			}
		}
		if entry.outside != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

func dispatch(c *cells, entries []cycleEntry) {
	hub := c.f.NewBlock()
	choice := hub.NewPhi(ir.I32)
	hub.Exit, hub.Control = ir.Switch, choice
	for i, entry := range entries {
		demotePhis(c, entry.block)
		for _, preds := range [...][]*ir.Block{entry.outside, entry.later} {
			if preds != nil {
				edge := splitPreds(entry.block, func(pred *ir.Block) bool { return slices.Contains(preds, pred) })
				cutOff(edge)
				ir.At(edge).Jump(hub)
				choice.Args = append(choice.Args, c.f.Int(ir.I32, int64(i)))
			}
		}
		hub.AddCase(uint64(i), entry.block)
	}
	lowerSwitch(hub)
}

// demotePhis passes a block's phis through cells, so that its edges may change freely.
func demotePhis(c *cells, block *ir.Block) {
	addresses := make([]*ir.Value, len(block.Phis))
	for i, phi := range block.Phis {
		addresses[i] = c.add(phi.Type)
		for j, arg := range phi.Args {
			ir.At(block.Preds[j]).Store(addresses[i], arg, 1)
		}
	}
	for i, phi := range block.Phis {
		phi.Reset(ir.OpLoad, addresses[i])
	}
	block.Phis, block.Values = nil, append(block.Phis, block.Values...)
}

// restoreDominance passes each value through a cell to the uses that it no longer dominates.
func restoreDominance(c *cells) {
	dom := c.f.Dominators()
	var addresses table[*ir.Value]
	var bypassed []*ir.Value
	c.reroute(func(v *ir.Value, user *ir.Block) *ir.Value {
		if dom.Dominates(v.Block, user) {
			return nil
		}
		if addresses.get(v) == nil {
			addresses.set(v, c.add(v.Type))
			bypassed = append(bypassed, v)
		}
		return addresses.get(v)
	})
	for _, v := range bypassed {
		ir.At(v.Block).Store(addresses.get(v), v, 1)
	}
}
