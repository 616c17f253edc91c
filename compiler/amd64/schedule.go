package amd64

import (
	"slices"

	"gocl/compiler/ir"
	"gocl/compiler/regalloc"
)

// Instructions keep the order of the source, but for two changes that save
// registers. Lanes are independent, so only those with an effect must stay put.
//
// Lowering takes a value's parts in turn, which gives the processor independent
// work but keeps them all in registers at once. Where they do not fit, as in a
// hash of 64-bit words, the lower half of the gang goes through a stretch of
// code first, and then the upper half. And a broadcast waits for its first user.

// timing is what an instruction's place may depend on.
type timing struct {
	// upper says that it works on the upper half of a gang.
	upper bool
	// broadcast says that it loads a scalar into a vector register.
	broadcast bool
}

// noteHalf says which half the instructions from a code on belong to.
func (l *lowering) noteHalf(start int, upper bool) {
	for i := start; i < len(l.timings); i++ {
		l.timings[i].upper = upper
	}
}

// schedule reorders each stretch of pure instructions in the current block.
func (l *lowering) schedule() {
	const shortest = 96 // instructions; in fewer, the halves' trips to the stack cost more than is saved
	maySeparate := !waitsOnProducts(l.block)
	for rest := l.current.Instrs; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(in regalloc.Instr) bool { return !in.Pure })
		if end < 0 {
			end = len(rest)
		}
		stretch := rest[:end]
		if l.delayBroadcasts(stretch); end >= shortest && maySeparate {
			if apart := l.lowerHalfFirst(stretch); 8*l.spillTraffic(apart) < 7*l.spillTraffic(stretch) {
				copy(stretch, apart)
			}
		}
		rest = rest[min(end+1, len(rest)):]
	}
}

// delayBroadcasts moves each down to its first user, or by a few other broadcasts if that is far.
func (l *lowering) delayBroadcasts(instrs []regalloc.Instr) {
	const mostWaiting = 16
	done, waiting := instrs[:0], make([]regalloc.Instr, 0, mostWaiting)
	release := func(i int) {
		done = append(done, waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
	for _, in := range instrs {
		if l.timings[in.Code].broadcast {
			if len(waiting) == mostWaiting {
				release(0)
			}
			waiting = append(waiting, in)
			continue
		}
		for _, u := range in.Uses {
			if i := slices.IndexFunc(waiting, func(load regalloc.Instr) bool { return load.Defs[0].Value == u.Value }); i >= 0 {
				release(i)
			}
		}
		done = append(done, in)
	}
	copy(instrs[len(done):], waiting)
}

// waitsOnProducts reports whether a block is largely polynomials, whose chains need every part in flight.
func waitsOnProducts(b *ir.Block) bool {
	fused := 0
	for _, v := range b.Values {
		if v.Op == ir.OpFMA && (v.Args[1].IsConst() || v.Args[2].IsConst()) {
			fused++
		}
	}
	return 5*fused > len(b.Values)
}

// lowerHalfFirst puts off the upper half's instructions, and whatever needs their results.
func (l *lowering) lowerHalfFirst(instrs []regalloc.Instr) []regalloc.Instr {
	first, late := make([]regalloc.Instr, 0, len(instrs)), map[virtual]bool{}
	var second []regalloc.Instr
	for _, in := range instrs {
		if !l.timings[in.Code].upper && !slices.ContainsFunc(in.Uses, func(u use) bool { return late[u.Value] }) {
			first = append(first, in)
			continue
		}
		second = append(second, in)
		for _, def := range in.Defs {
			late[def.Value] = true
		}
	}
	return append(first, second...)
}

// spillTraffic estimates the loads and stores that the vector registers would need:
// one for each use of a value that as many others as there are registers have outlived.
func (l *lowering) spillTraffic(instrs []regalloc.Instr) (traffic int) {
	lastUse := make(map[virtual]int, len(instrs))
	for i, in := range instrs {
		for _, u := range in.Uses {
			lastUse[u.Value] = i
		}
	}
	capacity := int(l.scratch(vector))
	recent := make([]virtual, 0, capacity+1)
	touch := func(v virtual, at int) (found bool) {
		if i := slices.Index(recent, v); i >= 0 {
			recent, found = slices.Delete(recent, i, i+1), true
		}
		if lastUse[v] > at {
			if recent = append(recent, v); len(recent) > capacity {
				recent = slices.Delete(recent, 0, 1)
			}
		}
		return found
	}
	for i, in := range instrs {
		for _, u := range in.Uses {
			if l.code.ClassOf(u.Value) == vector && !touch(u.Value, i) {
				traffic++
			}
		}
		for _, def := range in.Defs {
			if l.code.ClassOf(def.Value) == vector {
				touch(def.Value, i)
			}
		}
	}
	return traffic
}
