package ir

import "slices"

// Loop is a natural loop: the blocks that reach an edge back to a header that
// dominates them.
type Loop struct {
	Header *Block
	// Latches are the header's predecessors in the loop.
	Latches []*Block
	// Blocks is the loop's part of LoopForest.Order; it includes inner loops.
	Blocks   []*Block
	Parent   *Loop
	Children []*Loop
	// Depth is 1 for an outermost loop.
	Depth int
	// Index is the loop's place in LoopForest.Loops.
	Index int

	forest      *LoopForest
	first, size int32
	outermost   *Loop // known so far, while the forest is built
}

// LoopForest holds a function's natural loops. A change to the edges invalidates it.
type LoopForest struct {
	// Loops holds each loop before those inside it, in reverse postorder of headers.
	Loops []*Loop
	// Order holds the reachable blocks with each loop's together, its header
	// first. In a reducible graph, only edges from latches lead backwards.
	Order []*Block
	// Irreducible says that some cycle has several entries. Such a cycle is no Loop.
	Irreducible bool

	innermost []*Loop // by block ID, as is place
	place     []int32
}

// Loops finds the natural loops.
func (d *DomTree) Loops() *LoopForest {
	forest := &LoopForest{innermost: make([]*Loop, len(d.nodes)), place: make([]int32, len(d.nodes))}
	for _, b := range slices.Backward(d.Order) {
		var latches []*Block
		for _, pred := range b.Preds {
			if d.Dominates(b, pred) {
				latches = append(latches, pred)
			} else if d.Reachable(pred) && d.Rank(pred) > d.Rank(b) {
				forest.Irreducible = true
			}
		}
		if latches != nil {
			forest.discover(d, &Loop{Header: b, Latches: latches, forest: forest})
		}
	}
	slices.Reverse(forest.Loops)
	forest.arrange(d)
	return forest
}

// discover claims the blocks and the finished loops that lead to a loop's latches.
func (forest *LoopForest) discover(d *DomTree, loop *Loop) {
	forest.Loops = append(forest.Loops, loop)
	forest.innermost[loop.Header.ID], loop.size = loop, 1
	for work := slices.Clone(loop.Latches); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		if !d.Reachable(b) {
			continue
		}
		if inner := forest.innermost[b.ID]; inner == nil {
			forest.innermost[b.ID] = loop
			loop.size++
			work = append(work, b.Preds...)
		} else if inner = inner.root(); inner != loop {
			inner.Parent, inner.outermost = loop, loop
			loop.size += inner.size
			work = append(work, inner.Header.Preds...)
		}
	}
}

func (l *Loop) root() *Loop {
	if l.outermost == nil {
		return l
	}
	l.outermost = l.outermost.root()
	return l.outermost
}

// arrange lays the blocks out: each loop takes its room when its header comes up.
func (forest *LoopForest) arrange(d *DomTree) {
	forest.Order = make([]*Block, len(d.Order))
	next := make([]int32, len(forest.Loops)+1) // the next free place, by Index+1
	take := func(in *Loop, size int32) int32 {
		cursor := &next[0]
		if in != nil {
			cursor = &next[in.Index+1]
		}
		*cursor += size
		return *cursor - size
	}
	for i, loop := range forest.Loops {
		loop.Index, loop.Depth = i, 1
		if parent := loop.Parent; parent != nil {
			loop.Depth, parent.Children = parent.Depth+1, append(parent.Children, loop)
		}
	}
	for _, b := range d.Order {
		loop := forest.innermost[b.ID]
		if loop != nil && loop.Header == b {
			loop.first = take(loop.Parent, loop.size)
			end := loop.first + loop.size
			loop.Blocks, next[loop.Index+1] = forest.Order[loop.first:end:end], loop.first
		}
		place := take(loop, 1)
		forest.Order[place], forest.place[b.ID] = b, place+1
	}
}

// Of returns the innermost loop that holds a block, or nil. A leaf's nil block,
// and a block newer than the forest, are in no loop.
func (forest *LoopForest) Of(b *Block) *Loop {
	if b == nil || int(b.ID) >= len(forest.innermost) {
		return nil
	}
	return forest.innermost[b.ID]
}

// Depth returns the number of loops that hold a block.
func (forest *LoopForest) Depth(b *Block) int {
	if loop := forest.Of(b); loop != nil {
		return loop.Depth
	}
	return 0
}

// Contains reports, in constant time, whether the loop or one inside it holds a
// block. It is false for a nil block, and for one newer than the forest.
func (l *Loop) Contains(b *Block) bool {
	place := l.forest.place
	return b != nil && int(b.ID) < len(place) && uint32(place[b.ID]-1-l.first) < uint32(l.size)
}

// Preheader returns the header's one predecessor outside the loop if that leads
// nowhere else, or nil.
func (l *Loop) Preheader() *Block {
	if len(l.Header.Preds) != len(l.Latches)+1 {
		return nil
	}
	for _, pred := range l.Header.Preds {
		if !l.Contains(pred) && pred.Exit == Jump {
			return pred
		}
	}
	return nil
}

// Exits iterates over the edges that leave the loop.
func (l *Loop) Exits(yield func(from, to *Block) bool) {
	for _, from := range l.Blocks {
		for _, to := range from.Succs {
			if !l.Contains(to) && !yield(from, to) {
				return
			}
		}
	}
}
