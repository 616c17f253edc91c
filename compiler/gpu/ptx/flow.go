package ptx

import (
	"cmp"
	"slices"

	"gocl/compiler/ir"
)

// flow writes the blocks, in an order that keeps each loop together, and the
// edges between them.
//
// A warp operation must name the lanes that reach it together, and the hardware
// does not promise that lanes which parted meet again. So they are made to meet:
// ahead of each block with a warp operation, and at both ends of each loop
// around one. No lane jumps past a meeting. It notes where it is going, and
// walks a chain of stops, at each of which the lanes vote on who enters. A
// function without warp operations has no stops, and every edge is a plain branch.
//
// A lane that leaves a kernel is no longer awaited. One that leaves a callee
// still is, so it walks the remaining stops before it returns.
type flow struct {
	*emitter
	f      *ir.Function
	loops  *ir.LoopForest
	blocks []blockPlan // by block ID
	// gathers marks, by Loop.Index, the loops that hold a warp operation.
	gathers []bool
	// inputs holds, by value ID, the register that carries a phi's operand along its edges.
	inputs []string
	// returned holds the lanes of a callee's result.
	returned []string

	// destination is the register with the place of the block that a walking lane seeks.
	destination string
	// stops counts those written; a lane that starts to walk goes to the next.
	stops int
	warp  lanes
	outer []lanes
}

type blockPlan struct {
	place int
	// meetings counts those between the kernel's start and the block's first instruction.
	meetings int
	hasWarp  bool
	// sought says that some lane walks the stops to get here.
	sought bool
}

// lanes describes the threads in the current trip of a loop, or in the kernel.
type lanes struct {
	mask string
	// farthest is the last place that any of them seeks.
	farthest int
}

// wholeWarp also serves partial warps: threads that have exited, or never were, are not awaited.
const wholeWarp = "-1"

func newFlow(e *emitter, f *ir.Function) *flow {
	loops := f.Dominators().Loops()
	w := &flow{
		emitter: e, loops: loops, warp: lanes{mask: wholeWarp}, f: f,
		blocks: make([]blockPlan, f.NumBlocks()), gathers: make([]bool, len(loops.Loops)), inputs: make([]string, f.NumValues()),
	}
	if e.callees[f].takesLanes {
		w.warp.mask = callersLanes
	}
	if f.Result != ir.Void {
		for range f.Result.Lanes {
			w.returned = append(w.returned, e.newRegister(classOf(f.Result)))
		}
	}
	for place, b := range loops.Order {
		hasWarp := slices.ContainsFunc(b.Values, e.isWarpOperation)
		w.blocks[b.ID] = blockPlan{place: place, hasWarp: hasWarp}
		for loop := loops.Of(b); hasWarp && loop != nil; loop = loop.Parent {
			w.gathers[loop.Index] = true
		}
		for _, phi := range b.Phis {
			w.inputs[phi.ID] = e.newRegister(classOf(phi.Type))
		}
	}
	meetings := 0
	for _, b := range loops.Order {
		if w.blocks[b.ID].hasWarp || w.headsGathering(b) {
			meetings++
		}
		w.blocks[b.ID].meetings = meetings
		for range w.gatheringsEndedBy(b) {
			meetings++
		}
	}
	if meetings > 0 {
		w.destination = e.newRegister(word)
	}
	return w
}

func (w *flow) headsGathering(b *ir.Block) bool {
	loop := w.loops.Of(b)
	return loop != nil && loop.Header == b && w.gathers[loop.Index]
}

func lastBlock(loop *ir.Loop) *ir.Block { return loop.Blocks[len(loop.Blocks)-1] }

// gatheringsEndedBy iterates over the loops with warp operations whose last block is b, innermost first.
func (w *flow) gatheringsEndedBy(b *ir.Block) func(yield func(*ir.Loop) bool) {
	return func(yield func(*ir.Loop) bool) {
		for loop := w.loops.Of(b); loop != nil && lastBlock(loop) == b; loop = loop.Parent {
			if w.gathers[loop.Index] && !yield(loop) {
				return
			}
		}
	}
}

func blockLabel(b *ir.Block) string { return "B" + number(b.ID) }

func (w *flow) nextStop() string { return "S" + number(w.stops) }

func (w *flow) placeStop() {
	w.place(w.nextStop())
	w.stops++
}

func (w *flow) write() {
	for _, b := range w.loops.Order {
		w.admit(b)
		w.place(blockLabel(b))
		if loop := w.loops.Of(b); b.Unroll == 1 && loop != nil && loop.Header == b {
			w.emit(`.pragma "nounroll"`)
		}
		for _, phi := range b.Phis {
			c := classOf(phi.Type)
			w.results[phi.ID].register = w.define(c, "mov"+c.suffix(), w.inputs[phi.ID])
		}
		for _, v := range b.Values {
			w.locate(v.Pos)
			w.value(v)
		}
		w.leave(b)
		for loop := range w.gatheringsEndedBy(b) {
			w.closeGathering(loop)
		}
	}
	if w.destination != "" || w.f.Kernel == nil {
		w.placeStop()
		w.storeResult(w.f.Result, w.returned)
		w.emit("ret")
	}
}

