package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// Many kernels pass values through local memory with no barrier, among work-items that
// run in step. That is undefined, but works on the GPUs that they were written for.

// mayMeetAcrossItems reports whether two pieces, which lie apart from one base, may overlap if
// each is taken from another work-item's value of that base, as s[i] and s[i+8] do.
func mayMeetAcrossItems(base *ir.Value, x, y piece) bool {
	var period int64 // divides the difference between any two values of the base
	for ; base.Op == ir.OpAddress; base = base.Args[0] {
		for scale := max(base.Scale, -base.Scale); scale != 0; {
			period, scale = scale, period%scale
		}
	}
	switch {
	case base.Op != ir.OpVariable && base.Op != ir.OpLocalArgument:
		return true
	case period == 0:
		return false
	}
	distance := ((y.offset-x.offset)%period + period) % period
	return distance < int64(x.typ.Size()) || distance+int64(y.typ.Size()) > period
}

// CountsOnWarps reports whether a kernel does so as the last steps of many reductions do,
// within a warp of 32. Such code makes its local memory volatile, which otherwise only
// atomic functions give a reason for.
func CountsOnWarps(kernel *ir.Function) bool {
	loads, stores := false, false
	for v := range ir.Operations(kernel.Blocks) {
		switch {
		case !accessesLocal(v) || v.Args[0].Type.Space != ir.Local:
		case v.Op == ir.OpAtomic:
			return false
		case v.Has(ir.Volatile):
			loads, stores = loads || v.Op == ir.OpLoad, stores || v.Op == ir.OpStore
		}
	}
	return loads && stores
}

// MayRaceInLocalMemory reports whether a kernel may write local memory and, with no barrier
// between, touch the same bytes by another operation. Only then can it tell which work-items run in step.
func MayRaceInLocalMemory(kernel *ir.Function) bool {
	ranges := Ranges(kernel)
	for _, region := range barrierFreeRegions(kernel) {
		for _, write := range region {
			if write.Op.Writes() && slices.ContainsFunc(region, func(other *ir.Value) bool { return mayRace(write, other, ranges) }) {
				return true
			}
		}
	}
	return false
}

func mayRace(x, y *ir.Value, ranges *RangeTable) bool {
	if x == y || x.Op == ir.OpAtomic && y.Op == ir.OpAtomic {
		return false
	}
	if p, q := localObject(x.Args[0]), localObject(y.Args[0]); p != nil && q != nil && p.Attributes != q.Attributes {
		return false
	}
	variable, first := localReach(x, ranges)
	same, second := localReach(y, ranges)
	return variable == nil || same == nil || first.first < second.end && second.first < first.end
}

// localObject returns the variable or the local argument that a pointer surely points into, or nil.
func localObject(pointer *ir.Value) (object *ir.Value) {
	for work, i := []*ir.Value{pointer}, 0; i < len(work); i++ {
		switch v := work[i]; {
		case v.Op == ir.OpAddress || v.Op == ir.OpPhi || v.Op == ir.OpSelect:
			for _, arg := range v.Args {
				if arg.Type.IsPointer() && !slices.Contains(work, arg) {
					work = append(work, arg)
				}
			}
		case v.Op != ir.OpVariable && v.Op != ir.OpLocalArgument, object != nil:
			return nil
		default:
			object = v
		}
	}
	return object
}

// accessesLocal leaves out the memory of the work-group functions, which need no lock-step.
func accessesLocal(v *ir.Value) bool {
	if !isPlainAccess(v) && v.Op != ir.OpAtomic || v.Args[0].Type.Space != ir.Local && v.Args[0].Type.Space != ir.Generic {
		return false
	}
	object := localObject(v.Args[0])
	return object == nil || object.Op != ir.OpVariable || object.Variable.Name != ir.GroupSlots
}

// barrierFreeRegions groups the local accesses that paths with no barrier connect.
func barrierFreeRegions(f *ir.Function) map[int][]*ir.Value {
	// A piece is a block's start, by its ID, or what follows a barrier. Joined pieces form a tree.
	parents, pieces := make([]int, f.NumBlocks()), map[int][]*ir.Value{}
	for i := range parents {
		parents[i] = i
	}
	root := func(piece int) int {
		for parents[piece] != piece {
			piece, parents[piece] = parents[piece], parents[parents[piece]]
		}
		return piece
	}
	for _, b := range f.Blocks {
		piece := int(b.ID)
		for _, v := range b.Values {
			if v.Op == ir.OpBarrier {
				piece, parents = len(parents), append(parents, len(parents))
			} else if accessesLocal(v) {
				pieces[piece] = append(pieces[piece], v)
			}
		}
		for _, succ := range b.Succs {
			if succ.Exit != ir.Return || len(succ.Values) > 0 {
				parents[root(int(succ.ID))] = root(piece)
			}
		}
	}
	regions := map[int][]*ir.Value{}
	for piece, accesses := range pieces {
		regions[root(piece)] = append(regions[root(piece)], accesses...)
	}
	return regions
}
