package random

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// common is the start of every kernel's source, for gocl and for the oracle.
//
//go:embed common.cl
var common string

// kernel is a kernel with its helpers, and how to launch it.
type kernel struct {
	seed      uint64
	functions []*node
	options   string
	launch    launch
}

// launch always has three sizes; those beyond its dimensions are 1.
type launch struct {
	dimensions    int
	offset        [3]uint64
	global, local [3]int
	// anyGroups leaves the groups to the runtime.
	anyGroups bool
	barriers  bool
	n         int32
	big       uint32
	args      arguments
}

// arguments is the structure Args of common.cl.
type arguments struct {
	C, _ uint8
	S    int16
	U    [3]uint32
	L    int64
}

const (
	maxN = 9
	// Each work-item owns cellBytes in each of the planes of one buffer.
	planes, cellBytes = 2, 64
	sumsBytes         = 320
)

func (l launch) items() int { return l.global[0] * l.global[1] * l.global[2] }

func (l launch) groupItems() int { return l.local[0] * l.local[1] * l.local[2] }

func (l launch) isEven() bool {
	return l.global[0]%l.local[0]+l.global[1]%l.local[1]+l.global[2]%l.local[2] == 0
}

// buffers returns the first contents of the arguments out, plane and sums.
func (l launch) buffers() [][]byte {
	return [][]byte{make([]byte, 8*l.items()), make([]byte, planes*cellBytes*l.items()), slices.Repeat([]byte{0x5a}, sumsBytes)}
}

func (k *kernel) name() string { return fmt.Sprint("random", k.seed) }

// source leaves out what is common.
func (k *kernel) source() string {
	var text strings.Builder
	for _, f := range k.functions {
		f.write(&text, "")
	}
	return text.String()
}

type generator struct {
	dice
	*kernel
	seesGroups bool
	// modern says that the language is OpenCL C 3.0.
	modern  bool
	helpers []*function
	names   int
}

func (g *generator) newName(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func generate(seed uint64) *kernel {
	g := &generator{dice: dice{rand.NewPCG(seed, 0x6f63)}, kernel: &kernel{seed: seed}}
	g.chooseLaunch()
	g.options = "-cl-fp32-correctly-rounded-divide-sqrt -w"
	if g.modern = !g.launch.isEven() || g.oneIn(3); g.modern {
		g.options += " -cl-std=CL3.0"
	}
	for range pick(g.dice, 0, 0, 1, 1, 2) {
		g.helper()
	}
	g.main()
	return g.kernel
}

func (g *generator) chooseLaunch() {
	l := &g.launch
	l.dimensions, l.global, l.local = pick(g.dice, 1, 1, 1, 2, 2, 3), [3]int{1, 1, 1}, [3]int{1, 1, 1}
	uneven, shifted := g.oneIn(4), g.oneIn(4)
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
		if shifted {
			l.offset[d] = pick[uint64](g.dice, 0, 1, 5, 1000, 1<<31-1<<17, 1<<31-9, 1<<32-9, 1<<40)
		}
	}
	g.seesGroups = !g.oneIn(4)
	l.anyGroups, l.barriers = !g.seesGroups && g.oneIn(2), g.seesGroups && g.oneIn(2)
	l.n, l.big = int32(g.between(1, maxN)), pick[uint32](g.dice, 1<<31-5, 1<<32-5, 1<<32-20, 1<<16)
	l.args = arguments{C: 7, S: int16(g.bits()), U: [3]uint32{-l.big, uint32(g.bits()), uint32(g.bits())}, L: int64(g.bits())}
}

const sharedParameters = "global const uint *in, int n, uint big, Args args"

func (g *generator) helper() {
	f := &function{generator: g, name: fmt.Sprintf("%s_%s", g.name(), g.newName("helper")), budget: 6}
	result := "S"
	if !g.oneIn(4) {
		t := g.numberType(pick(g.dice, 1, 1, 1, 3, 4))
		f.result, result = &t, t.String()
	}
	s := f.start()
	body := slices.Concat(s.statements(2), []*node{line("outer->a += v0;"), fixed(line("%s;", s.leave()))})
	head := fmt.Sprintf("%s %s(%s, uint first, S copy, S *outer) ", result, f.name, sharedParameters)
	g.functions, g.helpers = append(g.functions, block(head, append(f.declarations, body...)...)), append(g.helpers, f)
}

func (g *generator) main() {
	f := &function{generator: g, isKernel: true, barriers: g.launch.barriers, budget: g.between(4, 30)}
	s := f.start()
	for plane := range g.below(planes + 1) {
		f.cells = append(f.cells, g.cell(plane))
	}
	var body []*node
	if f.barriers {
		f.tile = g.chooseTile()
		body = []*node{fixed(line("SHARED %v tile[%d];", f.tile.elem, f.tile.stride*g.launch.groupItems()))}
	}
	for f.budget > 0 {
		body = append(body, s.statements(3)...)
	}
	if f.barriers, f.budget = false, 3; g.oneIn(2) {
		body = append(body, s.diverged().statements(1)...)
	}
	body = slices.Concat(f.declarations, body, []*node{fixed(line("done:; ulong h = v0;"))}, s.digest(), []*node{fixed(line("out[item] ^= h;"))})
	restrict := pick(g.dice, "", "", "restrict ")
	head := fmt.Sprintf("kernel void %s(global ulong *%sout, global uchar *%[2]splane, global uint *sums, local uint *scratch, %s) ",
		g.name(), restrict, sharedParameters)
	g.functions = append(g.functions, block(head, body...))
}

// cell maps each work-item to an element of its own in a plane.
func (g *generator) cell(plane int) place {
	t, items := g.integerType(pick(g.dice, 1, 1, 1, 2, 3, 4, 4)), g.launch.items()
	at := pick(g.dice, "item", "item", "(uint)item", "2 * item + 1", fmt.Sprint(items-1, " - item"), fmt.Sprint("(item + 5) % ", items))
	start := fmt.Sprintf("plane + %d", plane*cellBytes*items)
	if t.lanes == 3 || t.lanes > 1 && g.oneIn(3) {
		where := fmt.Sprintf("%s, (global %v *)(%s)", at, t.by(1), start)
		store := fmt.Sprintf("vstore%d(%%s, %s);", t.lanes, strings.ReplaceAll(where, "%", "%%"))
		return place{text: fmt.Sprintf("vload%d(%s)", t.lanes, where), typ: t, store: store}
	}
	return place{text: fmt.Sprintf("((global %v *)(%s))[%s]", t, start, at), typ: t}
}
