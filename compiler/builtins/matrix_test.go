package builtins_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gocl/internal/kerneltest"
)

func TestBFloat16RoundsToNearestEven(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		// Two ties, just above and below one, an overflow, an infinity, and NaNs that would round to an infinity and to zero.
		words := []uint32{0x3f808000, 0x3f818000, 0xbf808001, 0x3f817fff, 0x7f7fffff, 0xff800000, 0x7f800001, 0xffffffff}
		d.Build(`kernel void k(global float8 *x) {
			*x = intel_convert_as_bfloat168_float8(intel_convert_bfloat168_as_ushort8(*x));
		}`, "").Run("k", kerneltest.Items(1, 1), words)
		want := []uint32{0x3f800000, 0x3f820000, 0xbf810000, 0x3f810000, 0x7f800000, 0xff800000}
		isNaN := func(word uint32) bool { return math.IsNaN(float64(math.Float32frombits(word))) }
		if !slices.Equal(words[:6], want) || !isNaN(words[6]) || !isNaN(words[7]) {
			d.Errorf("got %x", words)
		}
	})
}

// matrixFormat has some numbers of a format, and their bits.
type matrixFormat struct {
	name, sign string
	bits       int
	values     []int
	codes      []uint32
}

// random returns a row of the first matrix or a column of the second, as numbers and packed.
func (f matrixFormat) random(r *rand.Rand) (values []int, packed [8]uint32) {
	for at := 0; at < 256; at += f.bits {
		i := r.IntN(len(f.values))
		values = append(values, f.values[i])
		packed[at/32] |= f.codes[i] << (at % 32)
	}
	return values, packed
}

func TestMatrixProducts(t *testing.T) {
	i8, u8 := matrixFormat{"i8", "", 8, []int{-128, 3, 127}, []uint32{0x80, 3, 127}}, matrixFormat{"u8", "u", 8, []int{255, 0, 5}, []uint32{255, 0, 5}}
	i4, u4 := matrixFormat{"i4", "", 4, []int{-8, -1, 7}, []uint32{8, 15, 7}}, matrixFormat{"u4", "u", 4, []int{15, 1, 8}, []uint32{15, 1, 8}}
	bf16 := matrixFormat{"bf16", "", 16, []int{1, -2, 3}, []uint32{0x3f80, 0xc000, 0x4040}}
	f16 := matrixFormat{"f16", "", 16, []int{1, -2, 3}, []uint32{0x3c00, 0xc000, 0x4200}}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, c := range []struct {
			a, b    matrixFormat
			columns int
			// start makes a sum of two rows that are 10, and end turns one into numbers.
			start, end string
		}{
			{i8, u8, 8, "(int2)10", ""}, {u8, i8, 16, "(int2)10", ""}, {i4, u4, 16, "(int2)10", ""}, {u4, i4, 8, "(int2)10", ""},
			{bf16, bf16, 8, "(float2)10", ""}, {f16, f16, 16, "(half2)10", ""},
			{bf16, bf16, 16, "(short2)0x4120", "intel_convert_as_bfloat162_float2(as_ushort2"},
		} {
			run := c.a.sign + map[int]string{8: "int", 16: "short"}[c.columns]
			name := fmt.Sprintf("intel_sub_group_%s_%s_matrix_mad_k%d", c.a.name, c.b.name, 256/c.a.bits)
			// The kernel requires no size: the product gives it.
			p := d.Build(fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
				kernel void k(global %[1]s *a, global %[2]sint8 *b, global int2 *out) {
					size_t i = get_global_id(0);
					out[i] = convert_int2(%[3]s(%[4]s((%[1]s2)(a[i], a[i + %[5]d]), b[i], %[6]s))%[7]s);
				}`, run, c.b.sign, c.end, name, c.columns, c.start, strings.Repeat(")", strings.Count(c.end, "("))), "")
			r := rand.New(rand.NewPCG(1, 2))
			rows, a := make([][]int, 2), make([][8]uint32, 2)
			for i := range rows {
				rows[i], a[i] = c.a.random(r)
			}
			b, got, want := make([][8]uint32, c.columns), make([][2]int32, c.columns), make([][2]int32, c.columns)
			for j := range b {
				var column []int
				column, b[j] = c.b.random(r)
				for i, row := range rows {
					want[j][i] = 10
					for k := range row {
						want[j][i] += int32(row[k] * column[k])
					}
				}
			}
			if p.Run("k", kerneltest.Items(c.columns, c.columns), a, b, got); !slices.Equal(got, want) {
				d.Errorf("%s on %d columns gave %v, want %v", name, c.columns, got, want)
			}
		}
	})
}
