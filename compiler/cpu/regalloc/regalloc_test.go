package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// generator builds a random function from nested loops and branches, in SSA form.
type generator struct {
	*rand.Rand
	f     *Function
	block *Block
	// variables holds the current value of each of the program's variables.
	variables []Value
	constants []Value
}

func (g *generator) newBlock(cold bool, preds ...*Block) *Block {
	g.block = &Block{Cold: cold}
	g.f.Blocks = append(g.f.Blocks, g.block)
	for _, pred := range preds {
		link(pred, g.block)
	}
	return g.block
}

func link(from, to *Block) { from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from) }

func (g *generator) instr(defs, uses int) {
	in := Instr{Apart: g.IntN(4) == 0, Code: g.Int32()}
	for range uses {
		from := [][]Value{g.variables, g.variables, g.constants}[g.IntN(3)]
		in.Uses = append(in.Uses, Operand{Value: from[g.IntN(len(from))], MayBeMemory: g.IntN(2) == 0})
	}
	for range defs {
		i := g.IntN(len(g.variables))
		g.variables[i] = g.f.NewValue(g.f.ClassOf(g.variables[i]))
		in.Defs = append(in.Defs, Operand{Value: g.variables[i]})
	}
	g.block.Instrs = append(g.block.Instrs, in)
}

// phis merges the variables, whose other operands the caller adds.
func (g *generator) phis() {
	for i, v := range g.variables {
		g.variables[i] = g.f.NewValue(g.f.ClassOf(v))
		g.block.Phis = append(g.block.Phis, Phi{g.variables[i], []Value{v}})
	}
}

func (g *generator) closePhis(b *Block, values []Value) {
	for i := range b.Phis {
		b.Phis[i].Args = append(b.Phis[i].Args, values[i])
	}
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(5) {
		switch choice := g.IntN(6); {
		case choice == 0 && depth > 0:
			header := g.newBlock(g.block.Cold, g.block)
			g.phis()
			g.statements(depth - 1)
			g.instr(0, 1)
			link(g.block, header)
			g.closePhis(header, g.variables)
			g.newBlock(g.block.Cold, g.block)
		case choice == 1 && depth > 0:
			g.instr(0, 2)
			fork, before := g.block, slices.Clone(g.variables)
			g.newBlock(fork.Cold || g.IntN(3) == 0, fork)
			g.statements(depth - 1)
			join := g.newBlock(fork.Cold, g.block, fork)
			g.phis()
			g.closePhis(join, before)
		case choice == 2: // swaps make cycles of moves
			i, j := g.IntN(len(g.variables)/2)*2, g.IntN(len(g.variables)/2)*2
			g.variables[i], g.variables[j] = g.variables[j], g.variables[i]
		default:
			g.instr(1+g.IntN(2), g.IntN(4))
		}
	}
}

func randomFunction(seed uint64) *Function {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), f: &Function{}}
	g.newBlock(false)
	for i := range 2 + g.IntN(20) {
		g.variables, g.constants = append(g.variables, g.f.NewValue(Class(i%2))), append(g.constants, g.f.NewConstant(Class(i%2)))
		g.block.Instrs = append(g.block.Instrs, Instr{Code: g.Int32(), Defs: []Operand{{Value: g.variables[i]}}})
	}
	g.statements(4)
	for _, v := range g.variables {
		g.block.Instrs = append(g.block.Instrs, Instr{Uses: []Operand{{Value: v}}})
	}
	return g.f
}

// machine runs a function twice at once: on its values, and on their locations.
type machine struct {
	*testing.T
	f         *Function
	values    map[Value]uint64
	locations map[Location]uint64
}

func (m *machine) cell(at Location) Location {
	if at.Place == Slot { // slots that share an offset are one cell
		return Location{Place: Slot, Value: Value(m.f.SlotOffset(at.Value))}
	}
	return at
}

