package amd64

import (
	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
	"gocl/target"
)

// A loop over the active lanes is hard to predict, so a load that no instruction
// can mask reads for the other lanes too, from memory that cannot fault: that of
// an active lane, or the rest of its page. A load always has an active lane.

// harmlessIndices gives the inactive lanes the index of an active one.
func (l *lowering) harmlessIndices(index, mask *ir.Value) parts {
	key := [2]*ir.Value{index, mask}
	if l.harmless[key] == nil {
		t, indices, masks := index.Type, l.PartsOf(index), l.maskFor(index.Type, l.PartsOf(mask))
		spare := l.anyActive(t, indices, masks)
		l.harmless[key] = l.EachPart(len(indices), func(i int) virtual { return l.blend(t, masks[i], indices[i], spare) })
	}
	return l.harmless[key]
}

// anyActive returns a register with the value of some active lane in all of its lanes.
func (l *lowering) anyActive(t ir.Type, values, masks parts) virtual {
	value, mask := values[0], masks[0]
	for i := 1; i < len(values); i++ {
		value, mask = l.blend(t, masks[i], values[i], value), l.logic(ir.OpOr, mask, masks[i])
	}
	bytesPerBit := uint8(4)
	if l.avx512 {
		bytesPerBit = uint8(laneBytes(t))
	}
	return l.pure(vector, func(e *emitter, d []x86.Reg, u []x86.Operand) {
		staged := x86.At(x86.RSP, frameIndices)
		e.rm(x86.VMOVUPSStore, u[0].Base, staged)
		e.readMask(x86.RAX, u[1].Base)
		if bytesPerBit == 8 { // the mask of a lower half keeps the upper one's bits
			e.Op(x86.MOVZXB, 4, x86.RAX, x86.R(x86.RAX))
		}
		e.Op(x86.TZCNT, 4, x86.RAX, x86.R(x86.RAX))
		e.broadcast(t, d[0], staged.Indexed(x86.RAX, bytesPerBit))
	}, inRegister(value), inRegister(mask))
}

// span is the distance from the first byte of a strided access to its last.
func (a access) span() int64 { return int64(a.typ.Lanes-1)*a.scale + int64(a.size) - 1 }

// mayReadAll reports whether a gang's records usually lie on one page.
func (a access) mayReadAll() bool {
	return !a.exact && a.indices == nil && a.scale > 0 && a.span() < target.SmallestPage/4
}

// ifOnOnePage looks at the whole gang, since this part may have no active lane.
func (c *laneCode) ifOnOnePage(all, some func()) {
	whole, done := c.NewLabel(), c.NewLabel()
	c.Op(x86.LEA, 4, x86.RAX, c.start.Plus(int32(-int64(c.part*c.lanes())*c.scale)))
	c.OpImm(x86.AND, 4, x86.R(x86.RAX), target.SmallestPage-1)
	c.OpImm(x86.CMP, 4, x86.R(x86.RAX), int32(target.SmallestPage-1-c.span()))
	c.detour(x86.Above, func() {
		if c.layers == nil { // or else it would read from other parts
			c.JumpIf(c.testMask(c.active, true), whole)
		}
		some()
		c.Jump(done)
	})
	c.Bind(whole)
	all()
	c.Bind(done)
}