// exit leaves the function.
func (w *flow) exit(result *ir.Value) {
	if w.f.Kernel != nil {
		w.emit("ret")
		return
	}
	for i := 0; result != nil && i < len(w.returned); i++ {
		w.emit("mov"+classOf(result.Type).suffix(), w.returned[i], w.lane(result, i))
	}
	if w.destination != "" {
		w.warp.farthest = len(w.loops.Order)
		w.emit("mov.u32", w.destination, number(w.warp.farthest))
	}
	w.emit("bra", w.nextStop())
}

// admit writes the stop ahead of a block, and finds the lanes that enter.
func (w *flow) admit(b *ir.Block) {
	plan := w.blocks[b.ID]
	w.active = w.warp.mask
	if !plan.sought {
		return
	}
	w.placeStop()
	switch {
	case w.headsGathering(b):
		w.outer = append(w.outer, w.warp)
		w.warp = lanes{mask: w.define(word, "mov.b32", w.warp.mask)}
		w.active = w.warp.mask
		w.place("Trip" + blockLabel(b))
		enters := w.seeks(plan)
		w.emit("mov.b32", w.warp.mask, w.ballot(enters, w.warp.mask))
		w.emit("@!"+enters+" bra", "Past"+blockLabel(b))
	case w.warp.farthest > plan.place:
		enters := w.seeks(plan)
		if plan.hasWarp {
			w.active = w.ballot(enters, w.warp.mask)
		}
		w.emit("@!"+enters+" bra", w.nextStop())
	}
}

func (w *flow) seeks(plan blockPlan) string {
	return w.define(predicate, "setp.eq.u32", w.destination, number(plan.place))
}

// closeGathering sends all of a loop's lanes to its head, where those that are done drop out.
func (w *flow) closeGathering(loop *ir.Loop) {
	w.placeStop()
	w.emit("bra", "Trip"+blockLabel(loop.Header))
	w.place("Past" + blockLabel(loop.Header))
	w.emit("bra", w.nextStop())
	farthest := w.warp.farthest
	w.warp, w.outer = w.outer[len(w.outer)-1], w.outer[:len(w.outer)-1]
	w.warp.farthest = max(w.warp.farthest, farthest)
}

func (w *flow) leave(b *ir.Block) {
	for _, succ := range b.Succs {
		if len(succ.Phis) > 0 {
			edge := succ.PredIndex(b)
			for _, phi := range succ.Phis {
				if arg := phi.Args[edge]; arg.Op != ir.OpUndef {
					w.emit("mov"+classOf(phi.Type).suffix(), w.inputs[phi.ID], w.operand(arg))
				}
			}
		}
	}
	switch b.Exit {
	case ir.Return, ir.Unreachable:
		w.exit(b.Control)
	case ir.Jump:
		w.follow("", b, b.Succs[0])
	case ir.Branch:
		guard, taken, other := "@", b.Succs[0], b.Succs[1]
		if w.blocks[taken.ID].place == w.blocks[b.ID].place+1 {
			guard, taken, other = "@!", other, taken
		}
		w.follow(guard+w.register(b.Control)+" ", b, taken)
		w.follow("", b, other)
	case ir.Switch:
		cases := slices.SortedFunc(slices.Values(b.Cases), func(x, y ir.Case) int { return cmp.Compare(x.Bits, y.Bits) })
		w.search(b, w.register(b.Control), cases)
	}
}

// search halves a switch's sorted cases until few enough remain to try each.
func (w *flow) search(b *ir.Block, control string, cases []ir.Case) {
	const fewCases = 4
	suffix := unsigned.of(b.Control.Type)
	for len(cases) > fewCases {
		middle, upper := len(cases)/2, w.newLabel()
		w.emit("@"+w.define(predicate, "setp.ge"+suffix, control, number(int64(cases[middle].Bits)))+" bra", upper)
		w.search(b, control, cases[:middle])
		w.place(upper)
		cases = cases[middle:]
	}
	for _, c := range cases {
		w.follow("@"+w.define(predicate, "setp.eq"+suffix, control, number(int64(c.Bits)))+" ", b, b.Succs[c.Succ])
	}
	w.follow("", b, b.Succs[0])
}

// follow takes an edge, if the guard is empty or holds.
func (w *flow) follow(guard string, from, to *ir.Block) {
	source, goal := w.blocks[from.ID], &w.blocks[to.ID]
	backward := goal.place <= source.place
	switch {
	case to.Exit == ir.Return && len(to.Values) == 0 && w.f.Kernel != nil:
		w.emit(guard + "ret")
	case backward && !w.headsGathering(to), !backward && source.meetings == goal.meetings:
		w.emit(guard+"bra", blockLabel(to))
	default:
		reach := goal.place
		if backward {
			reach = w.blocks[lastBlock(w.loops.Of(to)).ID].place + 1
		}
		goal.sought, w.warp.farthest = true, max(w.warp.farthest, reach)
		w.emit("mov.u32", w.destination, number(goal.place))
		w.emit(guard+"bra", w.nextStop())
	}
}
