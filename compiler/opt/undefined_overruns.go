package opt

import (
	"cmp"
	"slices"
	"unsafe"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
	"gocl/target"
)

// maxGrownLocal is the local memory that every GPU has for a group.
const maxGrownLocal = 32 << 10

// reach bounds the bytes of a variable that an access may touch.
type reach struct{ first, end int64 }

// localAccess is the reach of an access, and where it is made.
type localAccess struct {
	reach
	block *ir.Block
}

// growOverrunLocals enlarges each local variable that an access is sure to
// overrun, until the accesses whose indices have a bound fit, or memory runs out.
//
// Such a kernel is undefined, but it works on devices that round local memory up,
// so programs ship with it. On NVIDIA it would fault, and lose the whole context.
// A mere chance of an overrun changes nothing, since right kernels have those and
// fewer of their groups would fit a multiprocessor.
func (p *pipeline) growOverrunLocals(f *ir.Function) bool {
	locals := analysis.UsedVariables(f, ir.Local)
	spare := min(maxGrownLocal, analysis.LocalBudget(f.Kernel, p.Target, p.Variant)) - analysis.PackedSize(locals)
	if locals == nil || spare <= 0 || f.Kernel.HasLocalArgs() { // a launch may give those all that is spare
		return false
	}
	ranges, accesses := Ranges(f), map[*ir.Variable][]localAccess{}
	for v := range ir.Operations(f.Blocks) {
		if variable, r := localReach(v, ranges); variable != nil {
			accesses[variable] = append(accesses[variable], localAccess{r, v.Block})
		}
	}
	locals = slices.DeleteFunc(locals, func(v *ir.Variable) bool { return !isSurelyOverrun(v, accesses[v], ranges.dom) })
	return len(locals) > 0 && p.changeLocals(f, func(own, original *ir.Variable) {
		if !slices.Contains(locals, original) {
			return
		}
		size, align := own.Layout.Size, analysis.OwnAlign(own)
		end, most := size, size+spare&-align
		for _, r := range accesses[original] {
			// Without the group's size, nothing bounds an index that has an item's id in it.
			if r.first >= size || r.end <= most {
				end = max(end, min(r.end, most))
			}
		}
		own.Layout, own.Align, spare = ir.ArrayOf(ir.LayoutOf(ir.I8), end), align, spare-target.AlignUp(end-size, align)
	})
}

// isSurelyOverrun reports whether the first work-item, on every path that touches a variable, makes an
// access that lies beyond it. One that it may skip is taken to be guarded, as the first steps
// of a reduction are, which serve larger groups than the variable has room for.
func isSurelyOverrun(variable *ir.Variable, accesses []localAccess, dom *ir.DomTree) bool {
	var start *ir.Block
	stops := map[*ir.Block]bool{}
	for _, a := range accesses {
		if start = dom.Common(cmp.Or(start, a.block), a.block); a.first >= variable.Layout.Size {
			stops[a.block] = true
		}
	}
	if len(stops) == 0 {
		return false
	}
	for work := []*ir.Block{start}; len(work) > 0; work = work[1:] {
		if b := work[0]; !stops[b] {
			if b.Exit == ir.Return {
				return false
			}
			next := b.Succs
			if control, known := inFirstItem(b.Control, 0); known {
				next = []*ir.Block{takenBy(b, control)}
			}
			stops[b], work = true, append(work, next...)
		}
	}
	return true
}

// inFirstItem evaluates a value, which may be nil, where all ids and offsets are zero.
func inFirstItem(v *ir.Value, depth int) (bits uint64, known bool) {
	const maxDepth = 8
	switch {
	case v == nil || depth == maxDepth:
		return 0, false
	case v.Op == ir.OpLocalID, v.Op == ir.OpLaunchGroup, v.Op == ir.OpArgument && uintptr(v.Offset) < unsafe.Offsetof(target.Implicit{}.GlobalSize):
		return 0, true
	case !isFoldable(v):
		return v.Bits, v.IsConst()
	}
	var x operands
	for i, arg := range v.Args {
		// A group's size is not known, but is multiplied by the group's number.
		if x[i], known = inFirstItem(arg, depth+1); !known {
			return 0, v.Op == ir.OpMul && v.Args[1-i].Op == ir.OpLaunchGroup
		}
	}
	return evaluate(v, x), true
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
