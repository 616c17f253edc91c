package regalloc

import (
	"slices"

	"gocl/target"
)

// assignSlots lets values of one class share a slot if their extents do not
// meet, which keeps the frame of a long kernel within the cache.
func (f *Function) assignSlots(banks []Bank) {
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			info := &f.values[phi.Def]
			for i, pred := range b.Preds { // the edges write its slot
				info.first, info.last = min(info.first, pred.end), max(info.last, pred.end)
				if arg := &f.values[phi.Args[i]]; arg.host == phi.Def {
					info.last = max(info.last, arg.last)
				}
			}
		}
	}
	var byStart []*valueInfo
	for i := range f.values {
		if f.values[i].spilled {
			byStart = append(byStart, &f.values[i])
		}
	}
	byEnd := slices.Clone(byStart)
	slices.SortStableFunc(byStart, func(x, y *valueInfo) int { return int(x.first - y.first) })
	slices.SortStableFunc(byEnd, func(x, y *valueInfo) int { return int(x.last - y.last) })

	var vacant [maxClasses][]int32
	for _, info := range byStart {
		for ; byEnd[0].last < info.first; byEnd = byEnd[1:] {
			vacant[byEnd[0].class] = append(vacant[byEnd[0].class], byEnd[0].offset)
		}
		if slots := vacant[info.class]; len(slots) > 0 {
			info.offset, vacant[info.class] = slots[len(slots)-1], slots[:len(slots)-1]
			continue
		}
		size := banks[info.class].SlotBytes
		start := target.AlignUp(f.SlotBytes, size)
		info.offset, f.SlotBytes = int32(start), start+size
	}
}
