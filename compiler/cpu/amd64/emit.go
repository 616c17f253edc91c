package amd64

import (
	"encoding/binary"
	"slices"
	"strings"

	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/cpu/codegen"
	"gocl/compiler/cpu/regalloc"
	"gocl/compiler/ir"
	"gocl/target"
)

// The frame, from RSP up. Spill slots and then private variables follow frameSlots.
const (
	frameParams  = 0   // the six parameters
	frameCaller  = 48  // RSP before it was aligned
	frameIndices = 64  // two registers of indices, for access lane by lane
	frameLanes   = 192 // four registers of data, likewise
	frameSlots   = 448
	frameAlign   = 128 // enough for any OpenCL type
)

var (
	parameterRegisters = [...]x86.Reg{x86.RDI, x86.RSI, x86.RDX, x86.RCX, x86.R8, x86.R9}
	calleeSaved        = [...]x86.Reg{x86.RBX, x86.RBP, x86.R12, x86.R13, x86.R14, x86.R15}
)

// emitter writes allocated code.
type emitter struct {
	x86.Assembler
	// entries has the functions that are written already.
	entries    map[*ir.Function]entry
	data       []datum
	dataLabels map[any]x86.Label
	// mapper is nil unless a map of the code is wanted.
	mapper *mapper
	doing  activity

	// The rest is of the function that is being written.
	*lowering
	isKernel bool
	labels   map[*regalloc.Block]x86.Label
	// variablesAt is the frame offset of the private variables.
	variablesAt int32
	// calleeStack is the most stack that one of its calls needs.
	calleeStack int
	// taken is the condition for a block's first successor, set by its last instruction.
	taken x86.Cond
	// detours are the rare paths, written after all blocks.
	detours []func()
}

type entry struct {
	label x86.Label
	// stackBytes is what a call needs, with those that it makes.
	stackBytes int
}

// assemble takes each function after its callees, and the kernel last.
func assemble(functions []*lowering) (code []byte, stackBytes int) {
	return new(emitter).assemble(functions)
}

func (e *emitter) assemble(functions []*lowering) (code []byte, stackBytes int) {
	e.entries, e.dataLabels = map[*ir.Function]entry{}, map[any]x86.Label{}
	start := e.NewLabel()
	if len(functions) > 1 {
		e.Jump(start)
	}
	for i, l := range functions {
		label := start
		if e.isKernel = i == len(functions)-1; !e.isKernel {
			label = e.NewLabel()
		}
		e.Align(16)
		e.Bind(label)
		stackBytes = e.writeFunction(l)
		e.entries[l.Source] = entry{label, stackBytes}
	}
	e.writeData()
	return e.Finish(), stackBytes
}

func (e *emitter) writeFunction(l *lowering) (stackBytes int) {
	e.lowering, e.labels, e.detours, e.calleeStack = l, map[*regalloc.Block]x86.Label{}, nil, 0
	e.variablesAt = int32(target.AlignUp(frameSlots+l.Code.SlotBytes, frameAlign))
	frame := e.variablesAt + int32(l.VariableBytes)
	blocks := slices.Clone(l.Code.Blocks)
	slices.SortStableFunc(blocks[1:], func(a, b *regalloc.Block) int { return coldness(a) - coldness(b) })
	for _, b := range blocks {
		e.labels[b] = e.NewLabel()
	}
	defer e.mapFunction(e.Offset())
	e.enter(frame)
	for i, b := range blocks {
		var next *regalloc.Block
		if i+1 < len(blocks) {
			next = blocks[i+1]
		}
		e.writeBlock(b, next)
	}
	for _, write := range e.detours {
		write()
	}
	return int(frame) + frameAlign + 8*(len(e.preserved())+1) + e.calleeStack
}

// preserved lists the registers that the function keeps for its caller.
func (e *emitter) preserved() []x86.Reg {
	if e.isKernel {
		return calleeSaved[:]
	}
	return nil
}

func coldness(b *regalloc.Block) int {
	if b.Cold {
		return 1
	}
	return 0
}

func (e *emitter) enter(frame int32) {
	for _, r := range e.preserved() {
		e.Push(r)
	}
	e.Op(x86.MOV, 8, x86.RAX, x86.R(x86.RSP))
	e.OpImm(x86.SUB, 8, x86.R(x86.RSP), frame)
	e.OpImm(x86.AND, 8, x86.R(x86.RSP), -frameAlign)
	e.Op(x86.STORE, 8, x86.RAX, x86.At(x86.RSP, frameCaller))
	for i, r := range parameterRegisters[:len(e.Source.Params)] {
		e.Op(x86.STORE, 8, r, x86.At(x86.RSP, frameParams+8*int32(i)))
	}
}

func (e *emitter) leave() {
	if e.streaming {
		e.SFence()
	}
	e.Op(x86.MOV, 8, x86.RSP, x86.At(x86.RSP, frameCaller))
	for _, r := range slices.Backward(e.preserved()) {
		e.Pop(r)
	}
	if e.isKernel {
		e.VZeroUpper()
	}
	e.Ret()
}

