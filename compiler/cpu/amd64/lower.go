package amd64

import (
	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/cpu/regalloc"
	"gocl/compiler/cpu/simd"
	"gocl/compiler/ir"
	"gocl/target"
)

type (
	// virtual is a virtual register.
	virtual = regalloc.Value
	// parts holds one IR value.
	parts []virtual
	// use is how an instruction reads a virtual register.
	use = regalloc.Operand
	// encoder writes an instruction once its definitions and uses have their places.
	encoder func(e *emitter, d []x86.Reg, u []x86.Operand)
)

func inRegister(v virtual) use { return use{Value: v} }

func anywhere(v virtual) use { return use{Value: v, MayBeMemory: true} }

// lowering chooses instructions. It lowers every value on its own; where a user
// looks through an operand, the allocator drops what is left unused.
type lowering struct {
	*isa
	source *ir.Function
	uses   []int32
	code   *regalloc.Function
	pool   pool
	// streaming says that global stores bypass the caches.
	streaming bool

	// encoders and timings are indexed by regalloc.Instr.Code.
	encoders []encoder
	timings  []timing
	// variables gives the private ones their offsets, below variableBytes.
	variables     map[*ir.Variable]int64
	variableBytes int64

	// By value ID: its registers, and other forms that came cheaply with them.
	values []parts
	forms  []otherForms
	// halves has the masks for 64-bit lanes made so far, by mask part.
	halves map[virtual]maskHalves

	// loads has the parts that an instruction could read from memory itself, since nothing was stored after them.
	// narrowLoads has those of bytes or words, and scalars, which only an extension can.
	loads, narrowLoads map[virtual]address

	// harmless has this block's results of harmlessIndices, by the indices and the mask.
	harmless map[[2]*ir.Value]parts

	block   *ir.Block
	current *regalloc.Block
	// prologue computes the leaves that are not constants.
	prologue regalloc.Block
	operands []use // a slab
}

type otherForms struct {
	// spread is a scalar in every lane, or as a mask.
	spread virtual
	// complement is the value with every bit inverted.
	complement parts
	// packed is a vector, cut to bytes and to words, as it would lie in memory.
	packed [2]parts
	// halves has each part of F16 lanes packed into half a register.
	halves parts
	// records is gathered quads before their transposition.
	records parts
}

func lower(f *ir.Function, set *isa, streaming bool) *lowering {
	l := &lowering{
		isa: set, streaming: streaming, source: f, uses: f.UseCounts(), code: &regalloc.Function{}, variables: map[*ir.Variable]int64{},
		values: make([]parts, f.NumValues()), forms: make([]otherForms, f.NumValues()), halves: map[virtual]maskHalves{},
		loads: map[virtual]address{}, narrowLoads: map[virtual]address{}, harmless: map[[2]*ir.Value]parts{},
	}
	order := blockOrder(f)
	blocks := make([]regalloc.Block, f.NumBlocks())
	for _, b := range order {
		l.block, l.current = b, &blocks[b.ID]
		l.code.Blocks = append(l.code.Blocks, l.current)
		l.lowerBlock(b)
	}
	for _, b := range order {
		block := &blocks[b.ID]
		for _, pred := range b.Preds {
			block.Preds = append(block.Preds, &blocks[pred.ID])
		}
		for _, succ := range b.Succs {
			block.Succs = append(block.Succs, &blocks[succ.ID])
		}
		l.linkPhis(b, block)
	}
	entry := l.code.Blocks[0]
	entry.Instrs = append(l.prologue.Instrs, entry.Instrs...)
	return l
}

func (l *lowering) lowerBlock(b *ir.Block) {
	l.current.Cold = b.Cold
	l.current.Instrs = make([]regalloc.Instr, 0, 2*len(b.Values)+1)
	for _, phi := range b.Phis {
		l.values[phi.ID] = l.eachPart(l.partCount(phi.Type), func(int) virtual { return l.code.NewValue(l.classOf(phi.Type)) })
	}
	for _, v := range b.Values {
		start := len(l.timings)
		if l.values[v.ID] = l.lowerValue(v); v.Op.Writes() {
			l.forgetLoads()
		}
		for i := start; i < len(l.timings); i++ {
			l.timings[i].latency, l.timings[i].reads = uint8(simd.Latency(v)), v.Op.Reads()
		}
	}
	l.carryPacked(b)
	l.forgetLoads()
	clear(l.harmless)
	l.schedule()
	switch b.Exit {
	case ir.Branch:
		c := l.condition(b.Control)
		l.effect(func(e *emitter, _ []x86.Reg, u []x86.Operand) { e.taken = c.test(e, u) }, c.uses...)
	case ir.Switch:
		panic("amd64: a switch was not lowered")
	}
}

func (l *lowering) forgetLoads() {
	clear(l.loads)
	clear(l.narrowLoads)
}

func (l *lowering) linkPhis(b *ir.Block, block *regalloc.Block) {
	for _, phi := range b.Phis {
		for i, def := range l.values[phi.ID] {
			args := make([]virtual, len(phi.Args))
			for j, arg := range phi.Args {
				if arg.Op != ir.OpUndef {
					args[j] = l.partsOf(arg)[i]
				}
			}
			block.Phis = append(block.Phis, regalloc.Phi{Def: def, Args: args})
		}
	}
}

