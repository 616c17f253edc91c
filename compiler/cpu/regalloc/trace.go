package regalloc

import "cmp"

// Trace returns where a value is as each instruction of a block starts, after its moves.
// It is Nowhere if it is not live. The function must have been allocated.
func (f *Function) Trace(v Value, b *Block) []Location {
	info, places := &f.values[v], make([]Location, len(b.Instrs))
	slot := Location{Place: Slot, Class: info.class, Value: cmp.Or(info.host, v)}
	var register Location
	if reg, ok := b.entry[info.class].find(v); ok {
		register = Location{Place: Register, Class: info.class, Reg: reg}
	}
	for i, in := range b.Instrs {
		for _, m := range in.Before {
			if m.From == slot {
				register = m.To
			} else if m.To == register {
				register = Location{}
			}
		}
		for _, def := range in.Defs {
			if def.At == register {
				register = Location{}
			}
		}
		if in.Clobbers {
			register = Location{}
		}
		switch position := b.start + int32(i) + 1; {
		case position <= info.first || position > info.last:
		case register.Place == Register:
			places[i] = register
		case f.values[slot.Value].spilled:
			places[i] = slot
		}
	}
	return places
}
