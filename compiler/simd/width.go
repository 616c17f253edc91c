package simd

import "gocl/compiler/ir"

// bestWidth chooses how many registers each value spans. Several give the
// processor independent chains of work and share the scalar code, until they
// no longer fit.
func bestWidth(kernel *ir.Function, axis int, m Machine) int {
	const longKernel = 4000 // values; past this, code size and build time matter more
	forest := kernel.Dominators().Loops()
	e := estimate{forest: forest, registers: make([]int8, kernel.NumValues())}
	if e.classify(axis) > longKernel {
		return m.Lanes
	}
	pressure := 0
	for _, loop := range forest.Loops {
		if len(loop.Children) == 0 {
			pressure = max(pressure, e.pressure(loop.Blocks, loop))
		}
	}
	// Outside inner loops a spill costs less.
	pressure = max(pressure, e.pressure(forest.Order, nil)/2)

	// Behind a long chain the processor cannot see the next gang's work, and spills fill the wait.
	const longChain = 14
	if e.floatDepth() >= longChain {
		pressure = pressure / 2
	}

	width := m.Lanes
	if 2*pressure <= m.Registers*3/2 {
		width *= 2
	}
	if 4*pressure <= m.Registers && !e.divergentLoop {
		width *= 2
	}
	return min(width, maxWidth)
}

// estimate is a rough and early form of the shape analysis.
type estimate struct {
	forest *ir.LoopForest
	// registers is, by value, how many a vector of it takes: uniform, indexLike, 1 or 2.
	registers     []int8
	divergentLoop bool
}

const (
	uniformLike = 0
	indexLike   = -1 // depends on the lane, but will probably be a scalar and a stride
)

// classify fills in registers, and returns the number of values.
func (e *estimate) classify(axis int) (count int) {
	for range 2 { // the second round reaches what flows round a loop
		count = 0
		for _, b := range e.forest.Order {
			for v := range b.All {
				count++
				e.registers[v.ID] = e.registersFor(v, axis)
			}
			if loop := e.forest.Of(b); loop != nil && b.Exit == ir.Branch && e.registers[b.Control.ID] > 0 {
				e.divergentLoop = e.divergentLoop || !loop.Contains(b.Succs[0]) || !loop.Contains(b.Succs[1])
			}
		}
	}
	return count
}

func (e *estimate) registersFor(v *ir.Value, axis int) int8 {
	if v.Op == ir.OpLocalID && int(v.Index) == axis {
		return indexLike
	}
	onLane, onVector := v.Op == ir.OpAtomic, false
	for _, arg := range v.Args {
		onLane = onLane || e.registers[arg.ID] != uniformLike || arg.Op == ir.OpVariable && arg.Variable.Space == ir.Private
		onVector = onVector || e.registers[arg.ID] > 0
	}
	switch {
	case !onLane || v.Type == ir.Void:
		return uniformLike
	case !onVector && (isLinear(v.Op) || v.Op == ir.OpPhi), v.Type.IsPointer():
		return indexLike
	case v.Type.Bits() == 64 && v.Op != ir.OpSExt && v.Op != ir.OpZExt:
		return 2
	}
	return 1
}

// pressure returns the most vector registers in use at once in a run of blocks.
// In a loop, values from outside may stay in memory and are not counted.
func (e *estimate) pressure(blocks []*ir.Block, loop *ir.Loop) int {
	live := map[*ir.Value]bool{}
	current, most := 0, 0
	use := func(v *ir.Value) {
		if e.registers[v.ID] > 0 && !live[v] && (loop == nil || loop.Contains(v.Block)) {
			live[v] = true
			current += int(e.registers[v.ID])
			most = max(most, current)
		}
	}
	define := func(v *ir.Value) {
		if live[v] {
			delete(live, v)
			current -= int(e.registers[v.ID])
		}
	}
	for i := len(blocks) - 1; i >= 0; i-- {
		b := blocks[i]
		if b.Cold {
			continue
		}
		for _, succ := range b.Succs {
			edge := succ.PredIndex(b)
			for _, phi := range succ.Phis {
				use(phi.Args[edge])
			}
		}
		for j := len(b.Values) - 1; j >= 0; j-- {
			define(b.Values[j])
			for _, arg := range b.Values[j].Args {
				use(arg)
			}
		}
		for _, phi := range b.Phis {
			define(phi)
		}
	}
	return most
}

// floatDepth returns the longest chain of floating-point operations, each
// waiting for the last, that a lane runs without going round a loop.
func (e *estimate) floatDepth() int {
	depths, deepest := make([]int, len(e.registers)), 0
	for _, b := range e.forest.Order {
		for v := range b.All {
			if b.Cold || e.registers[v.ID] <= 0 {
				continue
			}
			for _, arg := range v.Args {
				depths[v.ID] = max(depths[v.ID], depths[arg.ID])
			}
			if v.Op >= ir.OpFAdd && v.Op <= ir.OpFMA {
				depths[v.ID]++
			}
			deepest = max(deepest, depths[v.ID])
		}
	}
	return deepest
}
