package opt

import (
	"cmp"

	"gocl/compiler/ir"
	"gocl/target"
)

// maxGrownLocal is the local memory that every GPU has for a group.
const maxGrownLocal = 32 << 10

// reach bounds the bytes of a variable that an access may touch.
type reach struct{ first, end int64 }

// growOverrunLocals enlarges each local variable that an access is sure to
// overrun, until the accesses whose indices have a bound fit, or memory runs out.
//
// Such a kernel is undefined, but it works on devices that round local memory up,
// so programs ship with it. On NVIDIA it would fault, and lose the whole context.
// A mere chance of an overrun changes nothing, since right kernels have those and
// fewer of their groups would fit a multiprocessor.
func growOverrunLocals(f *ir.Function) bool {
	spare := maxGrownLocal - target.AlignUp(int64(f.Kernel.LocalBytes), target.LocalAlign)
	if f.Kernel.LocalBytes == 0 || spare <= 0 {
		return false
	}
	ranges, reaches := Ranges(f), map[*ir.Variable][]reach{}
	var overrun []*ir.Variable
	for v := range eachValue(f.Blocks) {
		if v.Op == ir.OpLocalArgument {
			return false // the launch may give it all that is spare
		}
		if variable, r := localReach(v, ranges); variable != nil {
			reaches[variable] = append(reaches[variable], r)
			if r.first >= variable.Layout.Size {
				overrun = append(overrun, variable)
			}
		}
	}
	grown := map[*ir.Variable]*ir.Variable{}
	for _, variable := range overrun {
		if grown[variable] != nil {
			continue
		}
		end, most := variable.Layout.Size, variable.Layout.Size+spare
		for _, r := range reaches[variable] {
			// Without the group's size, nothing bounds an index that has an item's id in it.
			if isSure := r.first >= variable.Layout.Size; isSure || r.end <= most {
				end = max(end, min(r.end, most))
			}
		}
		own := *variable
		own.Layout = ir.ArrayOf(ir.LayoutOf(ir.I8), end)
		grown[variable], spare = &own, spare-(end-variable.Layout.Size)
	}
	if len(grown) > 0 {
		f.Relink(nil, func(variable *ir.Variable) *ir.Variable { return cmp.Or(grown[variable], variable) })
	}
	return len(grown) > 0
}

// localReach returns no variable unless v accesses a local one, within 2 GiB of its start.
func localReach(v *ir.Value, ranges *RangeTable) (*ir.Variable, reach) {
	if !isPlainAccess(v) && v.Op != ir.OpAtomic || v.Args[0].Type.Space != ir.Local {
		return nil, reach{}
	}
	isModest := func(n int64) bool { return n == int64(int32(n)) }
	r, pointer := reach{end: int64(v.Accessed().Size())}, v.Args[0]
	for ; pointer.Op == ir.OpAddress; pointer = pointer.Args[0] {
		var index Range
		if len(pointer.Args) == 2 {
			index = ranges.At(pointer.Args[1], v.Block)
		}
		low, high := index.Min*pointer.Scale, index.Max*pointer.Scale
		r = reach{r.first + min(low, high) + pointer.Offset, r.end + max(low, high) + pointer.Offset}
		if !isModest(index.Min) || !isModest(index.Max) || !isModest(pointer.Scale) || !isModest(r.first) || !isModest(r.end) {
			return nil, reach{}
		}
	}
	return pointer.Variable, r
}
