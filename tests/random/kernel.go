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
	// relaxed is the option, if any, that leaves floating-point results open.
	relaxed  string
	launches []launch
	// doubleToULong says that the kernel has that conversion.
	doubleToULong bool
}

func (k *kernel) name() string { return fmt.Sprint("random", k.seed) }

// source leaves out what is common.
func (k *kernel) source() string {
	var text strings.Builder
	if k.relaxed != "" {
		text.WriteString("#pragma OPENCL FP_CONTRACT ON\n")
	}
	for _, f := range k.functions {
		f.write(&text, "")
	}
	return text.String()
}

type generator struct {
	dice
	*kernel
	// launch is the first, which has the largest groups.
	launch launch
	// These say what the kernel must be ready for, and what it uses.
	shifted, mayAlias, seesGroups, subGroups bool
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
	g.chooseMaths()
	g.options = "-cl-fp32-correctly-rounded-divide-sqrt -w " + g.relaxed
	if g.modern = !g.launch.isEven() || g.oneIn(3); g.modern {
		g.options += " -cl-std=CL3.0"
	}
	g.subGroups = g.modern && g.seesGroups && g.oneIn(2)
	for range pick(g.dice, 0, 0, 1, 1, 2) {
		g.helper()
	}
	g.main()
	g.chooseLaunches()
	return g.kernel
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
	constant := pick(g.dice, "", "const ")
	for plane := range g.below(planes + 1) {
		cell := g.cell(plane)
		f.cells = append(f.cells, cell)
		switch mirrored := cell.in("mirror"); {
		case g.mayAlias && constant == "":
			f.cells = append(f.cells, mirrored)
		case g.mayAlias:
			f.readOnlyCells = append(f.readOnlyCells, mirrored)
		}
	}
	var body []*node
	if f.barriers {
		f.tile = g.chooseTile()
		body = []*node{fixed(line("SHARED %v tile[%d];", f.tile.elem, f.tile.stride*g.launch.groupItems()))}
	}
	for f.budget > 0 {
		body = append(body, s.statements(3)...)
	}
	if g.modern && g.oneIn(4) {
		body = slices.Insert(body, g.between(len(body)/2, len(body)), s.lastOneSums())
	}
	if f.barriers, f.budget = false, 3; g.oneIn(2) {
		body = append(body, s.diverged().statements(1)...)
	}
	body = slices.Concat(f.declarations, body, []*node{fixed(line("done:; ulong h = v0;"))}, s.digest(), []*node{fixed(line("out[item] ^= h;"))})
	restrict := pick(g.dice, "", "", "restrict ")
	if g.mayAlias {
		restrict = ""
	}
	head := fmt.Sprintf("kernel void %s(global ulong *%sout, global uchar *%[2]splane, global %suchar *mirror, global uint *sums, local uint *scratch, %s) ",
		g.name(), restrict, constant, sharedParameters)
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

// in returns the same cell of another buffer.
func (p place) in(buffer string) place {
	p.text, p.store = strings.Replace(p.text, "plane", buffer, 1), strings.Replace(p.store, "plane", buffer, 1)
	return p
}