func (e *emitter) writeBlock(b, next *regalloc.Block) {
	if b.HeadsInnerLoop() && !b.Cold {
		e.Align(32)
	}
	e.Bind(e.labels[b])
	e.mapBlock(b)
	var defs [8]x86.Reg
	var uses [8]x86.Operand
	for i := range b.Instrs {
		in := &b.Instrs[i]
		e.mapInstruction(b, i)
		e.moves(in.Before)
		for j, def := range in.Defs {
			defs[j] = x86.Reg(def.At.Reg)
		}
		for j, u := range in.Uses {
			uses[j] = e.operand(u.At)
		}
		e.encoders[in.Code](e, defs[:len(in.Defs)], uses[:len(in.Uses)])
	}
	switch len(b.Succs) {
	case 0:
		e.leave()
	case 1:
		e.follow(b, 0, next)
	default:
		e.branch(b, next)
	}
}

// follow runs an edge's moves and goes to its end.
func (e *emitter) follow(b *regalloc.Block, edge int, next *regalloc.Block) {
	e.moves(b.EdgeMoves[edge])
	if b.Succs[edge] != next {
		e.Jump(e.labels[b.Succs[edge]])
	}
}

func (e *emitter) branch(b, next *regalloc.Block) {
	jump, fall, condition := 0, 1, e.taken
	if b.Succs[0] == next || b.Succs[1] != next && (b.Succs[1].Cold || len(b.EdgeMoves[0]) > 0) {
		jump, fall, condition = 1, 0, condition.Not()
	}
	switch to := b.Succs[jump]; {
	case len(b.EdgeMoves[jump]) == 0:
		e.JumpIf(condition, e.labels[to])
	case e.IsBound(e.labels[to]) && !to.Cold:
		// Going round a loop is the common case, so its moves stay in line.
		out := e.NewLabel()
		e.JumpIf(condition.Not(), out)
		e.follow(b, jump, nil)
		e.Bind(out)
	default:
		e.detour(condition, func() { e.follow(b, jump, nil) })
	}
	e.follow(b, fall, next)
}

// detour jumps, under a condition, to code that is written out of the way.
func (e *emitter) detour(condition x86.Cond, write func()) {
	start, doing := e.NewLabel(), e.doing
	e.JumpIf(condition, start)
	e.detours = append(e.detours, func() {
		e.Bind(start)
		e.resume(doing)
		write()
	})
}

func (e *emitter) operand(at regalloc.Location) x86.Operand {
	switch at.Place {
	case regalloc.Slot:
		return x86.At(x86.RSP, frameSlots+e.Code.SlotOffset(at.Value))
	case regalloc.Constant:
		return e.constantAt(at.Value)
	}
	return x86.R(x86.Reg(at.Reg))
}

func (e *emitter) moves(moves []regalloc.Move) {
	for _, m := range moves {
		to, from := x86.Reg(m.To.Reg), x86.Reg(m.From.Reg)
		switch {
		case m.From.Place == regalloc.Constant && e.makeConstant(to, e.ContentOf(m.From.Value)):
		case m.To.Place == regalloc.Register:
			e.move(m.To.Class, to, e.operand(m.From))
		case m.To.Class == general:
			e.Op(x86.STORE, 8, from, e.operand(m.To))
		case m.To.Class == vector:
			e.rm(x86.VMOVUPSStore, from, e.operand(m.To))
		default:
			e.rm(x86.KMOVWStore, from, e.operand(m.To))
		}
	}
}

// makeConstant reports whether it could set a register without reading memory.
func (e *emitter) makeConstant(to x86.Reg, c codegen.Constant) bool {
	switch {
	case c.Class == general:
		e.MovImm(to, binary.LittleEndian.Uint64([]byte(c.Bytes)))
	case c.Class == vector && strings.Trim(c.Bytes, "\x00") == "":
		e.zero(to)
	default:
		return false
	}
	return true
}

func (e *emitter) zero(r x86.Reg) { e.Vec(x86.VPXOR, x86.Vec{Bytes: 16, R: r, V: r, M: x86.R(r)}) }

// move copies a whole register or its memory, unless it is in place.
func (e *emitter) move(class regalloc.Class, to x86.Reg, from x86.Operand) {
	switch {
	case from.Is(to):
	case class == general:
		e.Op(x86.MOV, 8, to, from)
	case class == vector:
		e.rm(x86.VMOVUPS, to, from)
	default:
		e.rm(x86.KMOVW, to, from)
	}
}

// rm and rvm write instructions on whole registers.
func (e *emitter) rm(op *x86.VecOp, r x86.Reg, m x86.Operand) { e.rvm(op, r, 0, m, 0) }

func (e *emitter) rvm(op *x86.VecOp, r, v x86.Reg, m x86.Operand, imm uint8) {
	e.Vec(op, x86.Vec{Bytes: e.bytes, R: r, V: v, M: m, Imm: imm})
}
