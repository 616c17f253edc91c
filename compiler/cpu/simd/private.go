package simd

import (
	"gocl/compiler/analysis"
	"gocl/compiler/ir"
	"gocl/compiler/opt"
	"gocl/target"
)

// placePrivates lays out the private variables that are still in memory, and
// returns the size that a gang needs for them.
//
// As on a GPU, the lanes' memory is interleaved word by word, so that an access
// at the same index in every lane is one vector access. A private pointer is
// then an offset, which each access turns into an address. That cannot work if a
// private pointer becomes generic, or may come back from memory or an integer as any kind
// of pointer and with any alignment; then each lane gets a piece of its own.
func placePrivates(functions []*ir.Function, width int) (bytes int64, interleaved bool) {
	if width > 1 {
		opt.DistrustAlignment(functions)
	}
	var variables []*ir.Variable
	for _, f := range functions {
		variables, f.Privates = append(variables, analysis.UsedVariables(f, ir.Private)...), nil
	}
	word, escapes := surveyPrivateUses(functions)
	layout := analysis.LayOut(variables, analysis.OwnAlign)
	if escapes || width == 1 {
		return placeApart(functions, layout, width), false
	}
	if layout.Size == 0 {
		return 0, false
	}
	for _, f := range functions {
		interleave(f, layout, word, width)
	}
	return target.AlignUp(layout.Size, int64(word.Size())) * int64(width), true
}

func interleave(f *ir.Function, layout analysis.Layout, word ir.Type, width int) {
	firstOffset := max(4096, layout.Align) // not null
	placeVariables(f, ir.Private, layout, func(b *ir.Builder, offset int64) *ir.Value {
		return b.Emit(ir.OpIntToPtr, ir.Pointer(ir.Private), b.Int(ir.I64, firstOffset+offset))
	})
	f.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		if !accessesPrivate(v) {
			return v
		}
		index, constant := privateOffset(b, v.Args[0])
		a := interleavedAccess{Builder: b, word: word, width: int64(width), index: index, align: int64(v.Align)}
		if v.Op == ir.OpLoad {
			return a.load(v.Type, constant-firstOffset)
		}
		a.store(v.Args[1], constant-firstOffset)
		return ir.Drop(v)
	})
}

// placeApart gives each lane's variables their true addresses.
func placeApart(functions []*ir.Function, layout analysis.Layout, width int) (bytes int64) {
	piece, padding := target.AlignUp(layout.Size, layout.Align), max(layout.Align-frameAlign, 0)
	for _, f := range functions {
		placeVariables(f, ir.Private, layout, func(b *ir.Builder, offset int64) *ir.Value {
			memory := f.Params[inputPrivate]
			if padding > 0 {
				gap := b.Binary(ir.OpSub, b.Int(ir.I64, 0), b.Emit(ir.OpPtrToInt, ir.I64, memory))
				memory = b.Address(memory, b.BinaryInt(ir.OpAnd, gap, layout.Align-1), 1, 0)
			}
			return b.Address(memory, b.Emit(ir.OpZExt, ir.I64, lane(b)), piece, offset)
		})
	}
	return piece*int64(width) + padding
}

func accessesPrivate(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Args[0].Type.Space == ir.Private
}

// surveyPrivateUses returns the word to interleave by: 64 bits if nothing smaller is accessed.
func surveyPrivateUses(functions []*ir.Function) (word ir.Type, escapes bool) {
	private, generic := ir.Pointer(ir.Private), ir.Pointer(ir.Generic)
	word = ir.I64
	exposed, revived := false, false
	for _, f := range functions {
		for v := range ir.Operations(f.Blocks) {
			if accessesPrivate(v) && (v.Accessed().Bits() < 64 || v.Align < 8) {
				word = ir.I32
			}
			switch v.Op {
			case ir.OpSpaceCast, ir.OpAtomic:
				escapes = escapes || v.Args[0].Type == private || v.Type == private
			case ir.OpPtrToInt, ir.OpStore:
				exposed = exposed || v.Args[len(v.Args)-1].Type.Elem() == private
			case ir.OpIntToPtr, ir.OpLoad:
				revived = revived || v.Type.Elem() == private || v.Type.Elem() == generic
			}
		}
	}
	return word, escapes || exposed && revived
}

