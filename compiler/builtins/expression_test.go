package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/builtins"
	"gocl/compiler/ir"
	"gocl/internal/kerneltest"
)

const latest = "-cl-std=CL3.0"

var (
	integerKinds = []builtins.Kind{
		builtins.Char, builtins.UChar, builtins.Short, builtins.UShort, builtins.Int, builtins.UInt, builtins.Long, builtins.ULong,
	}
	floatKinds  = []builtins.Kind{builtins.Half, builtins.Float, builtins.Double}
	numberKinds = slices.Concat(integerKinds, floatKinds)
)

// scalar is a value of OpenCL C.
type scalar struct {
	kind builtins.Kind
	bits uint64
}

func fromBits(k builtins.Kind, bits uint64) scalar {
	return scalar{k, bits << (64 - k.Bits()) >> (64 - k.Bits())}
}

// fromInt wraps an integer around.
func fromInt(k builtins.Kind, n *big.Int) scalar {
	return fromBits(k, new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}

func saturated(k builtins.Kind, n *big.Int) scalar {
	lowest, highest := scalar{k, 0}, fromBits(k, math.MaxUint64)
	if k.IsSigned() {
		lowest.bits, highest.bits = highest.bits/2+1, highest.bits/2
	}
	switch {
	case n.Cmp(lowest.int()) < 0:
		return lowest
	case n.Cmp(highest.int()) > 0:
		return highest
	}
	return fromInt(k, n)
}

func fromFloat(k builtins.Kind, x float64) scalar {
	return scalar{k, ir.NewFunction("", ir.Void).Float(builtins.Scalar(k).IR(), x).Bits}
}

func (s scalar) constant() *ir.Value {
	return &ir.Value{Type: builtins.Scalar(s.kind).IR(), Attributes: ir.Attributes{Bits: s.bits}}
}

func (s scalar) float() float64 { return s.constant().Float() }

func (s scalar) int() *big.Int {
	if s.kind.IsSigned() {
		return big.NewInt(s.constant().Signed())
	}
	return new(big.Int).SetUint64(s.bits)
}

func (s scalar) isNaN() bool { return s.kind.IsFloat() && math.IsNaN(s.float()) }

func (s scalar) String() string {
	if s.kind.IsFloat() {
		return fmt.Sprintf("%x", s.float())
	}
	return s.int().String()
}

// edges lists a kind's values around zero, the limits of all kinds, and ties in rounding.
func edges(k builtins.Kind) (values []scalar) {
	if !k.IsFloat() {
		for _, power := range []int{0, 1, 7, 8, 11, 15, 16, 24, 25, 31, 32, 53, 54, 63} {
			for _, n := range []uint64{1<<power - 1, 1 << power, 1<<power + 1} {
				if power < k.Bits() {
					values = append(values, fromBits(k, n), fromBits(k, -n))
				}
			}
		}
		return values
	}
	for _, x := range []float64{
		0, 0.5, 1, 1.5, 2.5, 127.5, 128, 255.5, 32767.5, 65504, 65520, 65536, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1 + 0x1p-11,
		0x1p-14, 0x1p-25, 0x1p-126, 0x1p-150, math.MaxFloat32, math.Inf(1),
	} {
		for _, s := range []scalar{fromFloat(k, x), fromFloat(k, -x)} {
			values = append(values, s, fromBits(k, s.bits-1), fromBits(k, s.bits+1))
		}
	}
	return values
}

// samples is odd, so that the last gang is partial.
const samples = 601

// sample returns the values of an argument: each edge, edges at random, then anything.
func sample(k builtins.Kind, argument int) []scalar {
	random := rand.New(rand.NewPCG(uint64(k), uint64(argument)))
	values := edges(k)
	count := len(values)
	if argument > 1 {
		random.Shuffle(count, func(i, j int) { values[i], values[j] = values[j], values[i] })
	}
	for len(values) < samples {
		switch choice := random.IntN(4); {
		case choice < 2:
			values = append(values, values[random.IntN(count)])
		case choice == 2 && k.IsFloat():
			values = append(values, fromFloat(k, math.Ldexp(random.NormFloat64(), random.IntN(12))))
		default:
			values = append(values, fromBits(k, random.Uint64()))
		}
	}
	return values
}

// expression is OpenCL C in a, b and c, which have one kind, named T.
type expression struct {
	text         string
	kind, result builtins.Kind
	// want returns the result, or the zero scalar where any will do.
	want func(a, b, c scalar) scalar
	// ulps is the distance that a result may be from it.
	ulps uint64
}

func (e expression) accepts(got, want scalar) bool {
	return want == scalar{} || max(got.bits, want.bits)-min(got.bits, want.bits) <= e.ulps || got.isNaN() && want.isNaN()
}

// checkExpressions runs expressions over samples on every device.
func checkExpressions(t *testing.T, expressions []expression) {
	t.Helper()
	var arguments [builtins.Double + 1][3][]scalar
	in := make([]uint64, len(arguments)*3*samples)
	for _, k := range numberKinds {
		for argument := range 3 {
			arguments[k][argument] = sample(k, argument)
			for i, s := range arguments[k][argument] {
				in[(int(k)*3+argument)*samples+i] = s.bits
			}
		}
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for batch := range slices.Chunk(expressions, 32) {
			out := make([]uint64, len(batch)*samples)
			d.Build(expressionKernel(batch), latest).Run("evaluate", kerneltest.Items(samples, 0), in, out)
			for n, e := range batch {
				for i, bits := range out[n*samples:][:samples] {
					a, b, c := arguments[e.kind][0][i], arguments[e.kind][1][i], arguments[e.kind][2][i]
					if got, want := (scalar{e.result, bits}), e.want(a, b, c); !e.accepts(got, want) {
						d.Errorf("%s of %v a=%v b=%v c=%v: got %v, want %v", e.text, e.kind, a, b, c, got, want)
						break
					}
				}
			}
		}
	})
}

func expressionKernel(expressions []expression) string {
	var source strings.Builder
	source.WriteString("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n")
	source.WriteString("kernel void evaluate(global const ulong *in, global ulong *out) {\nsize_t i = get_global_id(0);\n")
	for n, e := range expressions {
		fmt.Fprintf(&source, "{ typedef %v T; typedef %[1]v2 T2; typedef %[1]v3 T3; typedef %[1]v4 T4;\n", e.kind)
		for argument, name := range "abc" {
			fmt.Fprintf(&source, "T %c = as_%v((%v)in[%d + i]);\n", name, e.kind, e.kind.Unsigned(), (int(e.kind)*3+argument)*samples)
		}
		fmt.Fprintf(&source, "out[%d + i] = as_%v(%s); }\n", n*samples, e.result.Unsigned(), e.text)
	}
	return source.String() + "}"
}
