package amd64

import (
	"slices"

	"gocl/compiler/ir"
	"gocl/compiler/regalloc"
)

// Lowering takes a value's parts in turn, which gives the processor independent
// work but keeps them all in registers at once. Where they do not fit, as in a
// hash of 64-bit words, the lower half of the gang goes through a stretch of
// code first, and then the upper half. Lanes are independent, so only
// instructions with an effect must keep their places.

// noteHalf says which half the instructions from a code on belong to.
func (l *lowering) noteHalf(start int, upper bool) {
	for i := start; i < len(l.upper); i++ {
		l.upper[i] = upper
	}
}

// separateHalves reorders the current block.
func (l *lowering) separateHalves() {
	const shortest = 96 // instructions; in fewer, the halves' trips to the stack cost more than is saved
	if waitsOnProducts(l.block) {
		return
	}
	for rest := l.current.Instrs; len(rest) >= shortest; {
		end := slices.IndexFunc(rest, func(in regalloc.Instr) bool { return !in.Pure })
		if end < 0 {
			end = len(rest)
		}
		if stretch := rest[:end]; end >= shortest {
			if apart := l.lowerHalfFirst(stretch); 8*l.spillTraffic(apart) < 7*l.spillTraffic(stretch) {
				copy(stretch, apart)
			}
		}
		rest = rest[min(end+1, len(rest)):]
	}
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
		if !l.upper[in.Code] && !slices.ContainsFunc(in.Uses, func(u use) bool { return late[u.Value] }) {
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
