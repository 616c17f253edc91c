package opt

import "gocl/compiler/ir"

// regions is a set of parts of memory that do not overlap. Each variable, local
// argument and NoAlias buffer is one, until a space's share of the bits runs out
// and they are used again.
type regions uint64

const (
	privateRegions regions = 1<<24 - 1
	localRegions   regions = 1<<36 - 1 - privateRegions
	// commonRegion holds all buffers that may overlap, and the program's variables.
	commonRegion  regions = 1 << 36
	bufferRegions regions = ^(commonRegion<<1 - 1)
	globalRegions         = commonRegion | bufferRegions
	sharedRegions         = localRegions | globalRegions
	allRegions            = privateRegions | sharedRegions
)

// aliases says which accesses of a lowered kernel may touch the same bytes. It
// goes by what pointers are derived from, never by the types of the accesses,
// whose rules kernels often break.
type aliases struct {
	origins table[regions]
	// inStep is the memory in which other work-items see each access, even with no barrier.
	inStep regions
}

// findAliases needs f.Blocks in reverse postorder.
func findAliases(f *ir.Function) aliases {
	// Arguments are told apart by offset, since one may be read twice.
	type object struct {
		variable *ir.Variable
		offset   int64
	}
	objects, taken := map[object]regions{}, regions(0)
	own := func(v *ir.Value, share regions) regions {
		key := object{v.Variable, v.Offset}
		if objects[key] == 0 {
			if share&^taken == 0 {
				taken &^= share
			}
			free := share &^ taken
			objects[key], taken = free&-free, taken|free&-free
		}
		return objects[key]
	}
	var inStep regions
	if f.Kernel == nil || f.Kernel.LockStep > 1 {
		inStep = localRegions
	}
	return aliases{inStep: inStep, origins: origins(f, func(v *ir.Value) regions {
		whole := [...]regions{privateRegions, globalRegions, globalRegions, localRegions, allRegions}[v.Type.Space]
		if v.Op == ir.OpLoad && isDescriptor(v.Args[0]) {
			v = v.Args[0] // the pixels count as the image's
		}
		switch {
		case isDerivedPointer(v):
			return 0
		case v.Op == ir.OpArgument && v.Has(ir.NoAlias):
			return own(v, bufferRegions)
		case v.Op == ir.OpLocalArgument, v.Op == ir.OpVariable && whole != globalRegions:
			return own(v, whole)
		case (v.Op == ir.OpArgument || v.Op == ir.OpVariable) && whole == globalRegions:
			return commonRegion
		}
		return whole
	})}
}

func (a aliases) reach(pointer *ir.Value) regions {
	base, _ := ir.SplitOffset(pointer)
	if set := a.origins.get(base); set != 0 {
		return set
	}
	return allRegions
}

func isPlainAccess(v *ir.Value) bool { return v.Op == ir.OpLoad || v.Op == ir.OpStore }

func isUnchanging(v *ir.Value) bool {
	return v.Op == ir.OpLoad && (v.Has(ir.Invariant) || v.Args[0].Type.Space == ir.Constant)
}

// touches returns the changing memory that v may read, write or order. Any atomic
// counts as a fence, since old kernels build locks from relaxed ones.
func (a aliases) touches(v *ir.Value) regions {
	switch {
	case !v.Op.Reads() && !v.Op.Writes() || isUnchanging(v) || v.Op == ir.OpTextureRead || v.Op == ir.OpTextureWrite || v.Op == ir.OpFilter:
		return 0
	case isPlainAccess(v):
		return a.reach(v.Args[0])
	case v.Op == ir.OpAtomic:
		return sharedRegions | a.reach(v.Args[0])
	case len(v.Args) == 0:
		return sharedRegions
	}
	return allRegions
}

func (a aliases) writes(v *ir.Value) regions {
	if !v.Op.Writes() {
		return 0
	}
	return a.touches(v)
}

// conflict reports whether two values may touch the same changing bytes.
func (a aliases) conflict(x, y *ir.Value) bool {
	common := a.touches(x) & a.touches(y)
	if common == 0 {
		return false
	}
	if !isPlainAccess(x) || !isPlainAccess(y) {
		return true
	}
	xBase, xPiece := accessedPiece(x)
	yBase, yPiece := accessedPiece(y)
	return xBase != yBase || xPiece.offset < yPiece.end() && yPiece.offset < xPiece.end() ||
		common&a.inStep != 0 && mayMeetAcrossItems(xBase, xPiece, yPiece)
}

func accessedPiece(v *ir.Value) (base *ir.Value, p piece) {
	base, offset := ir.SplitOffset(v.Args[0])
	return base, piece{offset, v.Accessed()}
}

// writesByLoop returns, by Loop.Index, what each loop may write.
func (a aliases) writesByLoop(forest *ir.LoopForest) []regions {
	written := make([]regions, len(forest.Loops))
	for v := range eachValue(forest.Order) {
		if set := a.writes(v); set != 0 {
			for loop := forest.Of(v.Block); loop != nil && set&^written[loop.Index] != 0; loop = loop.Parent {
				written[loop.Index] |= set
			}
		}
	}
	return written
}

// markInvariantLoads flags the loads from global memory that the kernel never writes.
func markInvariantLoads(f *ir.Function) (changed bool) {
	f.RemoveUnreachable()
	a := findAliases(f)
	var written regions
	for v := range eachValue(f.Blocks) {
		switch {
		case v.Scope >= ir.ScopeDevice && (v.Op != ir.OpAtomic || v.Order != ir.OrderRelaxed):
			return false // it may wait for what the host or another kernel writes
		case v.Op == ir.OpStore || v.Op == ir.OpAtomic || isBulk(v):
			written |= a.reach(v.Args[0])
		}
	}
	for v := range eachValue(f.Blocks) {
		if v.Op == ir.OpLoad && v.Flags&(ir.Volatile|ir.Invariant) == 0 && a.reach(v.Args[0])&(written|^globalRegions) == 0 {
			v.Flags, changed = v.Flags|ir.Invariant, true
		}
	}
	return changed
}
