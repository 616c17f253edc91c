package spirv

import (
	"encoding/binary"

	"gocl/compiler/ir"
	"gocl/compiler/opt"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// scalarBits returns a constant that is written out, or given by the host.
func (r *reader) scalarBits(in instruction) (bits uint64, ok bool) {
	declared := r.typeOf(in.word(0))
	t := declared.ir
	switch in.op {
	case spv.OpConstantTrue, spv.OpSpecConstantTrue:
		bits = 1
	case spv.OpConstantFalse, spv.OpSpecConstantFalse, spv.OpConstantNull:
	case spv.OpConstant, spv.OpSpecConstant:
		bits = in.literal(2, t.Bits())
	case spv.OpConstantSampler:
		bits = uint64(samplerOf(in))
	default:
		return 0, false
	}
	if d, ok := r.decoration(in.word(1), spv.DecorationSpecId); ok {
		if given, ok := r.options.Constants[d.word(0)]; ok {
			bits = given
		}
	}
	if t.Kind == ir.KindBool {
		bits = min(bits, 1)
	}
	if declared.oddBits != 0 {
		bits &= lowBits(declared.oddBits)
	}
	return bits & t.Mask(), t != ir.Void && !t.IsVector()
}

func samplerOf(in instruction) target.Sampler {
	s := target.FilterNearest
	if in.word(4) == spv.SamplerFilterModeLinear {
		s = target.FilterLinear
	}
	if in.word(3) != 0 {
		s |= target.NormalizedCoords
	}
	return s | target.Sampler(min(in.word(2), spv.SamplerAddressingModeRepeatMirrored))*target.AddressClampToEdge
}

// constant computes a constant with the instructions of a function.
func (b *body) constant(in instruction) []*ir.Value {
	t := b.typeOf(in.word(0))
	if bits, ok := b.scalarBits(in); ok {
		return []*ir.Value{b.Const(t.ir, bits)}
	}
	switch in.op {
	case spv.OpConstant:
		if t.isWideScalar() {
			high := in.literal(4, t.members[1].bits())
			return b.narrow(t, pair{b.Const(ir.I64, in.literal(2, 64)), b.Const(ir.I64, high)})
		}
	case spv.OpConstantNull:
		return b.filled(t, func(leaf ir.Type) *ir.Value { return b.Const(leaf, 0) })
	case spv.OpUndef, spv.OpPoisonKHR:
		return b.filled(t, b.Undef)
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return b.construct(t, in.from(2))
	case spv.OpConstantFunctionPointerINTEL:
		refuse("pointers to functions are not supported")
	case spv.OpSpecConstantOp:
		return b.compute(b.newOperation(instruction{spv.Op(in.word(2)), in.from(3).words}, t, in.word(1)))
	}
	refuse("%v does not suit its type", in.op)
	return nil
}

func (b *body) filled(t *typ, with func(ir.Type) *ir.Value) (leaves []*ir.Value) {
	b.eachLeaf(t, 0, func(leaf *typ, _ int64) { leaves = append(leaves, with(leaf.ir)) })
	return leaves
}

// fold computes a constant expression, by giving the optimiser a function that stores it.
func (r *reader) fold(name id) (leaves []*ir.Value) {
	f := ir.NewFunction("constant", ir.Void, ir.Pointer(ir.Global))
	b := newBody(r, f)
	var stores []*ir.Value
	for _, leaf := range b.operand(name).leaves {
		store := b.Store(f.Params[0], b.Convert(ir.OpZExt, inMemory(leaf.Type), leaf), 1)
		store.Flags |= ir.Volatile
		stores = append(stores, store)
	}
	b.Return(nil)
	if err := f.Verify(); err != nil {
		refuse("the constant %%%d is ill-formed: %w", name, err)
	}
	opt.Simplify(f)
	for _, store := range stores {
		leaves = append(leaves, store.Args[1])
	}
	return leaves
}

// integer returns a constant that a type or an execution mode needs.
func (r *reader) integer(name id) uint64 {
	if in, ok := r.constants[name]; ok {
		if bits, ok := r.scalarBits(in); ok {
			return bits
		}
	}
	leaves := r.fold(name)
	if len(leaves) != 1 || !leaves[0].IsConst() {
		refuse("%%%d is no constant integer", name)
	}
	return leaves[0].Bits
}

// initialize writes a constant of type t into a variable.
func (r *reader) initialize(v *ir.Variable, offset int64, t *typ, name id) {
	r.countWork(1)
	in, isConstant := r.constants[name]
	if isConstant {
		if r.typeOf(in.word(0)).sized().Size != t.sized().Size {
			refuse("the initialiser of '%s' has another type", v.Name)
		}
		if bits, ok := r.scalarBits(in); ok {
			putBits(v, offset, t.layout.Size, bits)
			return
		}
	}
	switch in.op {
	case spv.OpConstantNull, spv.OpUndef:
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		for i, part := range in.from(2).words {
			member, at, _ := t.member(uint64(i))
			r.initialize(v, offset+at, member, part)
		}
	default:
		leaves := r.fold(name)
		r.eachLeaf(t, offset, func(leaf *typ, at int64) {
			if len(leaves) == 0 || leaves[0].Type != inMemory(leaf.ir) {
				refuse("the initialiser of '%s' has another type", v.Name)
			}
			putFolded(v, at, leaves[0])
			leaves = leaves[1:]
		})
	}
}

// maxInitializedBytes bounds the place of a variable's last byte that is not zero.
const maxInitializedBytes = 1 << 28

func putBits(v *ir.Variable, offset, size int64, bits uint64) {
	if bits == 0 {
		return
	}
	if offset+size > maxInitializedBytes {
		refuse("the initialiser of '%s' is larger than %d bytes", v.Name, maxInitializedBytes)
	}
	v.Data = append(v.Data, make([]byte, max(int(offset+size)-len(v.Data), 0))...)
	copy(v.Data[offset:offset+size], binary.LittleEndian.AppendUint64(nil, bits))
}

func putFolded(v *ir.Variable, offset int64, x *ir.Value) {
	laneSize := int64(x.Type.Elem().Size())
	switch x.Op {
	case ir.OpUndef:
	case ir.OpConst:
		for lane := range int64(x.Type.Lanes) {
			putBits(v, offset+lane*laneSize, laneSize, x.Bits)
		}
	case ir.OpBuild:
		for lane, part := range x.Args {
			putFolded(v, offset+int64(lane)*laneSize, part)
		}
	default:
		putAddress(v, offset, x)
	}
}

func putAddress(v *ir.Variable, offset int64, x *ir.Value) {
	addend := int64(0)
	for ; ; x = x.Args[0] {
		switch {
		case x.Op == ir.OpVariable && (x.Variable.Space == ir.Global || x.Variable.Space == ir.Constant):
			v.Pointers = append(v.Pointers, ir.Relocation{Offset: offset, Target: x.Variable, Addend: addend})
			return
		case x.Op == ir.OpConst:
			putBits(v, offset, 8, x.Bits+uint64(addend))
			return
		case x.Op == ir.OpAddress && len(x.Args) == 1:
			addend += x.Offset
		case x.Op == ir.OpAdd && x.Type == ir.I64 && x.Args[1].IsConst():
			addend += x.Args[1].Signed()
		case x.Op != ir.OpSpaceCast && x.Op != ir.OpPtrToInt && x.Op != ir.OpIntToPtr:
			refuse("the initialiser of '%s' is not constant", v.Name)
		}
	}
}
