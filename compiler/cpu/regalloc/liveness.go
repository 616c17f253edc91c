package regalloc

import (
	"math"
	"slices"
)

// loop is a run of blocks that ends in an edge back to its first.
type loop struct {
	header     *Block
	start, end int32
	parent     *loop
	weight     float32 // a guess at how often its blocks run
	pressure   [maxClasses]int
	nests      bool
}

func (b *Block) isHeader() bool { return b.loop != nil && b.loop.header == b }

func (b *Block) weight() float32 {
	if b.loop == nil {
		return 1
	}
	return b.loop.weight
}

// removeDead drops the pure instructions and the phis that nothing needs. Back
// ends rely on it: they lower every value, even one that its users fold away.
func (f *Function) removeDead() {
	needed := f.findNeeded()
	isNeeded := func(def Operand) bool { return needed[def.Value] }
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(in Instr) bool { return in.Pure && !slices.ContainsFunc(in.Defs, isNeeded) })
		b.Phis = slices.DeleteFunc(b.Phis, func(phi Phi) bool { return !needed[phi.Def] })
	}
}

// findNeeded marks the values that some effect depends on.
func (f *Function) findNeeded() []bool {
	// A definition is an instruction or, by the complement of its index, a phi.
	type definition struct{ block, index int32 }
	needed, definitions := make([]bool, len(f.values)), make([]definition, len(f.values))
	var work []Value
	need := func(v Value) {
		if !needed[v] {
			needed[v], work = true, append(work, v)
		}
	}
	needUses := func(in *Instr) {
		for _, u := range in.Uses {
			need(u.Value)
		}
	}
	for block, b := range f.Blocks {
		for i, phi := range b.Phis {
			definitions[phi.Def] = definition{int32(block), ^int32(i)}
		}
		for i := range b.Instrs {
			for _, def := range b.Instrs[i].Defs {
				definitions[def.Value] = definition{int32(block), int32(i)}
			}
			if !b.Instrs[i].Pure {
				needUses(&b.Instrs[i])
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		switch d := definitions[v]; {
		case v == 0 || f.values[v].constant:
		case d.index >= 0:
			needUses(&f.Blocks[d.block].Instrs[d.index])
		default:
			for _, arg := range f.Blocks[d.block].Phis[^d.index].Args {
				need(arg)
			}
		}
	}
	return needed
}

// findLoops numbers the positions and nests the loops.
func (f *Function) findLoops() {
	position := int32(0)
	for i, b := range f.Blocks {
		b.index, b.start = i, position
		b.end = position + int32(len(b.Instrs)) + 1
		position = b.end + 1
	}
	var current *loop
	for _, b := range f.Blocks {
		for current != nil && current.end < b.start {
			current = current.parent
		}
		end := int32(-1)
		for _, pred := range b.Preds {
			if pred.index >= b.index {
				end = max(end, pred.end)
			}
		}
		if end >= 0 {
			inner := &loop{header: b, start: b.start, end: end, parent: current, weight: 8}
			if current != nil {
				current.nests = true
				inner.weight = min(current.weight*8, 1e20)
			}
			current = inner
		}
		b.loop = current
	}
}

// findLiveRanges records each value's uses and extent, each block's live values
// and pressure, and which operands are last uses.
func (f *Function) findLiveRanges() {
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			f.define(phi.Def, b, b.start)
		}
		for i := range b.Instrs {
			for _, def := range b.Instrs[i].Defs {
				f.define(def.Value, b, b.start+1+int32(i))
			}
		}
	}
	f.propagate(f.recordUses())
	live := make([]int32, len(f.values))
	for _, b := range f.Blocks {
		f.measure(b, live)
	}
}

func (f *Function) define(v Value, b *Block, position int32) *valueInfo {
	info := &f.values[v]
	info.block, info.first, info.last = b, position, position
	return info
}

// demand says that a value is needed at the start or at the end of a block.
type demand struct {
	value Value
	block *Block
	atEnd bool
}

func (f *Function) recordUses() []demand {
	var demands []demand
	record := func(v Value, b *Block, position int32) {
		info := &f.values[v]
		info.last = max(info.last, position)
		if !b.Cold {
			info.uses = append(info.uses, use{position, b.weight()})
		}
		if !info.constant && (info.block != b || position == b.end) {
			demands = append(demands, demand{v, b, position == b.end})
		}
	}
	for _, b := range f.Blocks {
		for i := range b.Instrs {
			for _, u := range b.Instrs[i].Uses {
				record(u.Value, b, b.start+1+int32(i))
			}
		}
		for _, succ := range b.Succs {
			edge := slices.Index(succ.Preds, b)
			for _, phi := range succ.Phis {
				if phi.Args[edge] != 0 {
					record(phi.Args[edge], b, b.end)
				}
			}
		}
	}
	return demands
}

