package cl_test

import (
	"strings"
	"testing"

	"gocl/cl"
)

func TestAValueMustHaveItsParametersType(t *testing.T) {
	r := newRig(t, host)
	k := r.kernel(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		typedef float real;
		typedef long int64;
		typedef struct { int a; } box;
		kernel void k(float scale, int count, uint mask, real hidden, float2 point, half weight, box boxed, int64 wide, uchar4 rgba) {}`, "")
	type point struct{ X, Y float32 }
	for index, c := range []struct {
		name      string
		good, bad []any
	}{
		{"scale", []any{float32(2)}, []any{int32(2), uint32(2), 2, 2.0, [4]byte{}, "text"}},
		{"count", []any{int32(-1), uint32(7)}, []any{float32(2), uint32(1 << 31), [2]int16{}}},
		{"mask", []any{uint32(1 << 31), int32(7)}, []any{int32(-1), float32(1)}},
		{"hidden", []any{float32(2)}, []any{int32(2)}},
		{"point", []any{[2]float32{}, point{}, complex64(1), []float32{1, 2}}, []any{[2]int32{}, 1.0, int64(1)}},
		{"weight", []any{uint16(0xbc00)}, []any{int16(1), float32(1)}},
		{"boxed", []any{struct{ A int32 }{}}, []any{float32(1)}},
		{"wide", []any{int64(-1)}, []any{[2]int32{}, 1.0}},
		{"rgba", []any{[4]byte{255}}, []any{uint32(1), [4]int8{-1}}},
	} {
		for _, value := range c.good {
			r.ok(k.SetArg(index, value))
		}
		for _, value := range c.bad {
			err := k.SetArg(index, value)
			if code := cl.CodeOf(err); code != cl.InvalidArgValue && code != cl.InvalidArgSize || !strings.Contains(err.Error(), c.name) {
				t.Errorf("%s = %T(%v) gave %v", c.name, value, value, err)
			}
		}
	}
}
