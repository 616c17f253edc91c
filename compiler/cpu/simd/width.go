package simd

import (
	"cmp"
	"math"
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// chooseWidth decides how many registers each value spans. Several give the
// processor independent chains of work and share the scalar code, until they
// spill. It estimates the cycles of each loop, and of the code outside loops,
// for one register's worth of work-items.
//
// It returns the tunings that the estimate is too rough to rule out.
func (p *plan) chooseWidth(a *shapes, m Machine, asked target.Tuning) (rivals []target.Tuning) {
	const longKernel = 8000 // values; past this, code size and build time matter more
	if p.subGroups || p.width == 1 {
		return nil
	}
	if a.waitsWithinGang() {
		p.width = 1
		return nil
	}
	type estimate struct {
		width  int
		cycles float64
	}
	regions := measureRegions(a, m)
	var estimates []estimate
	consider := func(width int, cycles func(*region) float64) {
		e := estimate{width: width}
		for _, r := range regions {
			e.cycles += r.weight * cycles(r)
		}
		// The estimate is blind to caches, which favour narrow gangs.
		e.cycles *= 1 + float64(width/m.Lanes)/16
		if a.f.NumValues() > longKernel && width != p.width || width == target.MaxGangWidth {
			e.cycles *= 2
		}
		estimates = append(estimates, e)
	}
	const cacheBytes = 256 << 10
	for width := p.width; width <= target.MaxGangWidth && (width == p.width || p.fills(width) && p.privateBytes*int64(width) <= cacheBytes); width *= 2 {
		consider(width, func(r *region) float64 { return r.vectorCycles(width/m.Lanes, m) })
	}
	if p.mayRunSingly() {
		// Loops that gather much, compute little and end unevenly run faster one work-item at a time.
		consider(1, func(r *region) float64 { return 1.5 * r.scalarCycles(m) })
	}
	slices.SortStableFunc(estimates, func(x, y estimate) int { return cmp.Compare(x.cycles, y.cycles) })
	chosen := estimates[0]
	if want := int(asked.Width); want != 0 {
		chosen = slices.MinFunc(estimates, func(x, y estimate) int { return max(x.width-want, want-x.width) - max(y.width-want, want-y.width) })
	}
	p.width = chosen.width
	const doubt = 3.5
	for _, e := range estimates {
		tuning := asked
		tuning.Width, tuning.Narrow = uint8(e.width), asked.Narrow || e.width == 1
		switch {
		case e == chosen:
		case e.width == 1 && slices.ContainsFunc(regions, func(r *region) bool { return r.records }):
			rivals = slices.Insert(rivals, 0, tuning) // the estimate does not foresee packing
		case e.cycles < doubt*estimates[0].cycles:
			rivals = append(rivals, tuning)
		}
	}
	if len(regions) > 1 {
		unrolled := []target.Tuning{{Width: uint8(p.width), Unroll: !asked.Unroll, Narrow: asked.Narrow, Rows: asked.Rows}}
		if p.mayRunSingly() && p.width > 1 { // packing may vectorise the loop itself
			unrolled = append(unrolled, target.Tuning{Width: 1, Unroll: true, Narrow: true})
		}
		// Where each lane walks along a row of its own, unrolling merges its loads.
		if !asked.Unroll && slices.ContainsFunc(regions[1:], func(r *region) bool { return r.walks }) {
			return append(unrolled, rivals...)
		}
		rivals = append(rivals, unrolled...)
	}
	return rivals
}

// region is a loop's own blocks, or those outside all loops.
type region struct {
	weight float64
	// uneven says that lanes leave this loop, or one around it, at times that depend on data.
	uneven bool
	// records says that it loads source vectors.
	records bool
	// walks says that its lanes load from places apart, outside local memory.
	walks bool
	// The operations on scalars and on one register, and the number of values.
	scalar, vector, values float64
	// longest is the latency of the longest chain of work, and carried that of the longest from a phi.
	longest, carried float64
	// trace lists the vectors that each operation reads, each followed by the one that it writes.
	trace []touch
}

type touch struct {
	value     *ir.Value
	registers int
	write     bool
}

// The processor that the estimate has in mind.
const (
	vectorOpsPerCycle = 2.5
	scalarOpsPerCycle = 3
	window            = 100  // operations in flight
	decodedOps        = 3000 // what its cache of decoded instructions holds, less spills
	tripCount         = 16
)

func measureRegions(a *shapes, m Machine) []*region {
	regions := make([]*region, len(a.forest.Loops)+1)
	regions[0] = &region{weight: 1}
	of := func(loop *ir.Loop) *region {
		if loop == nil {
			return regions[0]
		}
		return regions[loop.Index+1]
	}
	for _, loop := range a.forest.Loops {
		outer := of(loop.Parent)
		regions[loop.Index+1] = &region{weight: outer.weight * tripCount, uneven: outer.uneven || a.isUneven(loop)}
	}
	type chain struct{ fromAny, fromPhi float64 }
	chains := make([]chain, a.f.NumValues())
	for _, n := range a.nodes {
		if n.block == nil || n.block.Cold {
			continue
		}
		r := of(n.loop)
		r.scalar += 2 // for its branch
		for v := range n.block.All {
			c := chain{fromPhi: math.Inf(-1)}
			for _, arg := range v.Args {
				if arg.Block != nil && a.forest.Of(arg.Block) == n.loop {
					c = chain{max(c.fromAny, chains[arg.ID].fromAny), max(c.fromPhi, chains[arg.ID].fromPhi)}
				}
			}
			if v.Op == ir.OpPhi && n.isHeader() {
				if c = (chain{}); isCounter(v, n.loop) {
					c.fromPhi = math.Inf(-1)
				}
			}
			latency := r.add(a, v, m)
			chains[v.ID] = chain{c.fromAny + latency, c.fromPhi + latency}
			r.longest = max(r.longest, chains[v.ID].fromAny)
		}
	}
	for _, loop := range a.forest.Loops {
		r := of(loop)
		for _, phi := range loop.Header.Phis {
			if next := phi.Args[loop.Header.PredIndex(loop.Latches[0])]; next.Block != nil && a.needsVector(phi) {
				r.carried = max(r.carried, chains[next.ID].fromPhi)
				r.trace = append(r.trace, touch{next, registers(next.Type), false})
			}
		}
	}
	return regions
}

func isCounter(phi *ir.Value, loop *ir.Loop) bool {
	next := phi.Args[loop.Header.PredIndex(loop.Latches[0])]
	return next.Op == ir.OpAdd && next.Args[0] == phi && !loop.Contains(next.Args[1].Block)
}

func (a *shapes) isUneven(loop *ir.Loop) bool {
	for from := range loop.Exits {
		if a.loops[loop.Index] && !a.isBoundsCheck(from.Control, loop.Contains(from.Succs[0]), 0) {
			return true
		}
	}
	return false
}

// needsVector leaves out what will probably be a scalar and a stride, or be folded into an access.
func (a *shapes) needsVector(v *ir.Value) bool {
	s := a.shape(v)
	isIndex := v.Type.IsPointer() || v.Type == ir.I64 && v.Op == ir.OpSExt
	return s.kind != exact && (s.kind != likely || !s.derived) && !isIndex && v.Op != ir.OpBuild && v.Op != ir.OpExtract
}

// add counts a value, and returns its latency.
func (r *region) add(a *shapes, v *ir.Value, m Machine) (latency float64) {
	const barrierOps, opsPerLane = 16, 3
	r.values++
	switch {
	case v.Op == ir.OpBarrier:
		r.scalar += barrierOps
		return 0
	case !a.needsVector(v):
		r.scalar++
		return 0
	}
	for _, arg := range v.Args {
		for _, operand := range sources(arg) {
			if a.needsVector(operand) {
				r.trace = append(r.trace, touch{operand, registers(operand.Type), false})
			}
		}
	}
	if v.Type != ir.Void {
		r.trace = append(r.trace, touch{v, registers(v.Type), true})
	}
	ops, size := 1.0, float64(registers(v.Accessed()))
	latency = float64(Latency(v))
	switch op := v.Op; {
	case op == ir.OpPhi:
		ops, latency = 0, 0
	case op == ir.OpAtomic:
		ops, latency = 2*opsPerLane*float64(m.Lanes)/size, 0
	case op == ir.OpLoad || op == ir.OpStore:
		r.walks = r.walks || op == ir.OpLoad && v.Args[0].Type.Space != ir.Local && a.liesApart(v)
		r.records = r.records || v.Type.Size() == quadBytes
		if a.liesApart(v) {
			ops, latency = opsPerLane*float64(m.Lanes)/size, 25
		}
	case isDivision(op):
		ops = 10
	}
	r.vector += ops * size
	return latency
}

func isDivision(op ir.Op) bool {
	return op == ir.OpFDiv || op == ir.OpFSqrt || op.Is(ir.Division)
}

// Latency guesses the cycles until an operation's result is ready.
func Latency(v *ir.Value) int {
	switch op := v.Op; {
	case op == ir.OpLoad || op == ir.OpStore:
		return 6
	case isDivision(op):
		return 14
	case v.Type.IsFloat() && op != ir.OpSelect || op == ir.OpMul || op == ir.OpMulHiS || op == ir.OpMulHiU:
		return 4
	}
	return 1
}

func registers(t ir.Type) int { return max(t.Bits()/32, 1) * int(t.Lanes) }

// sources looks through the operations that only arrange a source vector's lanes.
func sources(v *ir.Value) []*ir.Value {
	if v.Op == ir.OpBuild || v.Op == ir.OpExtract {
		return v.Args
	}
	return []*ir.Value{v}
}

func (r *region) vectorCycles(parts int, m Machine) float64 {
	k := float64(parts)
	cycles := max(r.vector/vectorOpsPerCycle+r.spillCycles(m.Registers/parts)+r.scalar/scalarOpsPerCycle/k, r.carried/k)
	// The processor overlaps one pass with the next only if both fit its window.
	cycles += r.longest / k * min(r.vector*k/window, 1) / 2
	if r.vector*k > decodedOps {
		cycles *= 1.3
	}
	if r.uneven { // the slowest lane sets the pace
		cycles *= 1.5 + math.Log2(k*float64(m.Lanes)/8)/6
	}
	return cycles
}

func (r *region) scalarCycles(m Machine) float64 {
	return float64(m.Lanes) * max(r.values/scalarOpsPerCycle, r.carried)
}

// spillCycles replays the trace through a file of registers, evicting the value that is needed last.
func (r *region) spillCycles(capacity int) (cycles float64) {
	const loadCycles, storeCycles, never = 0.4, 0.8, math.MaxInt
	next, seen := make([]int, len(r.trace)), map[*ir.Value]int{}
	for i, t := range slices.Backward(r.trace) {
		if next[i] = seen[t.value]; next[i] == 0 {
			next[i] = never
		}
		seen[t.value] = i
	}
	type resident struct {
		touch
		next int
	}
	var file []resident
	used := 0
	for i, t := range r.trace {
		if at := slices.IndexFunc(file, func(x resident) bool { return x.value == t.value }); at >= 0 {
			t = file[at].touch
			used, file = used-t.registers, slices.Delete(file, at, at+1)
		} else if !t.write {
			cycles += loadCycles * float64(t.registers)
		}
		if next[i] == never {
			continue
		}
		at, _ := slices.BinarySearchFunc(file, next[i], func(x resident, next int) int { return x.next - next })
		for file, used = slices.Insert(file, at, resident{t, next[i]}), used+t.registers; used > capacity; {
			victim := file[len(file)-1]
			if file, used = file[:len(file)-1], used-victim.registers; victim.write {
				cycles += storeCycles * float64(victim.registers)
			}
		}
	}
	return cycles
}