// propagate walks from each demand back to the definition. Taking the values in
// order leaves the blocks' lists sorted, and a repeat is always a list's last entry.
func (f *Function) propagate(demands []demand) {
	slices.SortFunc(demands, func(x, y demand) int { return int(x.value - y.value) })
	add := func(list *[]Value, v Value) bool {
		if n := len(*list); n > 0 && (*list)[n-1] == v {
			return false
		}
		*list = append(*list, v)
		return true
	}
	var work []demand
	for _, first := range demands {
		v, info := first.value, &f.values[first.value]
		for work = append(work, first); len(work) > 0; {
			d := work[len(work)-1]
			work = work[:len(work)-1]
			if d.atEnd && add(&d.block.liveOut, v) {
				info.last = max(info.last, d.block.end)
			}
			if d.block == info.block || !add(&d.block.liveIn, v) {
				continue
			}
			info.first = min(info.first, d.block.start)
			for _, pred := range d.block.Preds {
				work = append(work, demand{v, pred, true})
			}
		}
	}
}

// measure marks last uses and finds the block's pressure. live holds, for each
// value, the stamp of the block in which the scan has it live.
func (f *Function) measure(b *Block, live []int32) {
	stamp := int32(b.index + 1)
	var count [maxClasses]int
	for _, v := range b.liveOut {
		live[v] = stamp
		count[f.values[v].class]++
	}
	b.pressure = count
	for i := len(b.Instrs) - 1; i >= 0; i-- {
		in := &b.Instrs[i]
		var defined [maxClasses]int
		for j := range in.Defs {
			def := &in.Defs[j]
			class := f.values[def.Value].class
			if def.last = live[def.Value] != stamp; !def.last {
				count[class]--
			}
			if in.Apart {
				defined[class]++
			}
		}
		for j := range in.Uses {
			u := &in.Uses[j]
			if info := &f.values[u.Value]; !info.constant && live[u.Value] != stamp {
				u.last, live[u.Value] = true, stamp
				count[info.class]++
			}
		}
		for class := range count {
			b.pressure[class] = max(b.pressure[class], count[class]+defined[class])
		}
	}
	for l := b.loop; l != nil && !b.Cold; l = l.parent {
		for class := range count {
			l.pressure[class] = max(l.pressure[class], b.pressure[class])
		}
	}
}

func (b *Block) needsAtStart(v Value) bool {
	_, found := slices.BinarySearch(b.liveIn, v)
	return found
}

// findLeaders groups each phi with its arguments and with the chains of last
// uses that compute them, so that the edge needs no move.
func (f *Function) findLeaders() {
	follow := func(v, leader Value) {
		if info := &f.values[v]; v != 0 && info.leader == 0 && !info.constant {
			info.leader = leader
		}
	}
	lead := func(b *Block) {
		for _, phi := range b.Phis {
			follow(phi.Def, phi.Def)
			for _, arg := range phi.Args {
				follow(arg, f.values[phi.Def].leader)
			}
		}
	}
	for _, b := range slices.Backward(f.Blocks) { // inner loops choose first
		if b.isHeader() {
			lead(b)
		}
	}
	for _, b := range slices.Backward(f.Blocks) {
		for i := len(b.Instrs) - 1; i >= 0; i-- {
			if in := &b.Instrs[i]; len(in.Defs) > 0 && len(in.Uses) > 0 && in.Uses[0].last {
				if def := &f.values[in.Defs[0].Value]; def.class == f.values[in.Uses[0].Value].class {
					follow(in.Uses[0].Value, def.leader)
				}
			}
		}
		lead(b)
	}
}

// usesFrom returns the value's uses at a position or later.
func (info *valueInfo) usesFrom(position int32) []use {
	i, _ := slices.BinarySearchFunc(info.uses, position, func(u use, p int32) int { return int(u.position - p) })
	return info.uses[i:]
}

// never is the distance of a value that only cold blocks still use.
const never = math.MaxInt32 << 8

// distance says how far the value's next use is from a position in a loop. A
// use in the next iteration is nearer than any that follows the loop.
func (info *valueInfo) distance(position int32, l *loop) int64 {
	const leavingLoop = 1 << 24
	next := int64(never)
	if later := info.usesFrom(position); len(later) > 0 {
		next = int64(later[0].position)
	}
	penalty := int64(0)
	for ; l != nil && next > int64(l.end); l = l.parent {
		if info.constant || info.block.start < l.start {
			if again := info.usesFrom(l.start); len(again) > 0 && again[0].position < position {
				return penalty + int64(l.end-position+again[0].position-l.start)
			}
		}
		penalty += leavingLoop
	}
	return penalty + next - int64(position)
}

// weightIn sums the weights of the value's uses in a loop.
func (info *valueInfo) weightIn(l *loop) float32 {
	sum := float32(0)
	for _, u := range info.usesFrom(l.start) {
		if u.position > l.end {
			break
		}
		sum += u.weight
	}
	return sum
}
