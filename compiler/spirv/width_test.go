package spirv_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

// number is an integer of some width.
type number struct {
	unsigned *big.Int
	bits     int
}

func wrap(n *big.Int, bits int) number {
	return number{new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(bits))), bits}
}

func (n number) signed() *big.Int {
	return new(big.Int).Sub(n.unsigned, new(big.Int).Lsh(big.NewInt(int64(n.unsigned.Bit(n.bits-1))), uint(n.bits)))
}

func truth(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

// oddOperations gives the instructions that make @ from %a, %b and the shift count %n.
// Those that are not wide stop at 64 bits.
var oddOperations = []struct {
	text string
	wide bool
	want func(r *big.Int, a, b number, n uint) *big.Int
}{
	{"@ = OpIAdd %odd %a %b", true, func(r *big.Int, a, b number, _ uint) *big.Int { return r.Add(a.unsigned, b.unsigned) }},
	{"@ = OpISub %odd %a %b", true, func(r *big.Int, a, b number, _ uint) *big.Int { return r.Sub(a.unsigned, b.unsigned) }},
	{"@ = OpIMul %odd %a %b", true, func(r *big.Int, a, b number, _ uint) *big.Int { return r.Mul(a.unsigned, b.unsigned) }},
	{"@ = OpSNegate %odd %a", true, func(r *big.Int, a, _ number, _ uint) *big.Int { return r.Neg(a.unsigned) }},
	{"@ = OpNot %odd %a", true, func(r *big.Int, a, _ number, _ uint) *big.Int { return r.Not(a.unsigned) }},
	{"@ = OpShiftLeftLogical %odd %a %n", true, func(r *big.Int, a, _ number, n uint) *big.Int { return r.Lsh(a.unsigned, n) }},
	{"@ = OpShiftRightLogical %odd %a %n", true, func(r *big.Int, a, _ number, n uint) *big.Int { return r.Rsh(a.unsigned, n) }},
	{"@ = OpShiftRightArithmetic %odd %a %n", true, func(r *big.Int, a, _ number, n uint) *big.Int { return r.Rsh(a.signed(), n) }},
	{"@_ = OpSLessThan %bool %a %b\n@ = OpSelect %odd @_ %unit %null", true,
		func(_ *big.Int, a, b number, _ uint) *big.Int { return truth(a.signed().Cmp(b.signed()) < 0) }},
	{"@_ = OpUGreaterThanEqual %bool %a %b\n@ = OpSelect %odd @_ %unit %null", true,
		func(_ *big.Int, a, b number, _ uint) *big.Int { return truth(a.unsigned.Cmp(b.unsigned) >= 0) }},
	{"@_ = OpSConvert %huge %a\n@__ = OpShiftRightLogical %huge @_ %two\n@ = OpUConvert %odd @__", true,
		func(r *big.Int, a, _ number, _ uint) *big.Int { return r.Rsh(wrap(a.signed(), 128).unsigned, 2) }},
	{"@_ = OpBitwiseOr %odd %b %unit\n@ = OpSRem %odd %a @_", false,
		func(r *big.Int, a, b number, _ uint) *big.Int { return r.Rem(a.signed(), r.SetBit(b.signed(), 0, 1)) }},
	{"@ = OpExtInst %odd %std s_min %a %b", false,
		func(_ *big.Int, a, b number, _ uint) *big.Int {
			return slices.MinFunc([]*big.Int{a.signed(), b.signed()}, (*big.Int).Cmp)
		}},
	{"@ = OpExtInst %odd %std clz %a", false,
		func(r *big.Int, a, _ number, _ uint) *big.Int { return r.SetInt64(int64(a.bits - a.unsigned.BitLen())) }},
	{"@ = OpExtInst %odd %std u_sub_sat %a %b", false,
		func(r *big.Int, a, b number, _ uint) *big.Int {
			return r.Mul(r.Sub(a.unsigned, b.unsigned), truth(a.unsigned.Cmp(b.unsigned) > 0))
		}},
}

// oddModule works on cells of 16 bytes: a, b, n, and one for each result.
func oddModule(bits int) string {
	var body strings.Builder
	cell := func(i int) string {
		fmt.Fprintf(&body, "%%cell%d_ = OpPtrAccessChain %%ints %%out %%at%[1]d\n%%cell%[1]d = OpBitcast %%odds %%cell%[1]d_\n", i)
		return fmt.Sprintf("%%cell%d", i)
	}
	for i, name := range []string{"%a", "%b", "%n"} {
		body.WriteString(name + " = OpLoad %odd " + cell(i) + " Aligned 4\n")
	}
	globals := fmt.Sprintf("%%odd = OpTypeInt %d 0\n%%huge = OpTypeInt 128 0\n", bits) + `%odds = OpTypePointer CrossWorkgroup %odd
		%null = OpConstantNull %odd
		%unit = OpSpecConstantOp %odd UConvert %one` + "\n"
	for i := range 3 + len(oddOperations) {
		globals += fmt.Sprintf("%%at%d = OpConstant %%int %d\n", i, 4*i)
	}
	for i, o := range oddOperations {
		if name := fmt.Sprintf("%%r%d", i); o.wide || bits <= 64 {
			place := cell(3 + i)
			body.WriteString(strings.ReplaceAll(o.text, "@", name) + "\nOpStore " + place + " " + name + " Aligned 4\n")
		}
	}
	return module{globals: globals, body: body.String() + "%result = OpCopyObject %int %x"}.String()
}

func TestIntegersOfOddWidths(t *testing.T) {
	const untouched = 0xa5
	kerneltest.Each(t, func(d *kerneltest.Device) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, bits := range []int{3, 24, 33, 56, 65, 96, 127} {
			p, size := d.BuildIL(oracle.Assemble(d.T, oddModule(bits)), ""), (bits+7)/8
			for range 40 {
				cells := make([][16]byte, 3+len(oddOperations))
				for i := range cells {
					for j := range cells[i] {
						if cells[i][j] = untouched; i < 2 {
							cells[i][j] = []byte{0, 0xff, 0xff, byte(random.Uint32())}[random.IntN(4)]
						}
					}
				}
				cells[2] = [16]byte{byte(random.IntN(bits))}
				read := func(cell [16]byte) number {
					slices.Reverse(cell[:])
					return wrap(new(big.Int).SetBytes(cell[:]), bits)
				}
				p.Run("k", kerneltest.Items(1, 1), cells)
				a, b, n := read(cells[0]), read(cells[1]), uint(cells[2][0])
				for i, o := range oddOperations {
					got, want := read(cells[3+i]).unsigned, wrap(o.want(new(big.Int), a, b, n), bits).unsigned
					if (o.wide || bits <= 64) && (got.Cmp(want) != 0 || size < 16 && cells[3+i][size] != untouched) {
						d.Fatalf("%d bits, a=%#x b=%#x n=%d: %s gives %x, want %#x", bits, a.unsigned, b.unsigned, n, o.text, cells[3+i], want)
					}
				}
			}
		}
	})
}

func TestOddWidthsThatClangMakes(t *testing.T) {
	// These take 33 and 65 bits.
	const source = `kernel void k(global ulong *out) {
		size_t id = get_global_id(0);
		uint n = 70001 * id, narrow = 0;
		ulong wide = 0;
		for (uint i = 0; i < n; i++) narrow += i * i;
		for (ulong i = 0; i < id << 17; i++) wide += i * i;
		out[id] = wide + narrow;
	}`
	code := oracle.Clang(t, source, "-O2")
	kerneltest.Each(t, func(d *kerneltest.Device) {
		results := func(p kerneltest.Program) []int64 {
			out := make([]int64, 4)
			p.Run("k", kerneltest.Items(4, 4), out)
			return out
		}
		if got, want := results(d.BuildIL(code, "")), results(d.Build(source, "")); !slices.Equal(got, want) {
			d.Errorf("got %v, want %v", got, want)
		}
	})
}
