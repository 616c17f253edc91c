package opt

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gocl/compiler/ir"
)

// storing returns a function that stores what compute makes of its parameters.
func storing(compute func(b *ir.Builder) *ir.Value, params ...ir.Type) *ir.Function {
	b := ir.At(ir.NewFunction("f", ir.Void, params...).NewBlock())
	b.Store(b.Const(ir.Pointer(ir.Global), 0), compute(b), 1)
	b.Return(nil)
	return b.Function
}

func result(f *ir.Function, params ...uint64) uint64 {
	m := machine{memory: make([]byte, 8), params: params}
	m.run(f)
	return decodeLanes(ir.I64, m.memory)[0]
}

func TestDivisionByConstants(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		typ, op := integerTypes[r.IntN(len(integerTypes))], ir.Ops(ir.Division)[r.IntN(4)]
		divisor, mask := max(interestingBits(r)>>r.IntN(3)&typ.Mask(), 1), typ.Mask()>>(r.IntN(2)*r.IntN(typ.Bits()))
		f := storing(func(b *ir.Builder) *ir.Value {
			return b.Binary(op, b.Binary(ir.OpAnd, b.Params[0], b.Const(typ, mask)), b.Const(typ, divisor))
		}, typ)
		expanded := f.Clone()
		expandDivisions(expanded)
		last := mask - mask%divisor
		for _, x := range []uint64{0, divisor, divisor - 1, -divisor, mask, last, last - 1, signBit(typ), signBit(typ) - 1, r.Uint64()} {
			if got, want := result(expanded, x&typ.Mask()), result(f, x&typ.Mask()); got != want {
				t.Fatalf("for %#x, got %#x, want %#x:\n%v%v", x, got, want, f, expanded)
			}
		}
	}
}

func TestFusedMultiplyAddRoundsOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	exact := func(x float32) *big.Float { return new(big.Float).SetPrec(500).SetFloat64(float64(x)) }
	for range 5000 {
		// The product often lies halfway between two numbers, and the addend far below it.
		x, y, z := float32(4097+2*r.IntN(99)), float32(4097+2*r.IntN(99)), float32(math.Ldexp(r.NormFloat64(), -r.IntN(60)))
		sum := exact(x)
		want, _ := sum.Add(sum.Mul(sum, exact(y)), exact(z)).Float32()
		if got := float32(fusedMultiplyAdd(ir.F32, float64(x), float64(y), float64(z))); got != want {
			t.Fatalf("fma(%v, %v, %v) = %v, want %v", x, y, z, got, want)
		}
	}
}

func TestPromoteHalfKeepsResults(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for op, operands := range map[ir.Op]int{ir.OpFAdd: 2, ir.OpFDiv: 2, ir.OpFMA: 3, ir.OpFNeg: 1, ir.OpFAbs: 1, ir.OpFConvert: 0} {
		f := storing(func(b *ir.Builder) *ir.Value {
			if op == ir.OpFConvert {
				return b.Emit(op, ir.F16, b.Params[3])
			}
			return b.Emit(op, ir.F16, b.Params[:operands]...)
		}, ir.F16, ir.F16, ir.F16, ir.F64)
		promoted := f.Clone()
		if !PromoteHalf(promoted) || promoted.Verify() != nil {
			t.Fatalf("%v: %v\n%v", op, promoted.Verify(), promoted)
		}
		for range 1000 {
			finite := func() uint64 { return 1 + r.Uint64N(0x7bff) | r.Uint64N(2)<<15 }
			half := uint16(finite())
			nearTie := math.Float64bits((ir.HalfToFloat(half)+ir.HalfToFloat(half-1))/2) + r.Uint64N(3) - 1
			params := []uint64{finite(), finite(), finite(), nearTie}
			if got, want := result(promoted, params...), result(f, params...); got != want {
				t.Fatalf("%v of %#x: got %#x, want %#x", op, params, got, want)
			}
		}
	}
}

func TestRangesHoldForEveryValue(t *testing.T) {
	eachRandomKernel(t, func(t *testing.T, seed uint64, f *ir.Function) {
		for _, pass := range []func(*ir.Function) bool{Promote, rotateLoops, combine}[:1+seed%3] {
			pass(f)
		}
		ranges := Ranges(f)
		observe(f, seed, false, func(v *ir.Value, x uint64) {
			r := ranges.At(v, v.Block)
			if n := signed(v.Type, x); n < r.Min || n > r.Max || x < r.UMin || x > r.UMax || x&r.Zeros != 0 || ^x&r.Ones != 0 {
				t.Fatalf("%s is %#x, outside %+v, in\n%v", v.Definition(), x, r, f)
			}
		})
	})
}