func (l *lowering) lowerValue(v *ir.Value) parts {
	switch op := v.Op; {
	case op == ir.OpPtrToInt, op == ir.OpIntToPtr, op == ir.OpSpaceCast:
		return l.partsOf(v.Args[0])
	case op == ir.OpAddress:
		return parts{l.pointer(v)}
	case op == ir.OpArgument:
		return l.load(v, address{base: l.scalar(l.source.Params[0]), disp: int32(v.Offset)})
	case op.Is(ir.Access | ir.GangMemory), op == ir.OpFence:
		return l.memory(v)
	case op == ir.OpAny, op == ir.OpAll:
		return parts{l.materialize(l.fusedCondition(v))}
	case op == ir.OpMaskBits:
		return parts{l.maskBits(l.partsOf(v.Args[0]))}
	case op == ir.OpIota:
		return l.iota(v)
	case op == ir.OpExtract:
		return parts{l.extract(v)}
	case l.classOf(v.Type) == general && l.classOf(v.Args[len(v.Args)-1].Type) == general:
		return parts{l.scalarOp(v)}
	}
	return l.fromLanes(v, l.vectorOp(v))
}

func (l *lowering) classOf(t ir.Type) regalloc.Class {
	switch {
	case !t.IsVector() && t.Kind != ir.KindF32 && t.Kind != ir.KindF64:
		return general
	case t.Kind == ir.KindBool && l.avx512:
		return predicate
	}
	return vector
}

// laneBytes is the room that one lane of a type takes in a register.
func laneBytes(t ir.Type) int { return max(t.Bits()/8, 4) }

func (l *lowering) partCount(t ir.Type) int {
	if !t.IsVector() {
		return 1
	}
	return int(t.Lanes) * laneBytes(t) / l.bytes
}

func (l *lowering) eachPart(count int, part func(i int) virtual) parts {
	result := make(parts, count)
	for i := range result {
		start := len(l.encoders)
		if result[i] = part(i); count > 1 {
			l.noteHalf(start, 2*i >= count)
		}
	}
	return result
}

func (l *lowering) scalar(v *ir.Value) virtual { return l.partsOf(v)[0] }

func (l *lowering) partsOf(v *ir.Value) parts {
	if l.values[v.ID] == nil {
		l.values[v.ID] = l.leaf(v)
	}
	return l.values[v.ID]
}

func (l *lowering) leaf(v *ir.Value) parts {
	if v.Op == ir.OpConst || v.Op == ir.OpUndef {
		c := l.constant(v.Type, v.Bits)
		return l.eachPart(l.partCount(v.Type), func(int) virtual { return c })
	}
	defer func(resume *regalloc.Block) { l.current = resume }(l.current)
	l.current = &l.prologue
	switch v.Op {
	case ir.OpVariable:
		return parts{l.lea(l.addressOf(v))}
	case ir.OpParam:
		return parts{l.pure(general, func(e *emitter, d []x86.Reg, _ []x86.Operand) {
			e.Op(x86.MOV, v.Type.Size(), d[0], x86.At(x86.RSP, frameParams+8*v.Index))
		})}
	}
	panic("amd64: " + v.Op.String() + " is used before it is lowered")
}

// variableOffset places a private variable on first sight.
func (l *lowering) variableOffset(variable *ir.Variable) int64 {
	offset, placed := l.variables[variable]
	if !placed {
		offset = target.AlignUp(l.variableBytes, variable.Align)
		l.variables[variable], l.variableBytes = offset, offset+variable.Layout.Size
	}
	return offset
}

// instr appends an instruction that defines a register of each class given.
func (l *lowering) instr(pure, apart bool, classes []regalloc.Class, encode encoder, uses []use) []use {
	if i := l.foldable(uses); i >= 0 {
		encode, uses = l.foldLoad(encode, uses, i)
	}
	count := len(classes) + len(uses)
	if len(l.operands) < count {
		l.operands = make([]use, 256)
	}
	defs, kept := l.operands[:len(classes)], l.operands[len(classes):count]
	l.operands = l.operands[count:]
	for i, class := range classes {
		defs[i].Value = l.code.NewValue(class)
	}
	copy(kept, uses)
	l.current.Instrs = append(l.current.Instrs,
		regalloc.Instr{Defs: defs, Uses: kept, Pure: pure, Apart: apart, Code: int32(len(l.encoders))})
	l.encoders, l.timings = append(l.encoders, encode), append(l.timings, timing{})
	return defs
}

// pure appends an instruction whose result may share a register with an operand.
func (l *lowering) pure(class regalloc.Class, encode encoder, uses ...use) virtual {
	return l.instr(true, false, []regalloc.Class{class}, encode, uses)[0].Value
}

// apart is like pure, for an instruction that writes its result before it has read everything.
func (l *lowering) apart(class regalloc.Class, encode encoder, uses ...use) virtual {
	return l.instr(true, true, []regalloc.Class{class}, encode, uses)[0].Value
}

// effect appends an instruction with no result.
func (l *lowering) effect(encode encoder, uses ...use) { l.instr(false, false, nil, encode, uses) }