func (m *machine) read(at Location) uint64 {
	if at.Place == Constant {
		return uint64(at.Value)
	}
	return m.locations[m.cell(at)]
}

func (m *machine) value(v Value) uint64 {
	if m.f.values[v].constant {
		return uint64(v)
	}
	return m.values[v]
}

func (m *machine) move(moves []Move) {
	for _, move := range moves {
		if move.To.Place != Register && move.From.Place != Register || move.To.Place == Constant {
			m.Fatalf("impossible move %+v", move)
		}
		m.locations[m.cell(move.To)] = m.read(move.From)
	}
}

func (m *machine) step(in *Instr, random *rand.Rand) {
	m.move(in.Before)
	inMemory := 0
	for _, u := range in.Uses {
		if u.At.Place != Register {
			if inMemory++; inMemory > 1 || !u.MayBeMemory {
				m.Fatalf("value %d may not be in memory", u.Value)
			}
		}
		if m.read(u.At) != m.value(u.Value) {
			m.Fatalf("value %d is not at %+v", u.Value, u.At)
		}
		if in.Apart && slices.ContainsFunc(in.Defs, func(def Operand) bool { return def.At == u.At }) {
			m.Fatalf("value %d shares a register with a result", u.Value)
		}
	}
	for _, def := range in.Defs {
		m.values[def.Value] = random.Uint64()
		m.locations[def.At] = m.values[def.Value]
	}
}

func TestEveryUseFindsItsValue(t *testing.T) {
	banks := []Bank{{Free: 0x3f, Scratch: 6, SlotBytes: 8}, {Free: 0xffe, Scratch: 0, SlotBytes: 32}}
	for seed := range uint64(1500) {
		f := randomFunction(seed)
		Allocate(f, banks)
		m := &machine{t, f, map[Value]uint64{}, map[Location]uint64{}}
		random := rand.New(rand.NewPCG(seed, 1))
		for b, steps := f.Blocks[0], 0; steps < 300; steps++ {
			for i := range b.Instrs {
				m.step(&b.Instrs[i], random)
			}
			if len(b.Succs) == 0 {
				break
			}
			edge := random.IntN(len(b.Succs))
			m.move(b.EdgeMoves[edge])
			next, arriving := b.Succs[edge], []uint64(nil)
			for _, phi := range next.Phis {
				arriving = append(arriving, m.value(phi.Args[slices.Index(next.Preds, b)]))
			}
			for i, phi := range next.Phis {
				m.values[phi.Def] = arriving[i]
			}
			b = next
		}
	}
}

func TestALoopThatFitsHasNoMoves(t *testing.T) {
	f := &Function{}
	var unused [8]Value
	entry, body, exit := &Block{}, &Block{}, &Block{}
	f.Blocks = []*Block{entry, body, exit}
	link(entry, body)
	link(body, body)
	link(body, exit)
	first, sum, next := f.NewValue(0), f.NewValue(0), f.NewValue(0)
	entry.Instrs = []Instr{{Defs: []Operand{{Value: first}}}}
	for i := range unused { // more than there are registers, live through the loop
		unused[i] = f.NewValue(0)
		entry.Instrs = append(entry.Instrs, Instr{Defs: []Operand{{Value: unused[i]}}})
		exit.Instrs = append(exit.Instrs, Instr{Uses: []Operand{{Value: unused[i]}, {Value: next}}})
	}
	body.Phis = []Phi{{sum, []Value{first, next}}}
	body.Instrs = []Instr{{Defs: []Operand{{Value: next}}, Uses: []Operand{{Value: sum}, {Value: first}}}, {Uses: []Operand{{Value: next}}}}
	Allocate(f, []Bank{{Free: 0xf, Scratch: 4, SlotBytes: 8}})
	if moves := slices.Concat(body.Instrs[0].Before, body.Instrs[1].Before, body.EdgeMoves[0]); len(moves) > 0 {
		t.Errorf("the loop has the moves %+v", moves)
	}
}
