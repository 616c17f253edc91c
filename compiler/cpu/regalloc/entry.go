package regalloc

import (
	"cmp"
	"math/bits"
	"slices"
)

// enter chooses the state at the start of a block.
func (a *allocator) enter(b *Block) {
	edge := primaryEdge(b)
	if edge < 0 {
		a.now = state{}
		return
	}
	before := b.Preds[edge].exit
	a.now = *before
	for class := range a.banks {
		registers := &a.now[class]
		for reg := range each(registers.used) {
			if v := registers.holds[reg]; !a.values[v].constant && !b.needsAtStart(v) {
				registers.clear(reg)
			}
		}
		if b.isHeader() {
			a.enterLoop(b, Class(class), edge)
		} else {
			a.merge(b, Class(class), edge)
		}
	}
}

// primaryEdge picks the visited predecessor whose edge should need no moves.
func primaryEdge(b *Block) int {
	best := -1
	for i, pred := range b.Preds {
		switch {
		case pred.exit == nil:
		case best < 0, b.Preds[best].Cold && !pred.Cold:
			best = i
		case pred.Cold == b.Preds[best].Cold && pred.index < b.Preds[best].index:
			// The earliest is usually a branch round the others, whose edge has no room for moves.
			best = i
		}
	}
	return best
}

// merge keeps what the primary predecessor has in registers, and adds the phis.
func (a *allocator) merge(b *Block, class Class, edge int) {
	registers := &a.now[class]
	for _, pred := range b.Preds {
		if pred == b.Preds[edge] || pred.Cold || pred.exit == nil {
			continue
		}
		other := &pred.exit[class]
		for reg := range each(registers.used) {
			v := registers.holds[reg]
			otherReg, present := other.find(v)
			switch {
			case !present && registers.isSaved(reg):
				registers.clear(reg) // memory has it on both paths
			case present && !other.isSaved(otherReg):
				registers.saved &^= 1 << reg
			}
		}
	}
	var waiting []candidate
	for _, phi := range b.Phis {
		if a.ClassOf(phi.Def) == class {
			waiting = append(waiting, candidate{value: phi.Def, source: phi.Args[edge]})
		}
	}
	a.seat(waiting, class, &b.Preds[edge].exit[class])
}

// candidate is a value that wants a register at the start of a block.
type candidate struct {
	value Value
	// source is the value that it is copied from on the primary edge.
	source Value
	weight float32
}

// seat gives registers to candidates while there are any: first those that can
// stay where their source is, then the others.
func (a *allocator) seat(waiting []candidate, class Class, before *file) {
	registers := &a.now[class]
	put := func(c candidate, reg uint8) {
		info := &a.values[c.value]
		sourceReg, present := before.find(c.source)
		registers.put(reg, c.value, c.value == c.source && (!present || before.isSaved(sourceReg)))
		if info.leader != 0 && c.value != c.source {
			a.favourite[info.leader] = 1 << reg
		}
	}
	waiting = slices.DeleteFunc(waiting, func(c candidate) bool {
		reg, present := before.find(c.source)
		stays := present && a.unused(class)>>reg&1 != 0
		if stays {
			put(c, reg)
		}
		return stays
	})
	for _, c := range waiting {
		if a.unused(class) == 0 && !a.dropSaved(class) {
			return
		}
		put(c, a.choose(c.value, a.unused(class), 0))
	}
}

// dropSaved frees a register at no cost, if one holds a value that memory has too.
func (a *allocator) dropSaved(class Class) bool {
	registers := &a.now[class]
	if registers.used&registers.saved == 0 {
		return false
	}
	a.evict(nil, class, ^registers.saved)
	return true
}

// enterLoop gives the registers that the loop's own temporaries leave to the
// values that it uses most.
func (a *allocator) enterLoop(b *Block, class Class, edge int) {
	l, registers, before := b.loop, &a.now[class], &b.Preds[edge].exit[class]
	var wanted []candidate
	live := 0
	for _, v := range b.liveIn {
		if info := &a.values[v]; info.class == class {
			live++
			weight := info.weightIn(l)
			if _, present := registers.find(v); weight > 0 || present {
				wanted = append(wanted, candidate{v, v, weight})
			}
		}
	}
	for _, phi := range b.Phis {
		if info := &a.values[phi.Def]; info.class == class {
			live++
			// In memory, a phi costs a store as well as a load.
			wanted = append(wanted, candidate{phi.Def, phi.Args[edge], 2 * (info.weightIn(l) + l.weight)})
		}
	}
	total := bits.OnesCount32(a.banks[class].Free)
	temporaries := max(l.pressure[class]-live, 0) + 1 // one more to reload into
	room := max(total-temporaries, total/4)
	if !l.nests {
		wanted = append(wanted, a.constantsOf(l, class)...)
	}
	slices.SortStableFunc(wanted, func(x, y candidate) int { return cmp.Compare(y.weight, x.weight) })
	wanted = wanted[:min(room, len(wanted))]

	// Values that stay keep their registers, so they sit down before the phis.
	registers.used = 0
	wanted = slices.DeleteFunc(wanted, func(c candidate) bool {
		reg, present := before.find(c.value)
		if present {
			registers.put(reg, c.value, before.isSaved(reg))
		}
		return present
	})
	if l.pressure[class] >= total && (l.nests || room > total-temporaries) {
		registers.saved = registers.used // if it must be stored, then once, before the loop
	}
	a.seat(wanted, class, before)
	a.hostInSlots(b, class)
}

// hostInSlots lets the next value of each phi that got no register go straight
// to the phi's slot, if the phi is dead by then.
func (a *allocator) hostInSlots(header *Block, class Class) {
	if len(header.Preds) != 2 {
		return
	}
	latch := slices.IndexFunc(header.Preds, func(pred *Block) bool { return pred.end == header.loop.end })
	for _, phi := range header.Phis {
		info, next := &a.values[phi.Def], &a.values[phi.Args[latch]]
		if _, seated := a.now[class].find(phi.Def); seated || info.class != class {
			continue
		}
		if next.block != nil && next.block.loop == header.loop && next.host == 0 && next.first > next.block.start && info.last <= next.first {
			next.host = phi.Def
			// The edge no longer needs it in a register.
			next.uses = slices.DeleteFunc(next.uses, func(u use) bool { return u.position == header.loop.end })
		}
	}
}

// constantsOf lists the constants that an innermost loop uses. They rank below
// every other value that it uses, since an instruction can often read them from memory.
func (a *allocator) constantsOf(l *loop, class Class) []candidate {
	var found []candidate
	for _, b := range a.Blocks[l.header.index:] {
		if b.start > l.end || len(found) > maxRegisters {
			break
		}
		for i := range b.Instrs {
			for _, u := range b.Instrs[i].Uses {
				info := &a.values[u.Value]
				if info.constant && info.class == class && !b.Cold &&
					!slices.ContainsFunc(found, func(c candidate) bool { return c.value == u.Value }) {
					found = append(found, candidate{u.Value, u.Value, info.weightIn(l) / 16})
				}
			}
		}
	}
	return found
}
