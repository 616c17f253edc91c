package simd

import "gocl/compiler/ir"

// graph orders a reducible function, with canonical loops, for linearising.
// Every edge leads forwards, because an edge back to a header leads instead to
// a node that ends the loop. The nodes form a tree, in preorder: the dominator
// tree, except that a block that follows a loop hangs from the loop's header,
// behind its end. So each loop, and all that a block dominates, is contiguous.
type graph struct {
	f      *ir.Function
	dom    *ir.DomTree
	forest *ir.LoopForest
	nodes  []*node
	// of is by block ID; ends is by loop index.
	of, ends []*node
}

type node struct {
	// block is nil for a loop's end.
	block *ir.Block
	// loop is the innermost one that holds the node.
	loop     *ir.Loop
	index    int
	parent   *node
	children []*node
	// frontier lists, in order, the nodes beyond the subtree that its edges lead to.
	frontier []*node
	// rejoins says that every lane that enters the parent gets here.
	rejoins bool
}

func (n *node) isHeader() bool { return n.loop != nil && n.loop.Header == n.block }

// followsLoop reports whether the node hangs from the header of a loop that it is not in.
func (n *node) followsLoop() bool {
	return n.block != nil && n.parent.isHeader() && !n.parent.loop.Contains(n.block)
}

func newGraph(f *ir.Function) *graph {
	dom := f.Dominators()
	g := &graph{f: f, dom: dom, forest: dom.Loops(), of: make([]*node, f.NumBlocks())}
	g.ends = make([]*node, len(g.forest.Loops))
	after := make([][]*node, len(g.ends))
	for _, b := range dom.Order {
		n := &node{block: b, loop: g.forest.Of(b)}
		g.of[b.ID] = n
		if b == f.Entry() {
			continue
		}
		n.parent = g.of[dom.Idom(b).ID]
		var left *ir.Loop
		for loop := n.parent.loop; loop != nil && !loop.Contains(b); loop = loop.Parent {
			left = loop
		}
		if left == nil {
			n.parent.children = append(n.parent.children, n)
		} else {
			n.parent, after[left.Index] = g.of[left.Header.ID], append(after[left.Index], n)
		}
	}
	for i, loop := range g.forest.Loops {
		header := g.of[loop.Header.ID]
		g.ends[i] = &node{loop: loop, parent: header}
		header.children = append(append(header.children, g.ends[i]), after[i]...)
	}
	g.number(g.of[f.Entry().ID])
	g.findFrontiers(g.nodes[0])
	return g
}

func (g *graph) number(n *node) {
	n.index = len(g.nodes)
	g.nodes = append(g.nodes, n)
	for _, child := range n.children {
		g.number(child)
	}
}

// target returns the node that an edge leads to.
func (g *graph) target(from, to *ir.Block) *node {
	n := g.of[to.ID]
	if n.isHeader() && n.loop.Contains(from) {
		return g.ends[n.loop.Index]
	}
	return n
}

// findFrontiers also sets rejoins, and returns the index of the subtree's last node.
func (g *graph) findFrontiers(n *node) (last int) {
	last = n.index
	if n.block != nil {
		for _, succ := range n.block.Succs {
			n.frontier = union(n.frontier, g.target(n.block, succ))
		}
	}
	for _, child := range n.children {
		child.rejoins = len(n.frontier) == 0 || n.frontier[len(n.frontier)-1].index <= child.index
		last = g.findFrontiers(child)
		n.frontier = union(n.frontier, child.frontier...)
		for len(n.frontier) > 0 && n.frontier[0].index <= last {
			n.frontier = n.frontier[1:]
		}
	}
	return last
}
