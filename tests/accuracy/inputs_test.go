package accuracy

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"gocl/compiler/ir"
)

// format is half, float or double.
type format struct {
	ir.Type
	name, unsigned string
	digits, bias   int
}

var (
	half   = format{ir.F16, "half", "ushort", 11, 15}
	single = format{ir.F32, "float", "uint", 24, 127}
	double = format{ir.F64, "double", "ulong", 53, 1023}
)

// value makes every NaN quiet, since the C library treats signalling ones apart.
func (f format) value(bits uint64) float64 {
	x := f.FloatValue(bits)
	if math.IsNaN(x) {
		return math.NaN()
	}
	return x
}

func (f format) round(x float64) float64 { return f.value(f.FloatBits(x)) }

func (f format) pack(values []float64) []byte {
	var data []byte
	for _, x := range values {
		bits := f.FloatBits(x)
		if math.IsNaN(x) {
			bits |= 0x155 // a payload, which must not be taken for a number
		}
		data = binary.LittleEndian.AppendUint64(data, bits)[:len(data)+f.Size()]
	}
	return data
}

func (f format) at(data []byte, i int) float64 {
	var word [8]byte
	copy(word[:f.Size()], data[i*f.Size():])
	return f.value(binary.LittleEndian.Uint64(word[:]))
}

// specials are where functions have special cases or change their method, and their neighbours.
func (f format) specials() []float64 {
	nearestToAQuadrant := map[format]float64{half: 177.5, single: 16367173 * 0x1p72, double: 6381956970095103 * 0x1p797}[f]
	values := []float64{math.NaN()}
	for _, x := range []float64{
		0, 0.25, 0.5, 1, 1.5, 2, 3, 8, math.Inf(1), nearestToAQuadrant, 1e-45,
		math.Ldexp(1, 1-f.bias), math.Ldexp(1, f.digits-1), float64(f.bias+1) * math.Ln2,
	} {
		for _, bits := range []uint64{max(f.FloatBits(x), 1) - 1, f.FloatBits(x), f.FloatBits(x) + 1} {
			values = append(values, f.value(bits), -f.value(bits))
		}
	}
	return values
}

// inputs are the x, y and n of each work-item.
type inputs struct {
	x, y []float64
	n    []int32
}

// newInputs gives all pairs of specials, then random numbers. Those come in runs
// of one kind, so that there are gangs which take no rare path, and gangs that mix.
func newInputs(f format, random int) inputs {
	var in inputs
	add := func(x, y float64, n int32) {
		in.x, in.y, in.n = append(in.x, f.round(x)), append(in.y, f.round(y)), append(in.n, n)
	}
	specials := f.specials()
	integers := []int32{0, 1, -1, 2, -2, 3, -3, 7, 8, 9, 127, -127, -150, 1023, -1074, 2100, 1<<24 + 1, math.MaxInt32, math.MinInt32}
	for _, x := range specials {
		for i, y := range specials {
			add(x, y, integers[i%len(integers)])
		}
	}
	const run = 100
	source := rand.New(rand.NewPCG(1, 2))
	for i := range random {
		x, y, n := f.sample(source, i/run), f.sample(source, source.Int()), int32(source.Uint32())>>source.IntN(32)
		if i%3 == 0 { // a power that is within range, however near x is to 1
			y = (2*source.Float64() - 1) * float64(f.bias+f.digits) / math.Log2(math.Abs(f.round(x)))
			if math.Abs(y) < math.MaxInt32 {
				n = int32(y) | 1
			}
		}
		add(x, y, n)
	}
	return in
}

func (f format) sample(source *rand.Rand, kind int) float64 {
	u, sign := source.Float64(), float64(1-2*source.IntN(2))
	switch kind % 8 {
	case 0:
		return f.value(source.Uint64())
	case 1:
		return sign * u
	case 2:
		return 4 * u
	case 3:
		return sign * math.Ldexp(u, source.IntN(12))
	case 4:
		return sign * math.Ldexp(u, source.IntN(90)-40)
	case 5:
		return sign * (1 + math.Ldexp(u-0.5, -source.IntN(f.digits)))
	case 6:
		return sign * math.Floor(math.Ldexp(u, source.IntN(44))) * math.Pi / 2
	}
	return sign * math.Floor(math.Ldexp(u, source.IntN(10))) / 2
}
