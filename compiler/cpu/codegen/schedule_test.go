package codegen

import (
	"slices"
	"testing"

	"gocl/compiler/cpu/regalloc"
)

func TestOnDemandTakesEachPartThroughAllPasses(t *testing.T) {
	// Instruction i defines value i+1. Two passes go over three parts, and all need the first instruction.
	var instrs []regalloc.Instr
	for i, uses := range [][]regalloc.Value{{}, {1}, {1}, {1}, {4}, {3, 1}, {2, 3}} {
		in := regalloc.Instr{Code: int32(i), Defs: []regalloc.Operand{{Value: regalloc.Value(i + 1)}}}
		for _, v := range uses {
			in.Uses = append(in.Uses, regalloc.Operand{Value: v})
		}
		instrs = append(instrs, in)
	}
	for _, c := range []struct {
		timings []timing
		want    []int32
	}{
		{make([]timing, len(instrs)), []int32{0, 3, 4, 2, 5, 1, 6}},
		{[]timing{1: {reads: true}, 2: {reads: true}, 6: {}}, []int32{0, 3, 4, 1, 2, 5, 6}},
	} {
		var got []int32
		for _, in := range onDemand(instrs, c.timings) {
			got = append(got, in.Code)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got the order %v, want %v", got, c.want)
		}
	}
}