// privateOffset splits a private pointer into an I32 and a constant.
func privateOffset(b *ir.Builder, pointer *ir.Value) (index *ir.Value, constant int64) {
	index = b.Int(ir.I32, 0)
	for ; pointer.Op == ir.OpAddress; pointer = pointer.Args[0] {
		constant += pointer.Offset
		if len(pointer.Args) > 1 {
			term := b.BinaryInt(ir.OpMul, b.Emit(ir.OpTrunc, ir.I32, pointer.Args[1]), pointer.Scale)
			index = b.Binary(ir.OpAdd, index, term)
		}
	}
	if pointer.Op == ir.OpIntToPtr && pointer.Args[0].IsConst() {
		return index, constant + pointer.Args[0].Signed()
	}
	return b.Binary(ir.OpAdd, index, b.Emit(ir.OpTrunc, ir.I32, b.Emit(ir.OpPtrToInt, ir.I64, pointer))), constant
}

// interleavedAccess rewrites one load or store as accesses to whole words.
type interleavedAccess struct {
	*ir.Builder
	word  ir.Type
	width int64
	index *ir.Value
	align int64 // of the access's first byte
}

// piece returns the type of the pieces that a scalar is cut into, so that each lies in one word.
func (a *interleavedAccess) piece(t ir.Type) ir.Type {
	return ir.Int(min(t.Bits(), a.word.Bits(), 8*int(a.align)))
}

// locate returns the address of the lane's word that holds a byte, and the
// byte's place in it in bits, or nil for a piece that is a whole word.
func (a *interleavedAccess) locate(piece ir.Type, offset int64) (address, shift *ir.Value) {
	size, index := int64(a.word.Size()), a.index
	if piece != a.word {
		index, offset = a.BinaryInt(ir.OpAdd, index, offset), 0
		shift = a.BinaryInt(ir.OpShl, a.BinaryInt(ir.OpAnd, index, size-1), 3)
		index = a.BinaryInt(ir.OpAnd, index, -size)
	}
	row := a.Address(a.Params[inputPrivate], a.Emit(ir.OpSExt, ir.I64, index), a.width, offset*a.width)
	return a.Address(row, a.Emit(ir.OpZExt, ir.I64, lane(a.Builder)), size, 0), shift
}

func (a *interleavedAccess) load(t ir.Type, offset int64) *ir.Value {
	lanes := make([]*ir.Value, t.Lanes)
	piece := a.piece(t)
	for i := range lanes {
		pieces := make([]*ir.Value, t.Bits()/piece.Bits())
		for j := range pieces {
			address, shift := a.locate(piece, offset)
			pieces[j] = a.Load(a.word, address, int64(a.word.Size()))
			if shift != nil {
				pieces[j] = a.Emit(ir.OpTrunc, piece, a.Binary(ir.OpShrU, pieces[j], shift))
			}
			offset += int64(piece.Size())
		}
		lanes[i] = fromBits(a.Builder, t.Elem(), pack(a.Builder, pieces))
	}
	return a.Build(lanes...)
}

func (a *interleavedAccess) store(value *ir.Value, offset int64) {
	piece, size := a.piece(value.Type), int64(a.word.Size())
	for i := range int(value.Type.Lanes) {
		for _, bits := range unpack(a.Builder, piece, toBits(a.Builder, a.Lane(value, i))) {
			address, shift := a.locate(piece, offset)
			if shift != nil {
				hole := a.Not(a.Binary(ir.OpShl, a.Const(a.word, piece.Mask()), shift))
				rest := a.Binary(ir.OpAnd, a.Load(a.word, address, size), hole)
				bits = a.Binary(ir.OpOr, rest, a.Binary(ir.OpShl, a.Emit(ir.OpZExt, a.word, bits), shift))
			}
			a.Store(address, bits, size)
			offset += int64(piece.Size())
		}
	}
}
