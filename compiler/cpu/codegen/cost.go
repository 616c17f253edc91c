package codegen

import (
	"math/bits"
	"slices"

	"gocl/compiler/cpu"
	"gocl/compiler/cpu/regalloc"
)

// cost is an estimate for a stretch of instructions.
type cost struct {
	// reloads counts each use of a value that as many others as there are registers have outlived.
	reloads int
	cycles  float64
}

// costOf plays the instructions through a processor that can look only so far past one that waits.
func (f *Function) costOf(instrs []regalloc.Instr) (c cost) {
	const window = cpu.WaitingOps
	lastUse, readyAt := make(map[regalloc.Value]int, len(instrs)), make(map[regalloc.Value]float64, len(instrs))
	for i, in := range instrs {
		for _, u := range in.Uses {
			lastUse[u.Value] = i
		}
	}
	inRegisters := make([][]regalloc.Value, len(f.banks))
	touch := func(v regalloc.Value, at int) (found bool) {
		class := f.Code.ClassOf(v)
		recent := inRegisters[class]
		if i := slices.Index(recent, v); i >= 0 {
			recent, found = slices.Delete(recent, i, i+1), true
		}
		if lastUse[v] > at {
			if recent = append(recent, v); len(recent) > bits.OnesCount32(f.banks[class].Free) {
				recent = slices.Delete(recent, 0, 1)
			}
		}
		inRegisters[class] = recent
		return found
	}
	var started [window]float64
	for i, in := range instrs {
		c.cycles = max(c.cycles+cpu.IssueCycles, started[i%window])
		start := c.cycles
		for _, u := range in.Uses {
			if start = max(start, readyAt[u.Value]); !touch(u.Value, i) {
				c.reloads, c.cycles = c.reloads+1, c.cycles+cpu.ReloadCycles
			}
		}
		started[i%window] = start
		for _, def := range in.Defs {
			readyAt[def.Value] = start + float64(f.timings[in.Code].latency)
			touch(def.Value, i)
		}
	}
	return c
}
