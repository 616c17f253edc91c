package random

import "slices"

// launch always has three sizes; those beyond its dimensions are 1.
type launch struct {
	dimensions    int
	offset        [3]uint64
	global, local [3]int
	// anyGroups leaves the groups to the runtime.
	anyGroups bool
	// barriers says that work-items meet, at barriers or in sub-group functions.
	barriers bool
	// aliased passes the buffer plane as the argument mirror too.
	aliased bool
	n       int32
	big     uint32
	args    arguments
}

// arguments is the structure Args of common.cl.
type arguments struct {
	C, _  uint8
	S     int16
	U     [3]uint32
	L     int64
	Group [4]uint16
}

const (
	maxN = 9
	// Each work-item owns cellBytes in each of the planes of one buffer. The board of common.cl follows them.
	planes, cellBytes, boardBytes = 2, 64, 16
	sumsBytes                     = 320
)

func (l launch) items() int { return l.global[0] * l.global[1] * l.global[2] }

func (l launch) groupItems() int { return l.local[0] * l.local[1] * l.local[2] }

func (l launch) isEven() bool {
	return l.global[0]%l.local[0]+l.global[1]%l.local[1]+l.global[2]%l.local[2] == 0
}

// buffers returns the first contents of the arguments out, plane, mirror and sums.
func (l launch) buffers() [][]byte {
	planeBytes := (planes*cellBytes + boardBytes) * l.items()
	return [][]byte{make([]byte, 8*l.items()), make([]byte, planeBytes), make([]byte, planeBytes), slices.Repeat([]byte{0x5a}, sumsBytes)}
}

// arguments tells the kernel its group size, which it can so use without asking for it.
func (l launch) arguments() arguments {
	for d, size := range l.local {
		l.args.Group[d] = uint16(size)
	}
	return l.args
}

func (g *generator) chooseLaunch() {
	l := &g.launch
	l.dimensions, l.global, l.local = pick(g.dice, 1, 1, 1, 2, 2, 3), [3]int{1, 1, 1}, [3]int{1, 1, 1}
	uneven := g.oneIn(4)
	for d := range l.dimensions {
		l.local[d] = [...]int{
			pick(g.dice, 1, 2, 7, 8, 16, 24, 32, 33, 64, 64, 100, 128, 256, g.between(1, 70), pick(g.dice, 255, 1024)),
			pick(g.dice, 1, 2, 3, 4, 8, 8, 16, g.between(1, 20)),
			g.between(1, 6),
		}[l.dimensions-1]
		l.global[d] = l.local[d] * g.between(1, 2+2/l.dimensions-l.local[d]/512)
		if uneven {
			l.global[d] += g.below(l.local[d])
		}
	}
	g.shifted, g.seesGroups, g.mayAlias = g.oneIn(4), !g.oneIn(4), g.oneIn(2)
	l.anyGroups, l.barriers, l.aliased = !g.seesGroups && g.oneIn(2), g.seesGroups && g.oneIn(2), g.mayAlias && g.oneIn(2)
	*l = g.withValues(g.withOffset(*l))
}

func (g *generator) withOffset(l launch) launch {
	for d := 0; d < l.dimensions && g.shifted; d++ {
		l.offset[d] = pick[uint64](g.dice, 0, 1, 5, 1000, 1<<31-1<<17, 1<<31-9, 1<<32-9, 1<<40)
	}
	return l
}

func (g *generator) withValues(l launch) launch {
	l.n, l.big = int32(g.between(1, maxN)), pick[uint32](g.dice, 1<<31-5, 1<<32-5, 1<<32-20, 1<<16)
	l.args = arguments{C: 7, S: int16(g.bits()), U: [3]uint32{-l.big, uint32(g.bits()), uint32(g.bits())}, L: int64(g.bits())}
	return l
}

// withSmallerGroups keeps an even launch even, since the kernel may count on that.
func (g *generator) withSmallerGroups(l launch) launch {
	even := l.isEven()
	for d := range l.dimensions {
		for l.local[d] = g.between(1, l.local[d]); even && l.global[d]%l.local[d] != 0; {
			l.local[d]--
		}
	}
	return l
}

// sequence is an order for a kernel's launches that has the runtime change code in each way that it can:
// new promises at every launch, until it falls back on general code; one launch again and again, which gets
// code of its own, and then code for its arguments' values; other values; and back.
var sequence = []int{0, 1, 2, 3, 4, 5, 5, 5, 5, 5, 5, 5, 6, 6, 5, 0}

// chooseLaunches adds the other launches of the sequence.
func (g *generator) chooseLaunches() {
	first := g.launch
	flipped := first
	flipped.aliased = g.mayAlias && !first.aliased
	g.launches = []launch{first, flipped}
	for range 4 {
		g.launches = append(g.launches, g.withOffset(g.withSmallerGroups(pick(g.dice, first, flipped))))
	}
	g.launches = append(g.launches, g.withValues(g.launches[5]))
}
