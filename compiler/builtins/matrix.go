package builtins

import (
	"strconv"
	"strings"

	"gocl/compiler/ir"
)

// This file has the portable forms of cl_intel_subgroup_matrix_multiply_accumulate and cl_intel_bfloat16_conversions.

const (
	toBFloat16   = "intel_convert_bfloat16"
	fromBFloat16 = "intel_convert_as_bfloat16"
)

func isMatrixProduct(name string) bool {
	return strings.HasPrefix(name, "intel_sub_group_") && strings.Contains(name, "_matrix_mad_k")
}

// matrixRowBits is the size of a row of the first matrix, and of a column of the second.
const matrixRowBits = 256

// matrixColumns returns the sub-group size that a product needs, from its first parameter.
func matrixColumns(a Type) int { return matrixRowBits / a.IR().Bits() }

func (c *call) matrix() *ir.Value {
	switch {
	case isMatrixProduct(c.name):
		return c.matrixProduct()
	case strings.HasPrefix(c.name, fromBFloat16):
		return c.widenBFloat16(c.args[0])
	case strings.HasPrefix(c.name, toBFloat16) && c.result.IsVector():
		c.name = toBFloat16 + "_as_ushort"
		return c.laneByLane()
	case strings.HasPrefix(c.name, toBFloat16):
		return c.roundToBFloat16(c.args[0])
	}
	return nil
}

func (c *call) widenBFloat16(x *ir.Value) *ir.Value {
	word := c.Convert(ir.OpZExt, ir.I32.Like(x.Type), x)
	return c.Convert(ir.OpBitcast, ir.F32.Like(x.Type), c.BinaryInt(ir.OpShl, word, 16))
}

// roundToBFloat16 rounds to nearest even, and makes a NaN quiet so that it stays one.
func (c *call) roundToBFloat16(x *ir.Value) *ir.Value {
	const quiet = 1 << 22
	word := c.bits(x)
	odd := c.BinaryInt(ir.OpAnd, c.BinaryInt(ir.OpShrU, word, 16), 1)
	rounded := c.Binary(ir.OpAdd, c.BinaryInt(ir.OpAdd, word, 0x7fff), odd)
	isNumber := c.BinaryInt(ir.OpLeU, c.BinaryInt(ir.OpAnd, word, 0x7fffffff), 0x7f800000)
	kept := c.Select(isNumber, rounded, c.BinaryInt(ir.OpOr, word, quiet))
	return c.Convert(ir.OpTrunc, ir.I16, c.BinaryInt(ir.OpShrU, kept, 16))
}

// matrixProduct adds a times b to the third argument. Each work-item has a column of b and of the sum,
// and a run of consecutive elements from each row of a. The name gives their formats and number.
func (c *call) matrixProduct() *ir.Value {
	words := strings.Split(strings.TrimPrefix(c.name, "intel_sub_group_"), "_")
	depth, _ := strconv.Atoi(words[len(words)-1][len("k"):])
	width, a, b := matrixRowBits/depth, c.args[0], c.args[1]
	perItem, perWord := a.Type.Bits()/width, 32/width
	rows := make([]*ir.Value, c.result.Lanes)
	for row := range rows {
		own := unsignedOperand(c.Convert(ir.OpZExt, ir.I32, c.Lane(a, row)))
		sum := c.widenSum(c.Lane(c.args[2], row))
		var run *ir.Value
		for k := range depth {
			if k%perItem == 0 {
				run = c.invoke("sub_group_broadcast", ir.I32, own, unsignedOperand(c.Int(ir.I32, int64(k/perItem))))
			}
			x, y := c.matrixElement(words[0], run, k%perItem, width), c.matrixElement(words[1], c.Lane(b, k/perWord), k%perWord, width)
			if sum.Type == ir.F32 {
				sum = c.Emit(ir.OpFMA, ir.F32, x, y, sum)
			} else {
				sum = c.Binary(ir.OpAdd, sum, c.Binary(ir.OpMul, x, y))
			}
		}
		rows[row] = c.narrowSum(sum)
	}
	return c.Build(rows...)
}

// matrixElement unpacks an element of a word, as an int or a float.
func (c *call) matrixElement(format string, word *ir.Value, index, width int) *ir.Value {
	highest, shift := c.BinaryInt(ir.OpShl, word, int64(32-(index+1)*width)), ir.OpShrU
	if format[0] == 'i' {
		shift = ir.OpShrS
	}
	element := c.BinaryInt(shift, highest, int64(32-width))
	switch format {
	case "bf16":
		return c.widenBFloat16(element)
	case "f16":
		return c.Convert(ir.OpFConvert, ir.F32, c.Convert(ir.OpBitcast, ir.F16, c.Convert(ir.OpTrunc, ir.I16, element)))
	}
	return element
}

// widenSum takes a short for a bfloat16.
func (c *call) widenSum(x *ir.Value) *ir.Value {
	switch x.Type {
	case ir.I16:
		return c.widenBFloat16(x)
	case ir.F16:
		return c.Convert(ir.OpFConvert, ir.F32, x)
	}
	return x
}

func (c *call) narrowSum(sum *ir.Value) *ir.Value {
	if c.result.Elem() == ir.I16 {
		return c.roundToBFloat16(sum)
	}
	return c.Convert(ir.OpFConvert, c.result.Elem(), sum)
}
