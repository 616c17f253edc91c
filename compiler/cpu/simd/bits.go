package simd

import "gocl/compiler/ir"

// toBits reinterprets a number or a pointer as an integer, lane by lane.
func toBits(b *ir.Builder, v *ir.Value) *ir.Value {
	op := ir.OpBitcast
	if v.Type.IsPointer() {
		op = ir.OpPtrToInt
	}
	return b.Convert(op, ir.Int(v.Type.Bits()).Like(v.Type), v)
}

// fromBits undoes toBits.
func fromBits(b *ir.Builder, t ir.Type, v *ir.Value) *ir.Value {
	op := ir.OpBitcast
	if t.IsPointer() {
		op = ir.OpIntToPtr
	}
	return b.Convert(op, t.Like(v.Type), v)
}

// pack joins integers into one, the first lowest.
func pack(b *ir.Builder, pieces []*ir.Value) *ir.Value {
	if len(pieces) == 1 {
		return pieces[0]
	}
	// Joining by halves keeps all but the last step in narrow lanes.
	low, high := pack(b, pieces[:len(pieces)/2]), pack(b, pieces[len(pieces)/2:])
	bits := low.Type.Bits()
	t := ir.Int(2 * bits).Like(low.Type)
	return b.Binary(ir.OpOr, b.Emit(ir.OpZExt, t, low), b.BinaryInt(ir.OpShl, b.Emit(ir.OpZExt, t, high), int64(bits)))
}

// unpack undoes pack.
func unpack(b *ir.Builder, piece ir.Type, v *ir.Value) []*ir.Value {
	cut := piece.Like(v.Type)
	if v.Type.Bits() == 64 && piece.Bits() < 32 {
		cut = ir.I32.Like(v.Type)
	}
	if v.Type == cut {
		return []*ir.Value{v}
	}
	pieces := unpack(b, piece, b.Emit(ir.OpTrunc, cut, v))
	for shift := cut.Bits(); shift < v.Type.Bits(); shift += cut.Bits() {
		pieces = append(pieces, unpack(b, piece, b.Emit(ir.OpTrunc, cut, b.BinaryInt(ir.OpShrU, v, int64(shift))))...)
	}
	return pieces
}
