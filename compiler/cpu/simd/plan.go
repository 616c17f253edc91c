package simd

import (
	"gocl/compiler/ir"
	"gocl/target"
)

// plan says how gangs cover a work-group.
type plan struct {
	width int
	// size is the group's size, or zeros if only the launch knows it.
	size [3]int
	// A gang lies along one row of dimension axis, unless linear is set. Then
	// it takes consecutive linear ids, whatever rows they are in.
	axis   int
	linear bool
	// barriers and subGroups say that the kernel has such operations.
	barriers, subGroups bool
	// ordered says that gangs must run in the order of their linear ids. Code that counts on
	// that, as the work-group functions do, passes values through volatile local memory.
	ordered bool
	// warps says that a gang must be a whole warp.
	warps bool
}

func makePlan(kernel *ir.Function, t *target.Target, groupSize [3]uint32, m Machine) *plan {
	p := &plan{width: m.Lanes}
	for d, size := range groupSize {
		p.size[d] = int(size)
	}
	for p.items() > 1 && p.size[p.axis] == 1 {
		p.axis++
	}
	for _, b := range kernel.Blocks {
		for _, v := range b.Values {
			p.barriers = p.barriers || v.Op == ir.OpBarrier
			p.ordered = p.ordered || v.Op == ir.OpStore && v.Has(ir.Volatile) && v.Args[0].Type.Space == ir.Local
			p.subGroups = p.subGroups || v.Op > ir.OpBarrier && v.Op <= ir.OpBallot
		}
	}
	row := p.size[p.axis]
	switch {
	case p.subGroups:
		p.takeInOrder(t.SubGroupSize)
	case p.items() == 1:
		p.width = 1
	case p.ordered && countsOnWarps(kernel):
		p.warps = true
		p.takeInOrder(warpWidth)
	case row == 0:
		// Short rows would multiply the state that gangs keep across barriers.
		p.linear = p.barriers
	default:
		p.linear = row != p.items() && 2*row < p.width
	}
	return p
}

// takeInOrder makes each gang of so many consecutive linear ids.
func (p *plan) takeInOrder(width int) {
	row := p.size[p.axis]
	p.width, p.linear = width, row == 0 || row != p.items() && row%width != 0
}

// fills reports whether gangs of a width would leave few lanes idle.
func (p *plan) fills(width int) bool {
	row := p.size[p.axis]
	switch {
	case row == 0:
		return width <= 16
	case p.linear:
		return false
	}
	return target.AlignUp(row, width)*8 <= target.AlignUp(row, width/2)*9
}

// isWhole reports whether every gang is full.
func (p *plan) isWhole() bool {
	length := p.size[p.axis]
	if p.linear {
		length = p.items()
	}
	return length != 0 && length%p.width == 0
}

// items is the number of work-items in a group, or zero if it is not known.
func (p *plan) items() int { return p.size[0] * p.size[1] * p.size[2] }

// gangs bounds the number of gangs in a group that has barriers.
func (p *plan) gangs() int {
	items, row := p.items(), p.size[p.axis]
	if items == 0 {
		items = target.MaxGroupItems
	}
	if p.linear {
		row = items
	}
	return items / row * ((row + p.width - 1) / p.width)
}

// pauses reports whether gangs must wait for one another.
func (p *plan) pauses() bool { return p.barriers && p.gangs() > 1 }
